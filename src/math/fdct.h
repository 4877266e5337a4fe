// libjpeg-turbo's way from samples to quantised coefficients, with its accurate integer DCT.
#ifndef JETPEG_MATH_FDCT_H
#define JETPEG_MATH_FDCT_H

#include "math/idct.h"

enum { kForwardRowShift = 11, kForwardColumnShift = 15 };

// The sum of a box of samples to one. For two ratios the rounding alternates along the row.
JP_FUNCTION uint32_t jp_downsample(uint32_t sum, uint32_t step_x, uint32_t step_y, uint32_t x) {
  const uint32_t count = step_x * step_y;
  const uint32_t bias = step_x == 2 ? step_y - 1 + (x & 1) : count / 2;
  return (sum + bias) >> (count / 2);  // for counts of 1, 2 and 4
}

// Eight positions to eight frequencies, in place. Rows go first, less 128.
JP_FUNCTION void jp_fdct_line(int32_t* line, int32_t shift) {
  int32_t sums[4];
  int32_t differences[4];
  JP_UNROLL
  for (int x = 0; x < 4; ++x) {
    sums[x] = line[x] + line[7 - x];
    differences[x] = line[x] - line[7 - x];
  }
  JP_UNROLL
  for (int f = 0; f < 8; ++f) {
    int32_t total = 1 << (shift - 1);
    JP_UNROLL
    for (int x = 0; x < 4; ++x) total += (f % 2 == 0 ? sums[x] : differences[x]) * kIdctBasis[f][x];
    line[f] = total >> shift;
  }
}

// A quantiser of 1 to 255, under a reciprocal that is exact for every coefficient.
JP_FUNCTION uint32_t jp_pack_quantiser(uint32_t quantiser) {
  return ((1U << 19) + quantiser - 1) / quantiser << 8 | quantiser;
}

// The DCT leaves its results 8 times too large.
JP_FUNCTION int32_t jp_quantise(int32_t value, uint32_t packed) {
  const uint32_t rounded = (jp_abs(value) + 4 * (packed & 0xFF)) >> 3;
  const int32_t size = (int32_t)(rounded * (packed >> 8) >> 19);
  return value < 0 ? -size : size;
}

#endif
