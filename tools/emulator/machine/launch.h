// Runs a kernel's grid.
#pragma once

#include <string>
#include <vector>

#include "machine/counts.h"
#include "machine/memory.h"

namespace jetpeg::emulator {

// What a kernel did wrong, and where.
struct Fault {
  enum Kind { kMisaligned, kOutOfBounds, kOther };
  Kind kind;
  std::string message;
};

struct Launch {
  const Kernel* kernel;
  uint32_t blocks, threads;
  std::vector<std::vector<uint8_t>> arguments;
  bool is_reversed;  // the last block, warp and lane go first
};

// Returns when the whole grid has run, or throws a Fault. `counts` may be null.
void run(const Launch& launch, AddressSpace space, Counts* counts);

}  // namespace jetpeg::emulator
