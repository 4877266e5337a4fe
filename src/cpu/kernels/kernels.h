// The CPU's inner loops, as one table per SIMD level. Every level gives the reference's bytes for
// every input.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

#include "base/scratch.h"
#include "entropy/encode/file_sink.h"
#include "entropy/encode/tokens.h"
#include "entropy/sequential/lane_loop.h"
#include "math/augment.h"
#include "math/profile.h"
#include "math/resample.h"
#include "math/zigzag.h"
#include "plan/layouts.h"
#include "plan/resize/taps.h"

namespace jetpeg {

// Kernels may read this many bytes past the end of a row of samples, and one before its start.
// Those that write to scratch rows may write as many past the end; the others write exactly.
inline constexpr size_t kRowSlack = 64;

// An odd number of cache lines spreads a column over the cache's sets.
constexpr size_t spread_pitch(size_t bytes) {
  return round_up(bytes, Scratch::kAlignment) | Scratch::kAlignment;
}

// The caller's pixels seldom lie in a cache, and the processor's own prefetching stops at each
// page.
template <size_t kBytes>
[[gnu::always_inline]] inline void prefetch_ahead(const uint8_t* pixels) {
  constexpr size_t kDistance = 3072;
  for (size_t i = 0; i < kBytes; i += 64) __builtin_prefetch(pixels + kDistance + i);
}

// A row of blocks, which lie in memory in groups: one group for each MCU.
struct BlockRow {
  const int16_t* first;  // zigzag order, 64-byte aligned
  size_t count;
  size_t group_size;    // in blocks
  size_t group_stride;  // in coefficients
};

// Visits a BlockRow's blocks in order, without a branch.
class BlockWalk {
 public:
  explicit BlockWalk(const BlockRow& row)
      : first_(row.first),
        group_size_(row.group_size),
        gap_(row.group_stride - (row.group_size - 1) * kBlockSize),
        left_in_group_(row.group_size) {}

  [[gnu::always_inline]] const int16_t* next() {
    const int16_t* block = first_ + offset_;
    const bool ends_group = --left_in_group_ == 0;
    offset_ += ends_group ? gap_ : kBlockSize;
    left_in_group_ = ends_group ? group_size_ : left_in_group_;
    return block;
  }

 private:
  const int16_t* first_;
  size_t group_size_, gap_, left_in_group_, offset_ = 0;
};

using Rows = std::array<const uint8_t*, 3>;
using OutputRows = std::array<uint8_t*, 3>;
using WideRows = std::array<uint16_t*, kMaxComponents>;

template <class Byte>
struct PitchedRows {
  Byte* data;
  size_t pitch;

  [[nodiscard]] Byte* row(size_t y) const { return data + y * pitch; }
};
using ConstRows = PitchedRows<const uint8_t>;
using MutableRows = PitchedRows<uint8_t>;

// One output of a resizing pass, from the samples that it weighs, which lie `stride` apart.
template <class Sum, class Sample>
Sample resample(const Taps& taps, size_t output, const Sample* in, size_t stride, int32_t highest) {
  Sum sum = kResampleBias;
  for (size_t tap = 0; tap < taps.width; ++tap) {
    sum += Sum{taps.weights[tap * taps.count() + output]} * in[tap * stride];
  }
  return static_cast<Sample>(jp_resampled_up_to(sum, highest));
}

// A quantisation table as the reference takes it, and as the factors of 16-bit SIMD, row by row.
struct Divisors {
  Divisors() = default;
  explicit Divisors(const QuantTable& zigzag_table);

  QuantTable table;
  alignas(16) std::array<uint16_t, kBlockSize> halves, reciprocals, scales;
};

// These convert between the caller's rows in one layout and a row for each channel, and are null
// for a layout that is not RGB. `from_channels` also exists for interleaved YUV.
struct LayoutKernels {
  using Convert = void (*)(const Rows& in, size_t pixels, const OutputRows& out);
  Convert from_ycc, from_channels;
  Convert to_ycc, to_channels;  // they read exactly
};
inline constexpr auto kAllLayouts = std::make_index_sequence<kLayoutCount>();

// What a run of a warp's pixels weighs: four rows of four samples for each channel, and
// jp_tap_fraction.
inline constexpr size_t kWarpRun = 32;
struct WarpTaps {
  uint32_t samples[3][4][kWarpRun];
  int32_t fractions_x[kWarpRun], fractions_y[kWarpRun];
};
struct WarpedRun {
  uint8_t samples[3][kWarpRun];
};

struct AugmentKernels {
  using ChangeColors = void (*)(const OutputRows& rows, size_t count, int32_t amount);  // in place
  ChangeColors saturate, shift_hue;
  uint32_t (*sum_gray)(const Rows& rows, size_t count);
  // `in` starts above and to the left of the first sample.
  void (*sharpen)(ConstRows in, size_t count, int32_t factor, uint8_t* out);
  // Both read as far as the weights go on each side of `middle` or `in`. `count` is a multiple
  // of 32.
  void (*blur_down)(const uint8_t* const* middle, size_t count, std::span<const uint16_t> weights,
                    uint16_t* out);
  void (*blur_across)(const uint16_t* in, size_t count, std::span<const uint16_t> weights,
                      uint8_t* out);
  std::array<void (*)(const WarpTaps& taps, WarpedRun& out), 2> interpolate;  // bilinear, bicubic
};

// How a block's coefficients are rearranged. All but "rows" are in zigzag order.
enum Rearrangement : uint8_t { kSameOrder, kTransposed, kToRows, kFromRows, kRearrangements };

// For each Rearrangement and each coefficient of the result, where it comes from.
inline constexpr auto kBlockSources = [] {
  std::array<std::array<uint8_t, kBlockSize>, kRearrangements> sources{};
  for (uint8_t i = 0; i < kBlockSize; ++i) {
    sources[kSameOrder][i] = i;
    sources[kTransposed][kZigzagIndex[i]] = kZigzagIndex[i % 8 * 8 + i / 8];
    sources[kToRows][i] = kZigzagIndex[i];
    sources[kFromRows][kZigzagIndex[i]] = i;
  }
  return sources;
}();

// Blocks to copy, which need no alignment. The steps are in coefficients.
struct BlockMove {
  const int16_t* in;
  ptrdiff_t in_step;
  int16_t* out;
  ptrdiff_t out_step;
  size_t count;
};
// For each coefficient of the result: -1 to negate it, else 0.
using BlockSigns = std::array<int16_t, kBlockSize>;
inline constexpr BlockSigns kKeepSigns{};
// What 8-bit samples can give: AC values within this, and DC values from one less.
inline constexpr int32_t kLargestUsualValue = 1023;

struct Kernels {
  const char* level;
  bool has_bit_extensions;  // AVX2 and BMI2 are allowed
  EntropyKernels entropy;

  // It writes exactly, since another thread may have the next block.
  using Idct = void (*)(const BlockRow& blocks, const uint16_t* quant, uint8_t* out, size_t pitch);
  std::array<Idct, 4> idct;  // to 1, 2, 4 and 8 samples each way
  // One block of a 12-bit file, to `side` samples each way.
  void (*deep_idct)(const int16_t* block, const uint16_t* quant, uint32_t side, uint16_t* out,
                    size_t pitch);

  // To scratch rows. `count` is in samples read, and their edges are already repeated.
  void (*enlarge_across)(const uint8_t* in, size_t count, uint8_t* out);
  void (*enlarge_down)(const uint8_t* near, const uint8_t* far, size_t count, int odd,
                       uint8_t* out);
  void (*enlarge_both)(const uint8_t* near, const uint8_t* far, size_t count, uint8_t* out);
  // Averages boxes of 2 x 2. With one row given twice that is the average of 2 x 1.
  void (*halve)(const uint8_t* upper, const uint8_t* lower, size_t boxes, uint8_t* out);

  std::array<LayoutKernels, kLayoutCount> layouts;
  void (*wide_rgb_from_ycc)(const WideRows& rows, size_t pixels, uint32_t bits);  // in place
  void (*interleave)(const uint8_t* even, const uint8_t* odd, size_t pairs, uint8_t* out);

  // It works on scratch rows, and may round the columns up to 16 and the rows to 32.
  void (*transpose)(ConstRows in, size_t columns, size_t rows, MutableRows out);
  // `resample` for each column; it may read one more row. `bytes` is a multiple of 32.
  void (*blend)(ConstRows in, size_t bytes, const Taps& taps, size_t output, uint8_t* out);
  // Gives the float32 values of Conversion::tables faster than look-ups do. `out` need not be
  // aligned.
  void (*to_floats)(const uint8_t* in, size_t count, double scale, double offset, uint8_t* out);
  AugmentKernels augment;
  // `out` may be `in`.
  void (*convert_by_matrix)(const Rows& in, size_t count, const MatrixTables& tables,
                            const OutputRows& out);

  // These two read exactly, from the caller's rows. `weights` are a row of a ColorMatrix.
  void (*mix)(const Rows& in, size_t count, const std::array<int32_t, 4>& weights, uint8_t* out);
  void (*pick)(const uint8_t* in, size_t stride, size_t count, uint8_t* out);
  // `count` is in samples written.
  using Downsample = void (*)(const uint8_t* upper, const uint8_t* lower, size_t count,
                              uint8_t* out);
  std::array<Downsample, 4> downsample;  // by 4 x 1, 2 x 1, 1 x 2 and 2 x 2
  // To neighbouring blocks in zigzag order.
  void (*fdct)(ConstRows in, size_t blocks, const Divisors& divisors, int16_t* out);
  void (*quantise)(const int16_t* in, size_t blocks, const QuantTable& table, int16_t* out);
  TokenKernels tokens;
  FileSink::Stuff stuff;
  // Each returns whether all values that it wrote are usual ones.
  using MoveBlocks = bool (*)(const BlockMove& move, const BlockSigns& signs);
  std::array<MoveBlocks, kRearrangements> move_blocks;

  // To memory that is aligned to 64 bytes and that only a device will read.
  void (*copy_past_cache)(const uint8_t* from, size_t bytes, uint8_t* to);
};

// What Kernels::fdct has before it quantises, and Kernels::quantise takes.
void unquantised_fdct(ConstRows in, size_t blocks, int16_t* out);

const Kernels& reference_kernels();

// The levels that this build and this processor share, best first and ending with the reference.
std::span<const Kernels* const> available_kernels();

// The best level that is not above the one named, or the best of all for an empty name.
const Kernels& choose_kernels(std::string_view highest_level);
// The same, where null takes the name from the JETPEG_SIMD variable.
const Kernels& kernels_for(const char* level);

}  // namespace jetpeg
