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
    for (int x = 0; x < 4; ++x) {
      // The halves of an even row mirror themselves too.
      const int32_t folded = f % 4 == 0 ? sums[x] + sums[3 - x] : sums[x] - sums[3 - x];
      if (f % 2 != 0) total += differences[x] * kIdctBasis[f][x];
      if (f % 2 == 0 && x < 2) total += folded * kIdctBasis[f][x];
    }
    line[f] = total >> shift;
  }
}

// For a quantiser of 1 to 255. The DCT leaves its results 8 times too large. Being a little too
// large itself, the reciprocal sends ties away from zero, and changes nothing else.
JP_FUNCTION int32_t jp_reciprocal(uint32_t quantiser) {
  return (int32_t)((1U << 29) / quantiser + 1);
}

JP_FUNCTION int32_t jp_quantise(int32_t value, int32_t reciprocal) {
  return (int32_t)(((int64_t)value * reciprocal + 0x80000000U) >> 32);
}

#endif
