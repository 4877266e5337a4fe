#include "plan/resize/taps.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>

#include "base/assert.h"
#include "base/cancellation.h"
#include "base/scratch.h"
#include "jetpeg/jetpeg.h"
#include "math/resample.h"

namespace jetpeg {
namespace {

// The order of operations decides how these round, so it must stay. Bicubic is Keys's, a = -0.5.
double sinc(double x) {
  return x == 0 ? 1 : std::sin(x * std::numbers::pi) / (x * std::numbers::pi);
}
double lanczos(double x) { return x >= -3 && x < 3 ? sinc(x) * sinc(x / 3) : 0; }
double bicubic(double signed_x) {
  const double x = std::abs(signed_x);
  if (x < 1) return (1.5 * x - 2.5) * x * x + 1;
  return x < 2 ? (((x - 5) * x + 8) * x - 4) * -0.5 : 0;
}
double triangle(double x) { return std::max(1 - std::abs(x), 0.0); }
double box(double x) { return x > -0.5 && x <= 0.5 ? 1 : 0; }

struct Filter {
  double (*weigh)(double);
  double reach;
};
constexpr Filter kFilters[] = {{lanczos, 3}, {bicubic, 2}, {triangle, 1}, {box, 0.5}};

// One output's weights, in a list that all share.
struct Run {
  uint32_t start, length;
  size_t first_weight;
};

struct Runs {
  std::vector<Run> runs;
  std::vector<int32_t> weights;
};

// Pillow's ImagingScaleAffine adds up the positions, and its rounding errors decide some pixels.
Runs pick_nearest(const TapSpec& spec, double scale) {
  Runs result = {{}, {1 << kWeightBits}};
  double position = scale * 0.5;
  for (uint32_t output = 0; output < spec.first + spec.count; ++output) {
    const uint32_t sample = std::min(static_cast<uint32_t>(position), spec.source_size - 1);
    if (output >= spec.first) result.runs.push_back({sample, 1, 0});
    position += scale;
  }
  return result;
}

Runs weigh_samples(const TapSpec& spec, double scale) {
  const Filter& filter = kFilters[spec.filter];
  const double stretch = std::max(scale, 1.0);
  const double reach = filter.reach * stretch;
  const double shrink = 1 / stretch;
  Runs result;
  std::vector<double> raw;
  for (uint32_t output = spec.first; output < spec.first + spec.count; ++output) {
    stop_if_cancelled();
    const double centre = (output + 0.5) * scale;
    const auto start = static_cast<uint32_t>(std::max(centre - reach + 0.5, 0.0));
    const uint32_t end =
        std::min(static_cast<uint32_t>(std::floor(centre + reach + 0.5)), spec.source_size);
    raw.clear();
    for (uint32_t x = start; x < end; ++x) raw.push_back(filter.weigh((x - centre + 0.5) * shrink));
    const double sum = std::accumulate(raw.begin(), raw.end(), 0.0);
    result.runs.push_back({start, end - start, result.weights.size()});
    for (const double weight : raw) {
      const double scaled = (sum != 0 ? weight / sum : weight) * (1 << kWeightBits);
      result.weights.push_back(static_cast<int32_t>(scaled + std::copysign(0.5, scaled)));
    }
  }
  return result;
}

void mirror(Runs& list, uint32_t source_size) {
  std::ranges::reverse(list.runs);
  for (Run& run : list.runs) {
    run.start = source_size - run.start - run.length;
    int32_t* weights = list.weights.data() + run.first_weight;
    std::reverse(weights, weights + run.length);
  }
}

void align_quartets(Taps& taps) {
  uint32_t& count = taps.aligned_quartets;
  for (const uint32_t start : taps.starts)
    count = std::max(count, (start % 4 + taps.width + 3) / 4);
  taps.aligned.resize(round_up(taps.count(), kWeightRun) * count * kWeightParts);
  for (uint32_t output = 0; output < taps.count(); ++output) {
    const WeightQuartet* own = &taps.quartets[size_t{output} * taps.quartets_each()];
    for (size_t part = 0; part < kWeightParts; ++part) {
      uint32_t* words = &taps.aligned[jp_first_weight(output, count) + part * kWeightRun];
      uint64_t held = 0;
      for (size_t i = 0; i < count; ++i, held >>= 32) {
        const uint64_t bytes =
            i < taps.quartets_each() ? std::bit_cast<uint32_t>(own[i].bytes[part]) : 0;
        held |= bytes << taps.starts[output] % 4 * 8;
        words[i * kWeightParts * kWeightRun] = static_cast<uint32_t>(held);
      }
    }
  }
}

}  // namespace

Taps::Taps(const TapSpec& spec, bool is_for_gpu) {
  const double scale = static_cast<double>(spec.source_size) / spec.resized_size;
  Runs list =
      spec.filter == JETPEG_FILTER_NEAREST ? pick_nearest(spec, scale) : weigh_samples(spec, scale);
  if (spec.is_mirrored) mirror(list, spec.source_size);
  source_first = list.runs.front().start;
  source_count = list.runs.back().start + list.runs.back().length - source_first;
  width = std::ranges::max(list.runs, {}, &Run::length).length;

  starts.resize(spec.count);
  weights.resize(size_t{width} * spec.count);
  pairs.resize(size_t{pairs_each()} * spec.count);
  quartets.resize(size_t{quartets_each()} * spec.count);
  for (size_t output = 0; output < spec.count; ++output) {
    const Run& run = list.runs[output];
    starts[output] = std::min(run.start - source_first, source_count - width);
    JP_ASSERT(run.start >= source_first &&
              run.start + run.length <= source_first + starts[output] + width);
    for (size_t i = 0; i < run.length; ++i) {
      const size_t tap = run.start - source_first - starts[output] + i;
      const int32_t weight = list.weights[run.first_weight + i];
      weights[tap * spec.count + output] = weight;
      WeightPair& pair = pairs[output * pairs_each() + tap / 2];
      pair.high[tap % 2] = static_cast<int16_t>(weight >> WeightPair::kLowBits);
      pair.low[tap % 2] = static_cast<int16_t>(weight & ((1 << WeightPair::kLowBits) - 1));
      int32_t rest = weight;
      for (auto& bytes : quartets[output * quartets_each() + tap / 4].bytes) {
        bytes[tap % 4] = static_cast<int8_t>(rest);
        rest = (rest + 128) >> 8;
      }
    }
  }
  if (is_for_gpu) align_quartets(*this);
}

TapBounds bound_taps(const TapSpec& spec) {
  // Each output's start and run, and each weight in its five forms.
  constexpr uint64_t kBytesPerOutput = 48, kBytesPerWeight = 20;
  const double scale = static_cast<double>(spec.source_size) / spec.resized_size;
  const double reach =
      spec.filter == JETPEG_FILTER_NEAREST ? 0 : kFilters[spec.filter].reach * std::max(scale, 1.0);
  const auto samples = [&](double length) {
    return static_cast<uint32_t>(std::min<double>(std::ceil(length) + 1, spec.source_size));
  };
  const uint32_t width = samples(2 * reach);
  return {width, samples(spec.count * scale + 2 * reach),
          spec.count * (kBytesPerOutput + kBytesPerWeight * width)};
}

size_t Taps::bytes() const {
  return sizeof *this + (starts.size() + weights.size() + aligned.size()) * sizeof(int32_t) +
         pairs.size() * sizeof(WeightPair) + quartets.size() * sizeof(WeightQuartet);
}

std::shared_ptr<const Taps> TapCache::get(const TapSpec& spec) {
  return find_or_make(spec, [&] {
    const auto taps = std::make_shared<const Taps>(spec, use_ == kForGpu);
    return Made{taps, taps->bytes()};
  });
}

}  // namespace jetpeg
