#include "ptx/opcodes.h"

#include <algorithm>

namespace jetpeg::emulator {
namespace {

// Caching and ordering mean nothing where one instruction runs at a time.
constexpr std::string_view kHints[] = {"nc",  "ca",  "cg",       "cs",      "cv",      "lu",
                                       "wb",  "wt",  "volatile", "relaxed", "acquire", "release",
                                       "cta", "gpu", "sys",      "uni"};
constexpr std::string_view kWindowConstants[] = {"0", "0x10000000000", "0x20000000000",
                                                 "0x30000000000", "0x40000000000"};

const Operations& operations() {
  static const Operations& all = *[] {
    auto* table = new Operations;  // outlives the program's own destructors
    for (const auto add :
         {add_arithmetic, add_conversions, add_accesses, add_collectives, add_control_flow}) {
      add(*table);
    }
    return table;
  }();
  return all;
}

struct Opcode {
  explicit Opcode(std::string_view text) {
    for (const std::string_view part : split(text, ".")) {
      const bool is_sized = read_integer(part.substr(1)).has_value();
      if (const std::optional<uint64_t> its_window = window_named(part)) {
        window = *its_window;
      } else if (is_sized && part[0] == 'b') {
        (types += ".u") += part.substr(1);
      } else if (part == "pred" || (is_sized && (part[0] == 's' || part[0] == 'u'))) {
        (types += '.') += part;
      } else if (std::ranges::find(kHints, part) == std::end(kHints)) {
        (name += name.empty() ? "" : ".") += part;
      }
    }
  }

  std::string name, types;
  uint64_t window = 0;
};

// Rewrites the forms that the machine has under another name, or with more or fewer operands.
void normalise(Opcode& opcode, std::vector<std::string_view>& operands, std::string_view text) {
  std::string& name = opcode.name;
  if (name == "bra" || (name.starts_with("bar") && name != "bar.warp.sync" && text == "0")) {
    operands.clear();
  } else if (name.starts_with("red.")) {
    name.replace(0, 3, "atom");
    operands.insert(operands.begin(), "_");
  } else if ((name == "cvta" || name == "cvta.to") && opcode.types == ".u64") {
    name = name == "cvta" ? "add" : "sub";
    operands.push_back(kWindowConstants[opcode.window / kSharedWindow]);
  } else if (name == "mov" && text.find('{') != text.npos) {
    name = (text[0] == '{' ? "unpack " : "pack ") + std::to_string(operands.size() - 1);
  } else if ((name.starts_with("shfl.") || name.starts_with("match.")) && !operands.empty() &&
             text.find('|') == text.npos) {
    operands.insert(operands.begin() + 1, "_");
  }
}

}  // namespace

Decoded decode(const syntax::Instruction& instruction) {
  const std::string_view text = instruction.operands;
  const auto fail = [&] {
    refuse(instruction.line, std::string(instruction.opcode) + ' ' + std::string(text));
  };
  Opcode opcode(instruction.opcode);
  std::vector<std::string_view> operands = split(text, "[]{}|,+ \t\r\n");
  normalise(opcode, operands, text);
  const auto found = operations().find(opcode.name + opcode.types);
  if (found == operations().end()) fail();
  const Operation& operation = found->second;

  std::optional<uint64_t> offset = 0;
  const size_t count = operation.results + operation.sources;
  if (operation.access_bytes != 0 && operands.size() == count + 1) {
    offset = read_integer(operands[operation.results + 1]);
    operands.erase(operands.begin() + operation.results + 1);
  }
  if (!offset || operands.size() != count) fail();
  return {operation, std::move(operands), opcode.window, *offset};
}

}  // namespace jetpeg::emulator
