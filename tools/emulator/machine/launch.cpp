// One block runs at a time, and each of its warps up to the next barrier.
#include "machine/launch.h"

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>

#include "machine/dispatch.h"
#include "machine/operations.h"
#include "machine/warp.h"

namespace jetpeg::emulator {
namespace {

void branch(Warp& warp, uint32_t mask) { warp.branching = mask; }
void arrive(Warp& warp, uint32_t mask) { warp.arriving = mask; }
void leave(Warp& warp, uint32_t mask) { warp.live &= ~mask; }
void do_nothing(Warp& /*warp*/, uint32_t /*mask*/) {}
void trap(Warp& warp, uint32_t mask) { warp.fail(Fault::kOther, std::countr_zero(mask), "trap"); }

void execute(Warp& warp, const Instruction& instruction, uint32_t mask) {
  warp.now = &instruction;
  if (instruction.is_guarded) {
    mask &= true_lanes(warp.at(instruction.guard)) ^ (instruction.is_negated ? ~0U : 0);
    if (mask == 0) return;
  }
  instruction.run(warp, mask);
}

// Within a basic block, an instruction waits only for its operands. Returns when it can start.
uint64_t schedule(Warp& warp, const Instruction& instruction) {
  const std::span numbers(instruction.numbers.data(), instruction.operand_count);
  uint64_t start = std::max(warp.clock, warp.ready[instruction.guard_number]);
  for (const uint32_t source : numbers.subspan(instruction.result_count)) {
    start = std::max(start, warp.ready[source]);
  }
  for (const uint32_t result : numbers.first(instruction.result_count)) {
    warp.ready[result] = std::max(warp.ready[result], start + warp.delay);
  }
  warp.ready[kSink] = 0;
  return start;
}

void execute_and_count(Warp& warp, const Block& block, uint32_t active) {
  uint64_t end = warp.clock + block.code.size();
  for (const Instruction& instruction : block.code) {
    warp.delay = kArithmeticDelay;
    execute(warp, instruction, active);
    end = std::max(end, schedule(warp, instruction) + 1);
  }
  warp.clock = end + (warp.branching != 0 || warp.arriving != 0 ? kBranchDelay : 0);
  warp.grid->counts->lanes += block.code.size() * std::popcount(active);
}

[[noreturn, gnu::noinline]] void fail_barrier(const Warp& warp, uint32_t active,
                                              const Block& other) {
  warp.fail(
      Fault::kOther, std::countr_zero(active),
      "divergent barrier: other threads wait at line " + std::to_string(other.code.back().line));
}

// Runs the lowest pending block until all lanes have exited or are parked. `barrier` is the block
// whose barrier the first of the parked threads reached. Returns the instructions issued.
uint64_t run_warp(const Kernel& kernel, Warp& warp, const Block*& barrier) {
  uint64_t issued = 0;
  for (int index = 0; warp.live != warp.parked;) {
    while (warp.pending[index] == 0) ++index;
    const Block& block = kernel.blocks[index];
    const uint32_t active = std::exchange(warp.pending[index], 0);
    warp.branching = warp.arriving = 0;
    if (warp.grid->counts != nullptr) {
      execute_and_count(warp, block, active);
    } else {
      for (const Instruction& instruction : block.code) execute(warp, instruction, active);
    }
    issued += block.code.size();
    if (warp.arriving != 0) {
      if (barrier != nullptr && barrier != &block) fail_barrier(warp, active, *barrier);
      barrier = &block;
      warp.parked |= warp.arriving;
    }
    const uint32_t others = active & warp.live & ~warp.branching & ~warp.arriving;
    if (warp.branching != 0) warp.pending[block.taken] |= warp.branching;
    if (others != 0 && block.next == kNoBlock) warp.live &= ~others;
    if (others != 0 && block.next != kNoBlock) {
      warp.pending[block.next] |= others;
      index = std::min(index, block.next);  // only the block that closes a loop leads back
    }
    // With no other lane on its way, there is nothing to search for.
    if (warp.branching == (warp.live & ~warp.parked)) index = block.taken;
  }
  return issued;
}

const auto kRunWarp = fastest<run_warp>();

size_t copies_of(const Variable& variable, const Launch& launch) {
  return window_of(variable.address) == kLocalWindow ? launch.threads : 1;
}

void run_block(const Launch& launch, Grid& grid, std::vector<Warp>& warps, uint32_t index) {
  const Kernel& kernel = *launch.kernel;
  for (const Variable& variable : kernel.variables) {
    fill_with_garbage(grid.space.kernel_variables.find(variable.address, 1)->bytes,
                      variable.size * copies_of(variable, launch));
  }
  for (Warp& warp : warps) {
    warp.registers[kBlockIndex].low.fill(index);
    warp.clock = 0;
    if (grid.counts != nullptr) warp.ready.assign(kernel.register_count, 0);
    warp.live = ~0U >> (kLanes - std::min(kLanes, launch.threads - warp.first_thread));
    warp.pending[0] = warp.live;
  }
  uint64_t issued = 0, path = 0, clock = 0;
  for (bool is_done = false; !is_done;) {
    const Block* barrier = nullptr;
    uint64_t slowest = 0;
    for (Warp& warp : warps) {
      const uint64_t own = kRunWarp(kernel, warp, barrier);
      issued += own;
      slowest = std::max(slowest, own);
      clock = std::max(clock, warp.clock);
    }
    path += slowest;
    is_done = barrier == nullptr;
    for (Warp& warp : warps) {
      if (!is_done) warp.pending[barrier->next] = std::exchange(warp.parked, 0);
      warp.clock = clock;
    }
  }
  if (grid.counts != nullptr) grid.counts->add_block(issued, path, clock);
}

std::vector<Register> unwritten_registers(size_t count) {
  std::vector<Register> registers(count);
  fill_with_garbage(registers.data(), count * sizeof(Register));
  return registers;
}

void fill(Register& all_lanes, uint64_t value) {
  all_lanes.low.fill(static_cast<uint32_t>(value));
  all_lanes.high.fill(value >> 32);
}

Warp make_warp(const Launch& launch, Grid& grid, uint32_t first_thread) {
  Warp warp;
  warp.grid = &grid;
  warp.first_thread = first_thread;
  warp.pending.resize(launch.kernel->blocks.size());
  std::vector<Register>& own = warp.registers;
  own = unwritten_registers(launch.kernel->slot_counts[Slot::kOwn]);
  warp.banks = {own.data(), grid.registers.data()};
  for (const FixedRegister index : {kThreadIndex, kLaneIndex, kBlockIndex}) fill(own[index], 0);
  std::iota(own[kThreadIndex].low.begin(), own[kThreadIndex].low.end(), first_thread);
  std::iota(own[kLaneIndex].low.begin(), own[kLaneIndex].low.end(), 0);
  fill(own[kBlockSize], launch.threads);
  fill(own[kGridSize], launch.blocks);
  return warp;
}

}  // namespace

void run(const Launch& launch, AddressSpace space, Counts* counts) {
  const Kernel& kernel = *launch.kernel;
  for (size_t i = 0; i < kernel.parameters.size(); ++i) {
    const Variable& parameter = kernel.parameters[i];
    std::ranges::copy(launch.arguments[i],
                      space.kernel_variables.add(parameter.address, parameter.size).bytes);
  }
  for (const Variable& variable : kernel.variables) {
    space.kernel_variables.add(variable.address, variable.size, copies_of(variable, launch));
  }
  Grid grid = {std::move(space), counts, launch.is_reversed,
               unwritten_registers(kernel.slot_counts[Slot::kCommon]),
               std::vector<const Region*>(kernel.access_count)};
  for (const auto& [slot, value] : kernel.constants) fill(grid.registers[slot.index], value);
  std::vector<Warp> warps;
  for (uint32_t first = 0; first < launch.threads; first += kLanes) {
    warps.push_back(make_warp(launch, grid, first));
  }
  if (launch.is_reversed) std::ranges::reverse(warps);
  if (counts != nullptr) counts->start_launch();
  for (uint32_t i = 0; i < launch.blocks; ++i) {
    run_block(launch, grid, warps, launch.is_reversed ? launch.blocks - 1 - i : i);
  }
}

[[gnu::noinline]] void Warp::fail(Fault::Kind kind, uint32_t lane, std::string_view what) const {
  throw Fault{kind, "line " + std::to_string(now->line) + ", block " +
                        std::to_string(registers[kBlockIndex].low[0]) + ", thread " +
                        std::to_string(first_thread + lane) + ": " + std::string(what)};
}

void add_control_flow(Operations& operations) {
  operations["bra"] = {branch, 0, 0};
  operations["ret"] = operations["exit"] = {leave, 0, 0};
  operations["trap"] = {trap, 0, 0};
  operations["bar.sync"] = operations["barrier.sync"] =
      operations["barrier.sync.aligned"] = {arrive, 0, 0};
  // One instruction runs at a time, so all memory is in order.
  operations["membar"] = operations["membar.gl"] = {do_nothing, 0, 0};
}

}  // namespace jetpeg::emulator
