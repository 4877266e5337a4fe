#include "ptx/syntax.h"

#include <algorithm>
#include <charconv>
#include <span>
#include <utility>

namespace jetpeg::emulator {
namespace {

constexpr std::string_view kSpaces = " \t\r\n";

bool is_letter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
         (letter >= '0' && letter <= '9') || letter == '_' || letter == '$';
}

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

// Removes the first word, and the spaces after it.
std::string_view take_word(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find_first_of(kSpaces));
  text.remove_prefix(std::min(text.find_first_not_of(kSpaces, word.size()), text.size()));
  return word;
}

// Such as ".visible .global .align 4 .b8 table[8] = {1, 2}". Nothing for any other statement.
std::optional<syntax::Variable> read_variable(std::string_view text) {
  const size_t equals = std::min(text.find('='), text.size());
  const std::vector<std::string_view> all_words = split(text.substr(0, equals), " \t\r\n");
  std::span words(all_words);
  const auto skip = [&](std::string_view word) {
    const bool is_there = words.size() > 1 && words[0] == word;
    if (is_there) words = words.subspan(1);
    return is_there;
  };
  const auto take = [&] {
    return words.empty() ? "." : std::exchange(words, words.subspan(1)).front();
  };
  skip(".visible");
  const std::optional<uint64_t> window = window_named(take().substr(1));
  const std::optional<uint64_t> alignment = skip(".align") ? read_integer(take()) : 0;
  const std::string_view type = take();
  if (skip(".ptr")) {
    skip(".global");
    if (!skip(".align") || !read_integer(take())) return {};
  }
  if (!window || !alignment || words.size() != 1 || words[0].ends_with("[]") ||
      !is_among(type.substr(0, 2), {".b", ".s", ".u"})) {
    return {};
  }
  const size_t width = read_integer(type.substr(2)).value_or(0) / 8;
  const std::vector<std::string_view> shape = split(words[0], "[]");
  const size_t count = shape.size() == 2 ? read_integer(shape[1]).value_or(0) : 1;
  if (shape.empty() || shape.size() > 2 || width * count == 0) return {};

  syntax::Variable variable = {
      shape[0], *window, *alignment != 0 ? *alignment : width, width * count, {}};
  for (const std::string_view word : split(text.substr(equals), "={}, \t\r\n")) {
    const std::optional<uint64_t> value = read_integer(word);
    if (!value || word.find_first_of("xXU") != word.npos || width > sizeof *value) return {};
    for (size_t i = 0; i < width; ++i) variable.initial.push_back(*value >> 8 * i);
  }
  if (variable.initial.size() > variable.size) return {};
  return variable;
}

class Parser {
 public:
  explicit Parser(std::string_view ptx) : rest_(ptx) {}

  syntax::Module parse() {
    for (skip_spaces_and_braces(); !rest_.empty(); skip_spaces_and_braces()) read_statement();
    if (kernel_ != nullptr) fail_to_read();
    return std::move(module_);
  }

 private:
  [[noreturn]] void fail_to_read() const {
    throw PtxError("cannot read the PTX after line " + std::to_string(line_));
  }

  // Also removes the character that ends it.
  std::string_view take_until(std::string_view ends) {
    const size_t size = ends.size() == 1 ? rest_.find(ends[0]) : rest_.find_first_of(ends);
    if (size == rest_.npos) fail_to_read();
    const std::string_view text = rest_.substr(0, size);
    line_ += std::ranges::count(rest_.substr(0, size + 1), '\n');
    rest_.remove_prefix(size + 1);
    return text;
  }

  void skip_spaces_and_braces() {
    for (; !rest_.empty(); rest_.remove_prefix(1)) {
      const char letter = rest_[0];
      if (letter == '\n') {
        ++line_;
      } else if (letter == '{') {
        ++depth_;
      } else if (letter == '}') {
        if (--depth_ == 0 && kernel_ != nullptr) end_kernel();
      } else if (letter != ')' && kSpaces.find(letter) == kSpaces.npos) {
        return;
      }
    }
  }

  void read_statement() {
    std::string_view after_word = rest_;
    const std::string_view word = take_word(after_word);
    if (word == ".entry" || (word == ".visible" && after_word.starts_with(".entry "))) {
      start_kernel(split(take_until("("), kSpaces).back());
    } else if (is_among(word, {".version", ".target", ".address_size", ".minnctapersm", ".loc",
                               ".file"})) {
      take_until("\n");
    } else if (word == ".pragma") {
      take_until(";");
    } else if (kernel_ == nullptr) {
      add_variable(take_until(";"));
    } else {
      read_in_kernel(word);
    }
  }

  void read_in_kernel(std::string_view word) {
    const size_t letters = std::ranges::find_if_not(word, is_letter) - word.begin();
    if (word == ".maxntid") {
      const std::vector<std::string_view> words = split(take_until("\n"), " \t\r,");
      kernel_->declared_threads = words.size() > 1 ? read_integer(words[1]).value_or(0) : 0;
    } else if (word == ".reg") {
      add_registers(take_until(";"));
    } else if (word == ".param" && depth_ == 0) {
      add_variable(take_until(",)"));
    } else if (word[0] == '.') {
      add_variable(take_until(";"));
    } else if (word.substr(letters).starts_with(':')) {
      add_label(take_until(":"));
    } else {
      add_instruction(take_until(";"));
    }
  }

  void start_kernel(std::string_view name) {
    if (kernel_ != nullptr) fail_to_read();
    kernel_ = &module_.kernels.emplace_back();
    kernel_->name = name;
    kernel_->blocks.emplace_back();
    labels_.clear();
  }

  void add_variable(std::string_view text) {
    std::optional<syntax::Variable> variable = read_variable(text);
    // Inside a body, a parameter is one of a call.
    if (!variable || (variable->window == kParamWindow && (depth_ != 0 || kernel_ == nullptr))) {
      refuse(line_, text.substr(0, 60));
    }
    const bool is_own =
        kernel_ != nullptr && variable->window != 0 && variable->window != kConstWindow;
    (is_own ? kernel_->variables : module_.variables).push_back(std::move(*variable));
  }

  // Scopes are not told apart, so a name that several of them declare has its greatest width.
  void add_registers(std::string_view text) {
    bool is_wide = false;
    for (const std::string_view word : split(text, " \t\r\n,")) {
      if (word[0] == '.') {
        is_wide = word.ends_with("64");
      } else {
        kernel_->registers[word.substr(0, word.find('<'))] |= is_wide;
      }
    }
  }

  void add_label(std::string_view label) {
    if (!labels_.emplace(label, kernel_->blocks.size()).second) {
      refuse(line_, "a second label " + std::string(label));
    }
    kernel_->blocks.emplace_back();
  }

  void add_instruction(std::string_view text) {
    syntax::Instruction instruction = {line_, {}, text.starts_with("@!"), {}, {}};
    if (text.starts_with('@')) {
      instruction.guard = take_word(text).substr(instruction.is_negated ? 2 : 1);
    }
    instruction.opcode = take_word(text);
    instruction.operands = text;
    kernel_->blocks.back().code.push_back(instruction);
    const bool is_barrier =
        instruction.opcode.starts_with("bar") && !instruction.opcode.starts_with("bar.warp");
    if (is_barrier || is_jump(instruction)) kernel_->blocks.emplace_back();
  }

  static bool is_jump(const syntax::Instruction& instruction) {
    return is_among(instruction.opcode.substr(0, instruction.opcode.find('.')),
                    {"bra", "ret", "exit"});
  }

  void end_kernel() {
    std::vector<syntax::Block>& blocks = kernel_->blocks;
    for (size_t i = 0; i + 1 < blocks.size(); ++i) {
      syntax::Block& block = blocks[i];
      const bool jumps = !block.code.empty() && is_jump(block.code.back());
      if (!jumps || !block.code.back().guard.empty()) block.next = static_cast<int>(i + 1);
      if (!jumps || !block.code.back().opcode.starts_with("bra")) continue;
      std::string_view operands = block.code.back().operands;
      const auto target = labels_.find(take_word(operands));
      if (target == labels_.end()) refuse(block.code.back().line, "a branch to no label");
      block.taken = target->second;
    }
    kernel_ = nullptr;
  }

  std::string_view rest_;
  uint32_t line_ = 1;
  int depth_ = 0;  // of braces
  syntax::Module module_;
  syntax::Kernel* kernel_ = nullptr;  // that is being read
  std::map<std::string_view, int> labels_;
};

}  // namespace

void refuse(uint32_t line, std::string_view what) {
  std::string message = "line " + std::to_string(line) + ": not implemented:";
  for (const std::string_view word : split(what, kSpaces)) (message += ' ') += word;
  throw PtxError(message);
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::array<bool, 256> separates{};
  for (const uint8_t letter : separators) separates[letter] = true;
  std::vector<std::string_view> parts;
  for (size_t start = 0, end = 0; end <= text.size(); ++end) {
    if (end < text.size() && !separates[static_cast<uint8_t>(text[end])]) continue;
    if (end > start) parts.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

std::optional<uint64_t> read_integer(std::string_view text) {
  const bool is_negative = text.starts_with('-');
  if (is_negative) text.remove_prefix(1);
  if (text.ends_with('U')) text.remove_suffix(1);
  const bool is_hexadecimal = text.starts_with("0x") || text.starts_with("0X");
  // Any other leading zero marks an octal, binary or floating-point number.
  if (!is_hexadecimal && text.size() > 1 && text[0] == '0') return {};
  if (is_hexadecimal) text.remove_prefix(2);
  uint64_t value = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value, is_hexadecimal ? 16 : 10);
  if (error != std::errc() || stop != end) return {};
  return is_negative ? -value : value;
}

std::optional<uint64_t> window_named(std::string_view space) {
  if (space == "global") return 0;
  if (space == "shared") return kSharedWindow;
  if (space == "local") return kLocalWindow;
  if (space == "param") return kParamWindow;
  if (space == "const") return kConstWindow;
  return {};
}

syntax::Module parse(std::string_view ptx) { return Parser(ptx).parse(); }

}  // namespace jetpeg::emulator
