#include "ptx/translate.h"

#include <cstring>
#include <set>
#include <unordered_map>

#include "ptx/opcodes.h"
#include "ptx/order.h"
#include "ptx/slots.h"

namespace jetpeg::emulator {
namespace {

// Between variables, to catch overruns. It is a multiple of the shared banks' 128 bytes.
constexpr uint64_t kGap = 1024;

using Variables = std::map<std::string_view, Variable>;

// Gives out addresses that are aligned no better than was asked for.
class Layout {
 public:
  Variable place(const syntax::Variable& variable) {
    const uint64_t start = (end_ / kGap + 2) * kGap + variable.alignment;
    end_ = start + variable.size;
    return {start + (variable.window != 0 ? variable.window : kFirstGlobal), variable.size,
            variable.initial};
  }

 private:
  uint64_t end_ = 0;
};

bool is_per_block(const Variable& variable) { return variable.address < kParamWindow; }

class KernelTranslator {
 public:
  KernelTranslator(const syntax::Kernel& source, Variables module_variables, Layout& layout)
      : source_(source), variables_(std::move(module_variables)) {
    kernel_.name = source.name;
    kernel_.declared_threads = source.declared_threads;
    // In the order of FixedRegister.
    for (const char* name : {"_", "%tid.x", "%laneid", "%ctaid.x", "%ntid.x", "%nctaid.x"}) {
      names_[name] = {kernel_.register_count++, false};
    }
    for (const syntax::Variable& declared : source.variables) {
      const Variable& variable = variables_[declared.name] = layout.place(declared);
      if (declared.window == kParamWindow) kernel_.parameters.push_back(variable);
    }
  }

  Kernel translate() {
    for (const syntax::Block& block : order_blocks(source_.blocks)) {
      Block& translated = kernel_.blocks.emplace_back(Block{{}, block.taken, block.next});
      translated.code.reserve(block.code.size());
      for (const syntax::Instruction& instruction : block.code) {
        translated.code.push_back(translate(instruction));
      }
    }
    assign_slots(kernel_, constants_);
    return std::move(kernel_);
  }

 private:
  struct Name {
    uint32_t number;
    bool is_wide;
  };

  Instruction translate(const syntax::Instruction& source) {
    const Decoded decoded = decode(source);
    Instruction instruction = {.run = decoded.operation.run,
                               .guard = {},
                               .is_guarded = !source.guard.empty(),
                               .is_negated = source.is_negated,
                               .result_count = decoded.operation.results,
                               .operand_count = static_cast<uint8_t>(decoded.operands.size()),
                               .access_bytes = decoded.operation.access_bytes,
                               .window = decoded.window,
                               .offset = decoded.offset,
                               .line = source.line};
    if (instruction.access_bytes != 0) instruction.access_number = kernel_.access_count++;
    if (instruction.is_guarded) instruction.guard_number = find(source.guard, source.line).number;
    for (size_t i = 0; i < decoded.operands.size(); ++i) {
      const Name name = find(decoded.operands[i], source.line);
      instruction.numbers[i] = name.number;
      instruction.has_wide_result |= i < instruction.result_count && name.is_wide;
    }
    return instruction;
  }

  Name find(std::string_view operand, uint32_t line) {
    const auto known = names_.find(operand);
    return known != names_.end() ? known->second : names_[operand] = add(operand, line);
  }

  // Constants and variables' addresses are kept like registers, so handlers see nothing else.
  Name add(std::string_view operand, uint32_t line) {
    const uint32_t number = kernel_.register_count++;
    if (const std::optional<uint64_t> value = read_integer(operand)) {
      constants_[number] = *value;
      return {number, true};
    }
    const std::string_view stem = operand.substr(0, operand.find_last_not_of("0123456789") + 1);
    for (const std::string_view name : {operand, stem}) {
      const auto declared = source_.registers.find(name);
      if (declared != source_.registers.end()) return {number, declared->second};
    }
    const auto found = variables_.find(operand);
    if (found == variables_.end()) refuse(line, "operand " + std::string(operand));
    const Variable& variable = found->second;
    if (is_per_block(variable)) kernel_.variables.push_back(variable);
    // The name gives the address within the variable's own space.
    const uint64_t window = variable.address < kFirstGlobal ? window_of(variable.address) : 0;
    constants_[number] = variable.address - window;
    return {number, true};
  }

  const syntax::Kernel& source_;
  Variables variables_;
  Kernel kernel_;
  std::unordered_map<std::string_view, Name> names_;
  std::map<uint32_t, uint64_t> constants_;
};

std::string without_comments(std::string_view ptx) {
  std::string text;
  while (!ptx.empty()) {
    const size_t start = ptx.find("//");
    text += ptx.substr(0, start);
    ptx.remove_prefix(std::min(ptx.find('\n', start), ptx.size()));
  }
  return text;
}

bool starts_module(std::string_view text) {
  const std::vector<std::string_view> words = split(text.substr(0, 64), " \t\r\n");
  return words.size() > 3 && words[2] == ".target" && words[3].starts_with("sm_");
}

}  // namespace

std::string_view find_ptx(std::string_view binary) {
  constexpr std::string_view kStart = ".version ";
  std::set<std::string_view> texts;
  while (const void* start = memmem(binary.data(), binary.size(), kStart.data(), kStart.size())) {
    binary.remove_prefix(static_cast<const char*>(start) - binary.data());
    const std::string_view text = binary.substr(0, binary.find('\0'));
    const bool is_ptx = starts_module(text);
    if (is_ptx) texts.insert(text);
    binary.remove_prefix(is_ptx ? text.size() : kStart.size());
  }
  if (texts.size() != 1) {
    throw PtxError("found " + std::to_string(texts.size()) +
                   " PTX texts; need one, from nvcc --no-compress");
  }
  return *texts.begin();
}

Program translate(std::string_view ptx) {
  const std::string text = without_comments(ptx);
  const syntax::Module module = parse(text);
  Program program;
  Layout layout;
  Variables variables;
  for (const syntax::Variable& declared : module.variables) {
    const Variable& variable = variables[declared.name] = layout.place(declared);
    if (!is_per_block(variable)) program.variables.push_back(variable);
  }
  for (const syntax::Kernel& kernel : module.kernels) {
    program.kernels.push_back(KernelTranslator(kernel, variables, layout).translate());
  }
  return program;
}

}  // namespace jetpeg::emulator
