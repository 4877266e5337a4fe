// The table of kernels, and the loops that the compiler vectorises well by itself. Each level and
// the reference include it after their own kernels.

#include "cpu/kernels/augment-inl.h"
#include "cpu/kernels/profile-inl.h"

inline void mix(const Rows& in, size_t count, const std::array<int32_t, 4>& weights,
                uint8_t* __restrict out) {
  const auto [first, second, third] = in;
  const auto [a, b, c, bias] = weights;
  for (size_t x = 0; x < count; ++x) {
    out[x] = static_cast<uint8_t>(jp_mix(a * first[x] + b * second[x] + c * third[x], bias));
  }
}

inline void to_floats(const uint8_t* __restrict in, size_t count, double scale, double offset,
                      uint8_t* __restrict out) {
  for (size_t x = 0; x < count; ++x) {
    const auto sample = static_cast<float>(in[x] * scale + offset);
    std::memcpy(out + x * sizeof sample, &sample, sizeof sample);
  }
}

template <class Int>
void convert_wide(WideRows rows, size_t pixels, int32_t middle) {
  for (size_t x = 0; x < pixels; ++x) {
    const Int luma = jp_scaled_luma<Int>(rows[0][x]);
    const Int u = rows[1][x] - middle;
    const Int v = rows[2][x] - middle;
    for (int i = 0; i < 3; ++i) {
      const auto sample = static_cast<int32_t>(jp_rgb_channel(i, luma, u, v) >> 16);
      rows[i][x] = static_cast<uint16_t>(jp_clamp(sample, 0, 2 * middle - 1));
    }
  }
}

inline void wide_rgb_from_ycc(const WideRows& rows, size_t pixels, uint32_t bits) {
  (bits <= 14 ? convert_wide<int32_t> : convert_wide<int64_t>)(rows, pixels, 1 << (bits - 1));
}

template <size_t kStride>
void pick_every(const uint8_t* __restrict in, size_t count, uint8_t* __restrict out) {
  for (size_t x = 0; x < count; ++x) out[x] = in[x * kStride];
}

inline void pick(const uint8_t* in, size_t stride, size_t count, uint8_t* out) {
  constexpr std::array kByStride = {pick_every<1>, pick_every<2>, pick_every<3>, pick_every<4>};
  kByStride[stride - 1](in, count, out);
}

template <uint32_t kStepX, uint32_t kStepY>
void downsample_plainly(const uint8_t* __restrict upper, const uint8_t* __restrict lower,
                        size_t count, uint8_t* __restrict out) {
  for (size_t x = 0; x < count; ++x) {
    uint32_t sum = 0;
    for (size_t i = x * kStepX; i < (x + 1) * kStepX; ++i)
      sum += upper[i] + (kStepY == 2 ? lower[i] : 0);
    out[x] = static_cast<uint8_t>(jp_downsample(sum, kStepX, kStepY, static_cast<uint32_t>(x)));
  }
}

inline void quantise(const int16_t* __restrict in, size_t blocks, const QuantTable& table,
                     int16_t* __restrict out) {
  std::array<int32_t, kBlockSize> reciprocals{};
  for (size_t i = 0; i < kBlockSize; ++i) reciprocals[i] = jp_reciprocal(table[i]);
  for (size_t block = 0; block < blocks; ++block, in += kBlockSize, out += kBlockSize) {
    for (size_t i = 0; i < kBlockSize; ++i)
      out[i] = static_cast<int16_t>(jp_quantise(in[i], reciprocals[i]));
  }
}

inline size_t pack_tokens(TokenList tokens, size_t count, const TokenCodes& codes,
                          BitPacker& state) {
  return pack_tokens_inline(tokens, count, codes, state);
}

template <size_t kLayout>
constexpr LayoutKernels layout_kernels() {
  if constexpr (kLayouts[kLayout].is_rgb()) {
    return {write_pixels<kLayout, true>, write_pixels<kLayout, false>, read_pixels<kLayout, true>,
            read_pixels<kLayout, false>};
  } else if constexpr (kLayouts[kLayout].is_yuv() &&
                       kLayouts[kLayout].packing == Packing::kInterleaved) {
    return {nullptr, write_pixels<kLayout, false>, nullptr, nullptr};
  }
  return {};
}

template <size_t... kLayout>
constexpr Kernels make_kernels(const char* level, bool has_bit_extensions,
                               Kernels::Downsample by_2x1, Kernels::Downsample by_2x2,
                               std::index_sequence<kLayout...> /*layouts*/) {
  return {level,
          has_bit_extensions,
          {decode_huffman_lanes, unstuff},
          {idct<1>, idct<2>, idct<4>, idct<8>},
          deep_idct,
          enlarge_across,
          enlarge_down,
          enlarge_both,
          halve,
          {layout_kernels<kLayout>()...},
          wide_rgb_from_ycc,
          interleave,
          transpose,
          blend,
          to_floats,
          kAugmentKernels,
          convert_by_matrix<>,
          mix,
          pick,
          {downsample_plainly<4, 1>, by_2x1, downsample_plainly<1, 2>, by_2x2},
          fdct,
          quantise,
          {tokenise, pack_tokens, flag_large},
          stuff,
          {move_blocks<kSameOrder>, move_blocks<kTransposed>, move_blocks<kToRows>,
           move_blocks<kFromRows>},
          copy_past_cache};
}
