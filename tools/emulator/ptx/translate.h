// From a binary to the program that the machine runs. Both functions throw PtxError.
#pragma once

#include <string_view>

#include "machine/program.h"

namespace jetpeg::emulator {

// The one PTX text among these bytes, which may hold it several times.
std::string_view find_ptx(std::string_view binary);

Program translate(std::string_view ptx);

}  // namespace jetpeg::emulator
