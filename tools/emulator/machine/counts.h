// What a kernel has cost. docs/emulator.md defines the columns.
#pragma once

#include <algorithm>

#include "machine/memory.h"

namespace jetpeg::emulator {

// Assumed clocks until a result can be used. A load misses unless its block has loaded the sector.
constexpr uint32_t kArithmeticDelay = 4, kBranchDelay = 10, kSharedDelay = 30, kHitDelay = 35,
                   kMissDelay = 270;

// A warp's load, store or atomic.
struct Access {
  std::array<uint64_t, kLanes> addresses;
  uint32_t mask;
  uint32_t size;
  bool writes;
};

// Each launch's greatest, summed.
struct Peak {
  uint64_t earlier = 0, now = 0;

  void note(uint64_t value) { now = std::max(now, value); }
  [[nodiscard]] uint64_t total() const { return earlier + now; }
};

struct Counts {
  uint64_t blocks = 0, issued = 0, lanes = 0, loads = 0, stores = 0, ideal = 0, distinct = 0;
  uint64_t passes = 0, replays = 0, held = 0;
  Peak longest, path, clocks;

  void start_launch();
  void add_block(uint64_t own_issued, uint64_t own_path, uint64_t own_clocks);
  // Returns the access's delay.
  uint32_t add_access(const Access& access, AddressSpace& space);

 private:
  uint32_t add_global_access(const Access& access, AddressSpace& space);
  uint32_t add_shared_access(const Access& access);
};

}  // namespace jetpeg::emulator
