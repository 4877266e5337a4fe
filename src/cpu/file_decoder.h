#pragma once

#include <deque>

#include "cpu/parallel/progressive_bands.h"
#include "cpu/pixel_pipeline.h"
#include "entropy/scan_decoder.h"

namespace jetpeg {

// One file to any number of outputs in host memory, which share its entropy decoding.
class FileDecoder final : private McuSink {
 public:
  explicit FileDecoder(const Kernels& kernels)
      : kernels_(kernels), scans_(kernels.entropy, kernels.has_bit_extensions) {}

  // There is at least one plan, and all have their planes. `budget` is for a progressive image.
  ScanReport decode(Parser& parser, std::span<const Plan* const> plans,
                    const ThreadBudget* budget = nullptr);

  ScanDecoder& scans() { return scans_; }

 private:
  void take(const int16_t* blocks, uint32_t first, uint32_t count) override;

  const Kernels& kernels_;
  ScanDecoder scans_;
  size_t plan_count_ = 0;
  std::deque<PixelPipeline> pipelines_;  // at least one for each plan
};

}  // namespace jetpeg
