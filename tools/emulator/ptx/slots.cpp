#include "ptx/slots.h"

#include <algorithm>
#include <optional>
#include <span>

#include "ptx/syntax.h"

namespace jetpeg::emulator {
namespace {

// A temporary is a register that one basic block alone uses, and first writes in all of its lanes.
struct Usage {
  const Block* block = nullptr;
  const Instruction* last = nullptr;
  bool is_temporary = false;
  std::optional<Slot> slot;
};

std::vector<Usage> find_usages(const Kernel& kernel) {
  std::vector<Usage> usages(kernel.register_count);
  for (const Block& block : kernel.blocks) {
    for (const Instruction& instruction : block.code) {
      const auto note = [&](uint32_t number, bool overwrites) {
        Usage& usage = usages[number];
        usage.is_temporary =
            usage.block == nullptr ? overwrites : usage.is_temporary && usage.block == &block;
        usage.block = &block;
        usage.last = &instruction;
      };
      note(instruction.guard_number, false);
      // Backwards, since it reads its sources before it writes its results.
      for (size_t i = instruction.operand_count; i-- > 0;) {
        note(instruction.numbers[i], i < instruction.result_count && !instruction.is_guarded);
      }
    }
  }
  return usages;
}

class Allocator {
 public:
  explicit Allocator(Kernel& kernel) : kernel_(kernel), usages_(find_usages(kernel)) {
    for (uint32_t number = 0; number <= kGridSize; ++number) {
      usages_[number] = {.slot = add_slot(Slot::kOwn)};
    }
  }

  void add_constant(uint32_t number, uint64_t value) {
    usages_[number] = {.slot = add_slot(Slot::kCommon)};
    kernel_.constants.push_back({*usages_[number].slot, value});
  }

  void place(Instruction& instruction) {
    const std::span numbers(instruction.numbers.data(), instruction.operand_count);
    instruction.guard = slot_of(instruction.guard_number);
    std::ranges::transform(numbers, instruction.operands.begin(),
                           [this](uint32_t number) { return slot_of(number); });
    free_if_last(instruction.guard_number, instruction);
    for (const uint32_t number : numbers) free_if_last(number, instruction);
  }

 private:
  Slot add_slot(Slot::Bank bank) {
    const uint32_t index = kernel_.slot_counts[bank]++;
    if (index > UINT16_MAX) throw PtxError(kernel_.name + " has too many registers");
    return {bank, static_cast<uint16_t>(index)};
  }

  Slot slot_of(uint32_t number) {
    Usage& usage = usages_[number];
    if (usage.slot) return *usage.slot;
    if (!usage.is_temporary) return usage.slot.emplace(add_slot(Slot::kOwn));
    if (free_.empty()) free_.push_back(add_slot(Slot::kCommon));
    usage.slot = free_.back();
    free_.pop_back();
    return *usage.slot;
  }

  void free_if_last(uint32_t number, const Instruction& instruction) {
    Usage& usage = usages_[number];
    if (!usage.is_temporary || usage.last != &instruction) return;
    free_.push_back(*usage.slot);
    usage.last = nullptr;  // the instruction may name it twice
  }

  Kernel& kernel_;
  std::vector<Usage> usages_;
  std::vector<Slot> free_;
};

}  // namespace

void assign_slots(Kernel& kernel, const std::map<uint32_t, uint64_t>& constants) {
  Allocator allocator(kernel);
  for (const auto& [number, value] : constants) allocator.add_constant(number, value);
  for (Block& block : kernel.blocks) {
    for (Instruction& instruction : block.code) allocator.place(instruction);
  }
}

}  // namespace jetpeg::emulator
