// Pillow's fixed-point resampling of 8-bit samples.
#ifndef JETPEG_MATH_RESAMPLE_H
#define JETPEG_MATH_RESAMPLE_H

#include "math/portable.h"

// Weights have this many bits of fraction. A sum of weighted samples starts at the bias.
enum { kWeightBits = 22, kResampleBias = 1 << (kWeightBits - 1) };

// For byte dot products, a weight is cut into three signed bytes, and a word holds one of them for
// each of four neighbouring samples. So many outputs have those words side by side.
enum { kWeightParts = 3, kWeightRun = 32 };

// Where an output's words start, if each has so many quartets of weights.
JP_FUNCTION uint32_t jp_first_weight(uint32_t output, uint32_t quartets) {
  return output / kWeightRun * kWeightRun * kWeightParts * quartets + output % kWeightRun;
}

JP_FUNCTION uint32_t jp_resampled(int32_t sum) {
  return (uint32_t)jp_clamp(sum >> kWeightBits, 0, 255);
}

#endif
