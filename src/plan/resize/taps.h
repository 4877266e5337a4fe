// The weights that resize one axis, as from Pillow's precompute_coeffs and normalize_coeffs_8bpc.
#pragma once

#include <cstdint>
#include <vector>

#include "base/bounded_cache.h"

namespace jetpeg {

struct TapSpec {
  uint32_t filter;  // JETPEG_FILTER_*
  uint32_t source_size, resized_size;
  uint32_t first, count;  // the outputs that are wanted
  bool is_mirrored;       // the source is stored backwards, so the outputs come backwards too

  auto operator<=>(const TapSpec&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
};

// Two neighbouring weights, each cut in two to suit 16-bit multipliers.
struct WeightPair {
  static constexpr int kLowBits = 11;
  int16_t high[2], low[2];
};

// Four neighbouring weights, each cut into three signed bytes, the lowest first.
struct WeightQuartet {
  int8_t bytes[3][4];
};

// Every output weighs `width` neighbouring samples. Those that need fewer have zero weights.
struct Taps {
  explicit Taps(const TapSpec& spec, bool is_for_gpu = false);

  [[nodiscard]] uint32_t count() const { return static_cast<uint32_t>(starts.size()); }
  [[nodiscard]] uint32_t pairs_each() const { return (width + 1) / 2; }
  [[nodiscard]] uint32_t quartets_each() const { return (width + 3) / 4; }
  [[nodiscard]] size_t bytes() const;

  uint32_t source_first = 0, source_count = 0;  // the samples that any output needs
  uint32_t width = 0;
  std::vector<uint32_t> starts;   // of each output's samples, from `source_first`; never falling
  std::vector<int32_t> weights;   // [tap * count() + output]
  std::vector<WeightPair> pairs;  // the same as [output * pairs_each() + tap / 2], for SIMD
  std::vector<WeightQuartet> quartets;  // and likewise by fours
  // Only for a GPU: quartets that start at multiples of four samples, as in math/resample.h.
  std::vector<uint32_t> aligned;
  uint32_t aligned_quartets = 0;  // of each output
};

// Upper bounds on what Taps would hold, without making them.
struct TapBounds {
  uint32_t width, source_count;
  uint64_t bytes;
};
TapBounds bound_taps(const TapSpec& spec);

// It pays even for random crops, which come in only a few hundred sizes.
class TapCache : public BoundedCache<TapSpec, Taps> {
 public:
  enum Use : uint8_t { kForCpu, kForGpu };
  explicit TapCache(Use use = kForCpu) : use_(use) {}

  std::shared_ptr<const Taps> get(const TapSpec& spec);

 private:
  Use use_;
};

}  // namespace jetpeg
