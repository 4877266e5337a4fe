// The sizes that follow from a frame's sampling factors and a scan's components.
#pragma once

#include "format/syntax.h"

namespace jetpeg {

// In samples.
uint32_t block_side(const Frame& frame);

void lay_out_frame(Frame& frame);
void lay_out_scan(const Frame& frame, Scan& scan);

}  // namespace jetpeg
