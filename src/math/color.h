// Full-range BT.601 in libjpeg-turbo's 16-bit fixed point.
#ifndef JETPEG_MATH_COLOR_H
#define JETPEG_MATH_COLOR_H

#include "math/portable.h"

enum { kColorHalf = 1 << 15, kChromaBias = (128 << 16) + kColorHalf - 1 };

enum { kRedFromCr = 91881, kGreenFromCb = -22554, kGreenFromCr = -46802, kBlueFromCb = 116130 };

JP_FUNCTION int32_t jp_red(int32_t y, int32_t cr) {
  return jp_clamp(y + ((kRedFromCr * (cr - 128) + kColorHalf) >> 16), 0, 255);
}

JP_FUNCTION int32_t jp_green(int32_t y, int32_t cb, int32_t cr) {
  return jp_clamp(y + ((kGreenFromCb * (cb - 128) + kGreenFromCr * (cr - 128) + kColorHalf) >> 16),
                  0, 255);
}

JP_FUNCTION int32_t jp_blue(int32_t y, int32_t cb) {
  return jp_clamp(y + ((kBlueFromCb * (cb - 128) + kColorHalf) >> 16), 0, 255);
}

// One channel of any other conversion: see plan/color.h.
JP_FUNCTION int32_t jp_mix(int32_t weighted_sum, int32_t bias) {
  return jp_clamp((weighted_sum + bias) >> 16, 0, 255);
}

#endif
