#pragma once

#include "format/syntax.h"

namespace jetpeg {

// A block of a 12-bit file, in zigzag order, to 1, 2, 4 or 8 samples each way. No sum can overflow.
void deep_idct(const int16_t* block, const QuantTable& quant, uint32_t side, uint16_t* out,
               size_t pitch);

}  // namespace jetpeg
