#pragma once

#include "format/parser.h"
#include "jetpeg/jetpeg.h"

namespace jetpeg {

jetpeg_info describe(const Parser& parser);

}  // namespace jetpeg
