#pragma once

#include <deque>

#include "batch/batch.h"
#include "cpu/encode/image_encoder.h"
#include "cpu/pixel_pipeline.h"
#include "entropy/scan_decoder.h"

namespace jetpeg {

// One thread's means to work on image after image.
class Worker final : private McuSink {
 public:
  Worker(const Kernels& kernels, TapCache* taps)
      : kernels_(kernels),
        taps_(*taps),
        scans_(kernels.entropy, kernels.has_bit_extensions),
        resizer_(kernels),
        encoder_(kernels) {}

  // Sets the result of each of the group's images.
  void run(Batch::Group group, Batch& batch, const Crew& crew) noexcept;

  [[nodiscard]] size_t scratch_bytes() const;

 private:
  // Something that is made from the group's file.
  struct Output {
    const Batch::Image* image;
    Plan plan;
    std::optional<EncodePlan> file;
  };
  struct Lane {
    explicit Lane(const Kernels& kernels) : pipeline(kernels) {}
    PixelPipeline pipeline;
    Scratch picture;  // on its way to a new file
  };

  jetpeg_result run_without_file(const Batch::Image& image, const Crew& crew);
  jetpeg_result decode_buffer(const jetpeg_buffer_item& item);
  Output& add_output(const Parser& parser, const Batch::Image* image,
                     const jetpeg_request& request);
  void plan_output(const Parser& parser, const Batch::Image& image);
  ScanReport decode(Parser& parser);
  void take(const int16_t* blocks, uint32_t first, uint32_t count) override;
  jetpeg_result finish(const Output& output, const ScanReport& report, const Crew& crew) noexcept;
  jetpeg_result encode(const EncodePlan& plan, const PixelSource& source,
                       const jetpeg_file_buffer& file, jetpeg_result result, const Crew& crew);

  const Kernels& kernels_;
  TapCache& taps_;
  ScanDecoder scans_;
  std::vector<Output> outputs_;
  std::deque<Lane> lanes_;  // at least one for each output
  Resizer resizer_;         // for the caller's pixels
  ImageEncoder encoder_;
};

}  // namespace jetpeg
