#pragma once

#include <vector>

#include "support/files.h"

namespace jetpeg::test {

// Small generated files of every process, coding, depth and colour space, the same each time. The
// deep and the lossless ones need libjpeg-turbo 3.1.
std::vector<File> files_of_every_kind();

}  // namespace jetpeg::test
