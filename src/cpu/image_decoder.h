#pragma once

#include <deque>

#include "batch/batch.h"
#include "cpu/pixel_pipeline.h"
#include "entropy/scan_decoder.h"

namespace jetpeg {

// One thread's means to work on image after image.
class ImageDecoder final : private McuSink {
 public:
  explicit ImageDecoder(const Kernels& kernels)
      : kernels_(kernels), scans_(kernels.entropy, kernels.has_bit_extensions), resizer_(kernels) {}

  // Sets the result of each of the group's images.
  void run(Batch::Group group, Batch& batch, TapCache& taps) noexcept;

  [[nodiscard]] size_t scratch_bytes() const;

 private:
  struct Output {
    const Batch::Image* image;
    Plan plan;
  };

  ScanReport decode(Parser& parser);
  void take(const int16_t* blocks, uint32_t first, uint32_t count) override;

  const Kernels& kernels_;
  ScanDecoder scans_;
  std::vector<Output> outputs_;
  std::deque<PixelPipeline> pipelines_;  // at least one for each output
  Resizer resizer_;                      // for the caller's pixels
};

}  // namespace jetpeg
