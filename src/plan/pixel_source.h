// Pixels that are read, in any layout.
#pragma once

#include "plan/planes.h"
#include "plan/region.h"

namespace jetpeg {

// Pixel x, y has its sample at first_byte + (x >> shift_x) * stride, in row y >> shift_y.
struct ChannelPlace {
  uint32_t plane, first_byte, stride;
  uint32_t shift_x = 0, shift_y = 0;
};

// Red, green and blue, or Y, U and V. Grey counts as all three.
std::array<ChannelPlace, 3> place_channels(uint32_t layout, uint32_t step_x = 1,
                                           uint32_t step_y = 1);

struct PixelSource {
  Size size;
  uint32_t layout = 0;
  uint32_t memory = 0;
  CheckedPlanes planes;
  std::array<ChannelPlace, 3> channels{};
};

}  // namespace jetpeg
