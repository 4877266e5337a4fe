// Chooses the machine's operation for an instruction.
#pragma once

#include <string_view>
#include <vector>

#include "machine/operations.h"
#include "ptx/syntax.h"

namespace jetpeg::emulator {

struct Decoded {
  Operation operation;
  std::vector<std::string_view> operands;  // results first; "_" for one that is dropped
  uint64_t window = 0, offset = 0;         // of an address
};

// Throws PtxError if there is none.
Decoded decode(const syntax::Instruction& instruction);

}  // namespace jetpeg::emulator
