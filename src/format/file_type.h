#pragma once

#include "format/syntax.h"

namespace jetpeg {

// Throws unless the file starts as a JPEG does, naming what it is instead where that is known.
void require_jpeg(Bytes file);

}  // namespace jetpeg
