// Full-range BT.601 in libjpeg-turbo's 16-bit fixed point.
#ifndef JETPEG_MATH_COLOR_H
#define JETPEG_MATH_COLOR_H

#include "math/portable.h"

enum { kColorHalf = 1 << 15, kChromaBias = (128 << 16) + kColorHalf - 1 };

JP_FUNCTION int32_t jp_red(int32_t y, int32_t cr) {
  return jp_clamp(y + ((91881 * (cr - 128) + kColorHalf) >> 16), 0, 255);
}

JP_FUNCTION int32_t jp_green(int32_t y, int32_t cb, int32_t cr) {
  return jp_clamp(y + ((-22554 * (cb - 128) - 46802 * (cr - 128) + kColorHalf) >> 16), 0, 255);
}

JP_FUNCTION int32_t jp_blue(int32_t y, int32_t cb) {
  return jp_clamp(y + ((116130 * (cb - 128) + kColorHalf) >> 16), 0, 255);
}

// Y, Cb or Cr for `channel` 0, 1 or 2.
JP_FUNCTION int32_t jp_ycc_from_rgb(uint32_t channel, int32_t r, int32_t g, int32_t b) {
  if (channel == 0) return (19595 * r + 38470 * g + 7471 * b + kColorHalf) >> 16;
  if (channel == 1) return (-11059 * r - 21709 * g + 32768 * b + kChromaBias) >> 16;
  return (32768 * r - 27439 * g - 5329 * b + kChromaBias) >> 16;
}

#endif
