// Pillow's fixed-point resampling of 8-bit samples.
#ifndef JETPEG_MATH_RESAMPLE_H
#define JETPEG_MATH_RESAMPLE_H

#include "math/portable.h"

// Weights have this many bits of fraction. A sum of weighted samples starts at the bias.
enum { kWeightBits = 22, kResampleBias = 1 << (kWeightBits - 1) };

JP_FUNCTION uint32_t jp_resampled(int32_t sum) {
  return (uint32_t)jp_clamp(sum >> kWeightBits, 0, 255);
}

#endif
