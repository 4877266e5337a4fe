// The "scalar" level: src/math applied sample by sample.
#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "cpu/kernels/kernels.h"
#include "math/chroma.h"
#include "math/color.h"
#include "math/fdct.h"
#include "plan/color.h"

namespace jetpeg {
namespace {

size_t decode_huffman_lanes(LaneMemory& memory, LanePoints& points) {
  return run_lanes_inline(memory, points);
}

// 16-bit samples are those of a deep block.
template <size_t kSide, class Sample>
void idct_block(const int16_t* block, const uint16_t* quant, Sample* out, size_t pitch) {
  constexpr bool kIsDeep = sizeof(Sample) == 2;
  std::conditional_t<kIsDeep, int64_t, int32_t> zigzag[kBlockSize];
  for (size_t i = 0; i < kBlockSize; ++i) {
    zigzag[i] = kIsDeep ? block[i] * quant[i] : jp_dequantise(block[i], quant[i]);
  }
  int32_t samples[kSide * kSide];
  samples[0] = jp_block_level(zigzag[0]);
  if constexpr (kSide > 1) jp_idct_block(zigzag, kSide, samples);
  for (size_t y = 0; y < kSide; ++y) std::copy_n(samples + y * kSide, kSide, out + y * pitch);
}

template <size_t kSide>
void idct(const BlockRow& blocks, const uint16_t* quant, uint8_t* out, size_t pitch) {
  for (size_t i = 0; i < blocks.count; ++i) {
    const int16_t* block = blocks.first + i / blocks.group_size * blocks.group_stride +
                           i % blocks.group_size * kBlockSize;
    idct_block<kSide>(block, quant, out + i * kSide, pitch);
  }
}

void deep_idct(const int16_t* block, const uint16_t* quant, uint32_t side, uint16_t* out,
               size_t pitch) {
  static constexpr std::array kBySide = {idct_block<1, uint16_t>, idct_block<2, uint16_t>,
                                         idct_block<4, uint16_t>, idct_block<8, uint16_t>};
  kBySide[std::countr_zero(side)](block, quant, out, pitch);
}

void enlarge_across(const uint8_t* in, size_t count, uint8_t* out) {
  for (const uint8_t* end = in + count; in != end; ++in) {
    *out++ = static_cast<uint8_t>(jp_enlarge_one_way(in[0], in[-1], 0));
    *out++ = static_cast<uint8_t>(jp_enlarge_one_way(in[0], in[1], 1));
  }
}

void enlarge_down(const uint8_t* near, const uint8_t* far, size_t count, int odd, uint8_t* out) {
  for (size_t x = 0; x < count; ++x) {
    out[x] = static_cast<uint8_t>(jp_enlarge_one_way(near[x], far[x], odd));
  }
}

void enlarge_both(const uint8_t* near, const uint8_t* far, size_t count, uint8_t* out) {
  for (const uint8_t* end = near + count; near != end; ++near, ++far) {
    const int32_t own = jp_weigh(near[0], far[0]);
    *out++ = static_cast<uint8_t>(jp_enlarge_both_ways(own, jp_weigh(near[-1], far[-1]), 0));
    *out++ = static_cast<uint8_t>(jp_enlarge_both_ways(own, jp_weigh(near[1], far[1]), 1));
  }
}

void halve(const uint8_t* upper, const uint8_t* lower, size_t boxes, uint8_t* out) {
  for (size_t x = 0; x < boxes; ++x, upper += 2, lower += 2) {
    out[x] =
        static_cast<uint8_t>(jp_box_average(0U + upper[0] + upper[1] + lower[0] + lower[1], 4));
  }
}

// The sample at `position` in pixel `x`.
template <size_t kLayout, class Byte>
Byte& sample_of(const std::array<Byte*, 3>& rows, size_t x, size_t position) {
  constexpr LayoutTraits kTraits = kLayouts[kLayout];
  return rows[position % kTraits.planes][x * kTraits.element_samples + position / kTraits.planes];
}

template <size_t kLayout, bool kFromYcc>
void write_pixels(const Rows& in, size_t pixels, const OutputRows& out) {
  constexpr LayoutTraits kTraits = kLayouts[kLayout];
  for (size_t x = 0; x < pixels; ++x) {
    const int32_t y = in[0][x], cb = in[1][x], cr = in[2][x];
    const auto color = kFromYcc ? std::array{jp_red(y, cr), jp_green(y, cb, cr), jp_blue(y, cb)}
                                : std::array{y, cb, cr};
    std::array<int32_t, 4> samples = {255, 255, 255, 255};
    for (size_t i = 0; i < 3; ++i) samples[kTraits.position[i]] = color[i];
    for (size_t i = 0; i < kTraits.planes * kTraits.element_samples; ++i) {
      sample_of<kLayout>(out, x, i) = static_cast<uint8_t>(samples[i]);
    }
  }
}

template <size_t kLayout, bool kToYcc>
void read_pixels(const Rows& in, size_t pixels, const OutputRows& out) {
  const ColorMatrix matrix = color_matrix(JETPEG_COLOR_RGB, JETPEG_COLOR_YCBCR);
  for (size_t x = 0; x < pixels; ++x) {
    std::array<int32_t, 3> rgb{};
    for (size_t i = 0; i < 3; ++i)
      rgb[i] = sample_of<kLayout>(in, x, kLayouts[kLayout].position[i]);
    for (size_t i = 0; i < 3; ++i) {
      const auto [red, green, blue, bias] = matrix[i];
      out[i][x] = static_cast<uint8_t>(
          kToYcc ? jp_mix(red * rgb[0] + green * rgb[1] + blue * rgb[2], bias) : rgb[i]);
    }
  }
}

void interleave(const uint8_t* even, const uint8_t* odd, size_t pairs, uint8_t* out) {
  for (size_t x = 0; x < pairs; ++x) {
    out[2 * x] = even[x];
    out[2 * x + 1] = odd[x];
  }
}

void transpose(ConstRows in, size_t columns, size_t rows, MutableRows out) {
  for (size_t y = 0; y < rows; ++y) {
    for (size_t x = 0; x < columns; ++x) out.row(x)[y] = in.row(y)[x];
  }
}

void blend(ConstRows in, size_t bytes, const Taps& taps, size_t output, uint8_t* out) {
  for (size_t x = 0; x < bytes; ++x) {
    out[x] = resample<int32_t>(taps, output, in.data + x, in.pitch, 255);
  }
}

void fdct(ConstRows in, size_t blocks, const Divisors& divisors, int16_t* out) {
  unquantised_fdct(in, blocks, out);
  for (size_t i = 0; i < blocks * kBlockSize; ++i)
    out[i] =
        static_cast<int16_t>(jp_quantise(out[i], jp_reciprocal(divisors.table[i % kBlockSize])));
}

size_t tokenise(const McuRun& run, Predictors& predictors, TokenList out) {
  size_t count = 0;
  for (size_t i = 0; i < run.mcus * run.blocks_per_mcu; ++i) {
    const McuRun::Block& place = run.blocks[i % run.blocks_per_mcu];
    const int16_t* block = place.first + i / run.blocks_per_mcu * place.stride;
    const auto add = [&](uint32_t row, int32_t value) {
      const auto size =
          static_cast<uint32_t>(std::bit_width(static_cast<uint32_t>(std::abs(value))));
      out.symbols[count] = static_cast<uint16_t>((place.table * kRowsPerTable + row) * 16 + size);
      out.values[count++] = static_cast<uint16_t>(value < 0 ? value + (1 << size) - 1 : value);
    };
    add(kDcRow, block[0] - std::exchange(predictors[place.component], block[0]));
    uint32_t zeros = 0;
    for (size_t index = 1; index < kBlockSize; ++index) {
      if (block[index] != 0) add(kFirstRunRow + zeros, block[index]);
      zeros = block[index] != 0 ? 0 : zeros + 1;
    }
    if (zeros != 0) add(kEndRow, 0);
  }
  return count;
}

void flag_large(const int16_t* blocks, size_t count, uint32_t shift, uint64_t* flags) {
  for (size_t block = 0; block < count; ++block) {
    flags[block] = 0;
    for (size_t i = 0; i < kBlockSize; ++i)
      flags[block] |= uint64_t{std::abs(*blocks++) >> shift != 0} << i;
  }
}

void copy_past_cache(const uint8_t* from, size_t bytes, uint8_t* to) {
  std::memcpy(to, from, bytes);
}

constexpr auto unstuff = unstuff_bytewise;
constexpr auto stuff = stuff_bytewise;

template <class Sample>
uint32_t blur_sum(std::span<const uint16_t> weights, Sample sample_at) {
  uint32_t sum = 0;
  for (ptrdiff_t i = 0; i < std::ssize(weights); ++i)
    sum += (uint32_t{sample_at(-i)} + sample_at(i)) * weights[i];
  return sum;
}

void blur_down(const uint8_t* const* middle, size_t count, std::span<const uint16_t> weights,
               uint16_t* out) {
  for (size_t x = 0; x < count; ++x)
    out[x] = jp_blurred_down(blur_sum(weights, [=](ptrdiff_t i) { return middle[i][x]; }));
}

void blur_across(const uint16_t* in, size_t count, std::span<const uint16_t> weights,
                 uint8_t* out) {
  for (size_t x = 0; x < count; ++x)
    out[x] = jp_blurred_across(blur_sum(weights, [=](ptrdiff_t i) { return (in + x)[i]; }));
}

template <bool kIsCubic>
void interpolate(const WarpTaps& taps, WarpedRun& out) {
  for (size_t x = 0; x < kWarpRun; ++x) {
    const WarpWeights across = jp_warp_weights(taps.fractions_x[x], kIsCubic);
    const WarpWeights down = jp_warp_weights(taps.fractions_y[x], kIsCubic);
    for (size_t channel = 0; channel < 3; ++channel) {
      int32_t sum = 0;
      for (size_t row = 0; row < 4; ++row)
        sum += jp_weigh_row(taps.samples[channel][row][x], across) * down.of[row];
      out.samples[channel][x] = static_cast<uint8_t>(jp_warped(sum));
    }
  }
}

template <size_t kOrder>
bool move_blocks(const BlockMove& move, const BlockSigns& signs) {
  bool is_usual = true;
  for (ptrdiff_t block = 0; std::cmp_less(block, move.count); ++block) {
    for (size_t i = 0; i < kBlockSize; ++i) {
      const int16_t value = (move.in + block * move.in_step)[kBlockSources[kOrder][i]];
      const auto moved = static_cast<int16_t>(signs[i] != 0 ? -value : value);
      (move.out + block * move.out_step)[i] = moved;
      if (moved > kLargestUsualValue || moved < -kLargestUsualValue - (i == 0 ? 1 : 0))
        is_usual = false;
    }
  }
  return is_usual;
}

#include "cpu/kernels/table-inl.h"

constexpr Kernels kReference =
    make_kernels("scalar", false, downsample_plainly<2, 1>, downsample_plainly<2, 2>, kAllLayouts);

}  // namespace

// SIMD adds half of the divisor, and takes the high words of the products with 2^(16 + shift) /
// divisor, rounded up, and 2^(16 - shift). That equals jp_quantise for all that a DCT gives.
void unquantised_fdct(ConstRows in, size_t blocks, int16_t* out) {
  for (size_t block = 0; block < blocks; ++block, out += kBlockSize) {
    int32_t rows[kBlockSide][kBlockSide];
    for (size_t y = 0; y < kBlockSide; ++y) {
      for (size_t x = 0; x < kBlockSide; ++x) rows[y][x] = in.row(y)[block * kBlockSide + x] - 128;
      jp_fdct_line(rows[y], kForwardRowShift);
    }
    for (size_t x = 0; x < kBlockSide; ++x) {
      int32_t column[kBlockSide];
      for (size_t y = 0; y < kBlockSide; ++y) column[y] = rows[y][x];
      jp_fdct_line(column, kForwardColumnShift);
      for (size_t y = 0; y < kBlockSide; ++y)
        out[kZigzagIndex[y * kBlockSide + x]] = static_cast<int16_t>(column[y]);
    }
  }
}

Divisors::Divisors(const QuantTable& zigzag_table) : table(zigzag_table) {
  for (size_t i = 0; i < kBlockSize; ++i) {
    // From 4095 on, every quotient is 0.
    const uint32_t divisor = 8U * std::min<uint32_t>(table[kZigzagIndex[i]], 4095);
    const auto shift = static_cast<uint32_t>(std::bit_width((divisor - 1) / 2));
    halves[i] = static_cast<uint16_t>(divisor / 2);
    reciprocals[i] = static_cast<uint16_t>(((0x10000U << shift) + divisor - 1) / divisor);
    scales[i] = static_cast<uint16_t>(0x10000U >> shift);
  }
}

const Kernels& reference_kernels() { return kReference; }

}  // namespace jetpeg
