// The accurate integer inverse DCT. It equals libjpeg-turbo's on all that an encoder can produce,
// and defines the rest by what 16-bit SIMD does cheaply: dequantising wraps at 16 bits, sums wrap
// at 32, and each pass saturates its result.
#ifndef JETPEG_MATH_IDCT_H
#define JETPEG_MATH_IDCT_H

#include "math/portable.h"
#include "math/zigzag.h"

enum {
  kColumnShift = 11,
  kColumnBias = 1 << (kColumnShift - 1),
  kRowShift = 18,
  kRowBias = (1 << (kRowShift - 1)) + (128 << kRowShift)
};

// [frequency][position] for positions 0 to 3; the other four mirror them, negated in odd rows.
JP_TABLE int16_t kIdctBasis[8][4] = {{8192, 8192, 8192, 8192},     {11363, 9633, 6437, 2260},
                                     {10703, 4433, -4433, -10703}, {9633, -2259, -11362, -6436},
                                     {8192, -8192, -8192, 8192},   {6437, -11362, 2261, 9633},
                                     {4433, -10704, 10704, -4433}, {2260, -6436, 9633, -11363}};

JP_FUNCTION int32_t jp_dequantise(int32_t coefficient, uint32_t quantiser) {
  return (int16_t)((uint32_t)coefficient * quantiser);
}

// Eight 16-bit frequencies to eight positions, in place.
JP_FUNCTION void jp_idct_line(int32_t* line, uint32_t bias, int32_t shift, int32_t low,
                              int32_t high) {
  uint32_t even[4];
  JP_UNROLL
  for (int x = 0; x < 2; ++x) {
    const uint32_t outer =
        bias + (uint32_t)(line[0] * kIdctBasis[0][x]) + (uint32_t)(line[4] * kIdctBasis[4][x]);
    const uint32_t inner =
        (uint32_t)(line[2] * kIdctBasis[2][x]) + (uint32_t)(line[6] * kIdctBasis[6][x]);
    even[x] = outer + inner;
    even[3 - x] = outer - inner;
  }
  uint32_t odd[4];
  JP_UNROLL
  for (int x = 0; x < 4; ++x) {
    odd[x] = 0;
    JP_UNROLL
    for (int f = 1; f < 8; f += 2) odd[x] += (uint32_t)(line[f] * kIdctBasis[f][x]);
  }
  JP_UNROLL
  for (int x = 0; x < 4; ++x) {
    line[x] = jp_clamp((int32_t)(even[x] + odd[x]) >> shift, low, high);
    line[7 - x] = jp_clamp((int32_t)(even[x] - odd[x]) >> shift, low, high);
  }
}

// Columns go first.
JP_FUNCTION void jp_idct_column(int32_t* column) {
  jp_idct_line(column, kColumnBias, kColumnShift, -32768, 32767);
}

JP_FUNCTION void jp_idct_row(int32_t* row) { jp_idct_line(row, kRowBias, kRowShift, 0, 255); }

// The same for blocks of 4 x 4 and 2 x 2 samples, whose factors are 2 and 4 times as large.
JP_TABLE int32_t kIdctBasisOf4[8][2] = {{16384, 16384}, {20995, 8697}, {15137, -15137},
                                        {7373, -17799}, {0, 0},        {-4926, 11893},
                                        {-6270, 6270},  {-4176, -1730}};
JP_TABLE int32_t kIdctBasisOf2[8] = {32768, 29692, 0, -10426, 0, 6967, 0, -5906};

// Eight frequencies to the first `side` places of the line, for a side of 4 or 2.
JP_FUNCTION void jp_reduced_idct_line(int32_t* line, int32_t side, bool is_row) {
  const int32_t extra = side == 4 ? 1 : 2;
  const int32_t shift = (is_row ? kRowShift : kColumnShift) + extra;
  uint32_t even[2];
  uint32_t odd[2];
  JP_UNROLL
  for (int x = 0; x < 2; ++x) {
    even[x] = (uint32_t)(is_row ? kRowBias : kColumnBias) << extra;
    odd[x] = 0;
    JP_UNROLL
    for (int f = 0; f < 8; f += 2) {
      even[x] += (uint32_t)(line[f] * (side == 4 ? kIdctBasisOf4[f][x] : kIdctBasisOf2[f]));
      odd[x] +=
          (uint32_t)(line[f + 1] * (side == 4 ? kIdctBasisOf4[f + 1][x] : kIdctBasisOf2[f + 1]));
    }
  }
  const int32_t low = is_row ? 0 : -32768;
  const int32_t high = is_row ? 255 : 32767;
  JP_UNROLL
  for (int x = 0; x < side / 2; ++x) {
    line[x] = jp_clamp((int32_t)(even[x] + odd[x]) >> shift, low, high);
    line[side - 1 - x] = jp_clamp((int32_t)(even[x] - odd[x]) >> shift, low, high);
  }
}

// A block as one sample.
JP_FUNCTION int32_t jp_block_level(int32_t dc) { return jp_clamp(((dc + 4) >> 3) + 128, 0, 255); }

// Dequantised coefficients in zigzag order to the samples [y * side + x], for a side of 4 or 2.
JP_FUNCTION void jp_reduced_idct(const int32_t* zigzag, int32_t side, int32_t* samples) {
  int32_t columns[8][8];
  JP_UNROLL
  for (int x = 0; x < 8; ++x) {
    JP_UNROLL
    for (int y = 0; y < 8; ++y) columns[x][y] = zigzag[kZigzagIndex[y * 8 + x]];
    jp_reduced_idct_line(columns[x], side, false);
  }
  JP_UNROLL
  for (int y = 0; y < side; ++y) {
    int32_t row[8];
    JP_UNROLL
    for (int x = 0; x < 8; ++x) row[x] = columns[x][y];
    jp_reduced_idct_line(row, side, true);
    JP_UNROLL
    for (int x = 0; x < side; ++x) samples[y * side + x] = row[x];
  }
}

#endif
