// A module of PTX in the form that the machine runs.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace jetpeg::emulator {

constexpr uint32_t kLanes = 32;

// Where each state space lies among the generic addresses. The host has nothing mapped there.
constexpr uint64_t kSharedWindow = uint64_t{1} << 40, kLocalWindow = uint64_t{2} << 40;
constexpr uint64_t kParamWindow = uint64_t{3} << 40, kConstWindow = uint64_t{4} << 40;
constexpr uint64_t kFirstGlobal = uint64_t{5} << 40;
constexpr uint64_t window_of(uint64_t address) { return address >> 40 << 40; }

using Row = std::array<uint32_t, kLanes>;

// A register or a constant in all lanes. Results are extended to their register's width as their
// type says, and operands are cut to their type, which gives PTX's rules for loads and conversions.
struct alignas(64) Register {
  Row low, high;
};

// Where a register is kept. Constants, and values that do not outlive their basic block, are common
// to all warps, which keeps the working set in the processor's cache.
struct Slot {
  enum Bank : uint16_t { kOwn, kCommon };
  Bank bank = kOwn;
  uint16_t index = 0;
};

// The first registers of every kernel, both by number and in a warp's own bank.
enum FixedRegister { kSink, kThreadIndex, kLaneIndex, kBlockIndex, kBlockSize, kGridSize };

struct Warp;
// Runs the warp's current instruction in the lanes of `mask`, of which there is at least one.
using Handler = void (*)(Warp& warp, uint32_t mask);

constexpr size_t kMostOperands = 6;

struct Instruction {
  Handler run = nullptr;
  std::array<Slot, kMostOperands> operands{};  // results first; then an address, if there is one
  Slot guard;
  bool is_guarded = false, is_negated = false;
  bool has_wide_result = false;
  uint8_t result_count = 0, operand_count = 0;

  // Of a load, a store or an atomic.
  uint8_t access_bytes = 0;
  uint32_t access_number = 0;  // within the kernel
  uint64_t window = 0, offset = 0;

  uint32_t line = 0;
  // The PTX's own registers, which unlike slots are never reused, for the latency model.
  std::array<uint32_t, kMostOperands> numbers{};
  uint32_t guard_number = kSink;
};

constexpr int kNoBlock = -1;

struct Block {
  std::vector<Instruction> code;
  int taken = kNoBlock;  // where its last instruction sends lanes
  int next = kNoBlock;   // where the others go
};

struct Constant {
  Slot slot;
  uint64_t value;
};

struct Variable {
  uint64_t address;  // generic
  size_t size;
  std::vector<uint8_t> initial;
};

struct Kernel {
  std::string name;
  uint32_t declared_threads = 0;  // by .maxntid; 0 for none
  uint32_t register_count = 0, access_count = 0;
  std::array<uint32_t, 2> slot_counts{};  // by bank
  std::vector<Constant> constants;
  std::vector<Variable> parameters;
  std::vector<Variable> variables;  // shared and local
  std::vector<Block> blocks;
};

struct Program {
  std::vector<Variable> variables;  // global and constant
  std::vector<Kernel> kernels;
};

}  // namespace jetpeg::emulator
