// PTX as it is written, in kernels of basic blocks.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "machine/program.h"

namespace jetpeg::emulator {

// Something that the emulator cannot run.
struct PtxError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Its views are of the PTX text.
namespace syntax {

struct Variable {
  std::string_view name;
  uint64_t window;  // 0 for global memory
  size_t alignment, size;
  std::vector<uint8_t> initial;
};

struct Instruction {
  uint32_t line;
  std::string_view guard;  // empty for none
  bool is_negated;
  std::string_view opcode, operands;
};

struct Block {
  std::vector<Instruction> code;
  int taken = kNoBlock, next = kNoBlock;
};

struct Kernel {
  std::string_view name;
  uint32_t declared_threads = 0;
  // Whether each has 64 bits. %r stands for %r0, %r1 and so on.
  std::map<std::string_view, bool> registers;
  std::vector<Variable> variables;  // the parameters first
  std::vector<Block> blocks;
};

struct Module {
  std::vector<Variable> variables;
  std::vector<Kernel> kernels;
};

}  // namespace syntax

[[noreturn]] void refuse(uint32_t line, std::string_view what);

// The parts that are not empty.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);
// Decimal or hexadecimal, modulo 2^64.
std::optional<uint64_t> read_integer(std::string_view text);
// Of a state space, such as "shared".
std::optional<uint64_t> window_named(std::string_view space);

// The text must have no comments.
syntax::Module parse(std::string_view ptx);

}  // namespace jetpeg::emulator
