// Full-range BT.601 in libjpeg-turbo's 16-bit fixed point.
#ifndef JETPEG_MATH_COLOR_H
#define JETPEG_MATH_COLOR_H

#include "math/portable.h"

enum { kColorHalf = 1 << 15, kChromaBias = (128 << 16) + kColorHalf - 1 };

enum { kRedFromCr = 91881, kGreenFromCb = -22554, kGreenFromCr = -46802, kBlueFromCb = 116130 };

// A scaled sample has 16 bits of fraction, so the sample is its third byte.
JP_FUNCTION int32_t jp_clamp_scaled(int32_t scaled) { return jp_clamp(scaled, 0, 0xFFFFFF); }

JP_FUNCTION int32_t jp_scaled_luma(int32_t y) { return y << 16 | kColorHalf; }

// These take that, and Cb and Cr less 128.
JP_FUNCTION int32_t jp_scaled_red(int32_t luma, int32_t v) {
  return jp_clamp_scaled(luma + kRedFromCr * v);
}

JP_FUNCTION int32_t jp_scaled_green(int32_t luma, int32_t u, int32_t v) {
  return jp_clamp_scaled(luma + kGreenFromCb * u + kGreenFromCr * v);
}

JP_FUNCTION int32_t jp_scaled_blue(int32_t luma, int32_t u) {
  return jp_clamp_scaled(luma + kBlueFromCb * u);
}

JP_FUNCTION int32_t jp_red(int32_t y, int32_t cr) {
  return jp_scaled_red(jp_scaled_luma(y), cr - 128) >> 16;
}

JP_FUNCTION int32_t jp_green(int32_t y, int32_t cb, int32_t cr) {
  return jp_scaled_green(jp_scaled_luma(y), cb - 128, cr - 128) >> 16;
}

JP_FUNCTION int32_t jp_blue(int32_t y, int32_t cb) {
  return jp_scaled_blue(jp_scaled_luma(y), cb - 128) >> 16;
}

// One channel of any other conversion: see plan/color.h.
JP_FUNCTION int32_t jp_mix(int32_t weighted_sum, int32_t bias) {
  return jp_clamp_scaled(weighted_sum + bias) >> 16;
}

#endif
