// Decodes all scans of a progressive image side by side, a band of rows at a time. The band's
// coefficients then stay in the cache from its first scan to its pixels, and threads can share the
// image as a Wavefront.
#pragma once

#include <functional>

#include "entropy/scan_decoder.h"
#include "threads/thread_budget.h"

namespace jetpeg {

class ProgressiveBands {
 public:
  // Smaller bands spend more on changing scans; larger ones leave the cache.
  static constexpr uint32_t kBandBlocks = 2048;
  // Gets MCU rows of the plan whose coefficients are complete, in order and one call at a time.
  using TakeRows = std::function<void(const CoefficientPlanes&, uint32_t first, uint32_t end)>;

  explicit ProgressiveBands(uint32_t band_blocks = kBandBlocks) : band_blocks_(band_blocks) {}

  // As ScanDecoder::decode_into_planes. It gives nothing, and leaves the parser where it is, unless
  // the image is large and the end of each scan is certain before it is decoded.
  std::optional<ScanReport> decode(ScanDecoder& scans, Parser& parser, uint32_t mcu_rows,
                                   const ScanLimits& limits, const ThreadBudget& budget,
                                   const TakeRows& take) const;

 private:
  uint32_t band_blocks_;
};

}  // namespace jetpeg
