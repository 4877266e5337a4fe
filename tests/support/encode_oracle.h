#pragma once

#include <jetpeg/encode.h>

#include "support/files.h"
#include "support/plane.h"

namespace jetpeg::test {

// What `cjpeg -baseline` writes for full-size channels: Y alone, R G B, or else Y Cb Cr. The
// subsampling must be named. Of the metadata, only the density and the ICC profile are written.
File oracle_encode(const Planes& channels, bool is_rgb, const jetpeg_encoding& encoding);

}  // namespace jetpeg::test
