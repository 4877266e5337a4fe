#pragma once

#include "emulator.h"

namespace jetpeg::emulator {

// The reverse of to_environment.
Options options_from_environment();

}  // namespace jetpeg::emulator
