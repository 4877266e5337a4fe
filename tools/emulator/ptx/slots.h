#pragma once

#include <map>

#include "machine/program.h"

namespace jetpeg::emulator {

// Gives each operand a slot, from the numbers of its registers. `constants` has the values of those
// numbers that stand for one.
void assign_slots(Kernel& kernel, const std::map<uint32_t, uint64_t>& constants);

}  // namespace jetpeg::emulator
