#include "cpu/image_decoder.h"

#include "batch/blanks.h"
#include "batch/results.h"

namespace jetpeg {
namespace {

void check_on_host(const Batch::Image& image) {
  if (image.memory != JETPEG_MEMORY_HOST ||
      (image.pixels != nullptr && image.pixels->source_memory != JETPEG_MEMORY_HOST)) {
    fail(JETPEG_ERROR_INVALID_ARGUMENT, "the CPU works only in host memory");
  }
}

void end_image(const Batch::Image& image, Batch& batch, const jetpeg_result& result) noexcept {
  if (result.status != JETPEG_OK && image.memory == JETPEG_MEMORY_HOST) {
    fill_with_zeros(planes_to_blank(image));
  }
  batch.set_result(image.index, result);
}

}  // namespace

void ImageDecoder::run(Batch::Group group, Batch& batch, TapCache& taps) noexcept {
  std::optional<Parser> parser;
  outputs_.clear();
  for (const Batch::Image& image : group) {
    try {
      check_on_host(image);
      if (image.pixels != nullptr) {
        resizer_.resize(make_pixel_plan(*image.pixels, image.request, taps));
        batch.set_result(image.index, {});
        continue;
      }
      if (!parser) parser.emplace(image.checked_file());
      outputs_.push_back({&image, make_plan(*parser, image.request, image.planes, taps)});
    } catch (...) {
      end_image(image, batch, failed_result(current_failure()));
    }
  }
  if (!parser || outputs_.empty()) return;
  try {
    const ScanReport report = decode(*parser);
    for (const auto& [image, plan] : outputs_) {
      end_image(*image, batch, decoded_result(report, plan.strict));
    }
  } catch (...) {
    for (const Output& output : outputs_) {
      end_image(*output.image, batch, failed_result(current_failure()));
    }
  }
  outputs_.clear();
}

ScanReport ImageDecoder::decode(Parser& parser) {
  while (pipelines_.size() < outputs_.size()) pipelines_.emplace_back(kernels_);
  uint32_t rows_to_read = 0;
  for (size_t i = 0; i < outputs_.size(); ++i) {
    pipelines_[i].start(parser, outputs_[i].plan);
    rows_to_read = std::max(rows_to_read, outputs_[i].plan.rows_to_read);
  }
  if (parser.has_one_scan()) return scans_.decode_only_scan(parser, rows_to_read, *this);
  const ScanReport report =
      scans_.decode_all_scans(parser, rows_to_read, outputs_.front().plan.max_scans);
  for (size_t i = 0; i < outputs_.size(); ++i) pipelines_[i].take_all(scans_.planes());
  return report;
}

void ImageDecoder::take(const int16_t* blocks, uint32_t first, uint32_t count) {
  for (size_t i = 0; i < outputs_.size(); ++i) pipelines_[i].take(blocks, first, count);
}

size_t ImageDecoder::scratch_bytes() const {
  size_t bytes = scans_.scratch_bytes() + resizer_.scratch_bytes();
  for (const PixelPipeline& pipeline : pipelines_) bytes += pipeline.scratch_bytes();
  return bytes;
}

}  // namespace jetpeg
