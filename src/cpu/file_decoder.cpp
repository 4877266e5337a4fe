#include "cpu/file_decoder.h"

#include "base/cancellation.h"

namespace jetpeg {

ScanReport FileDecoder::decode(Parser& parser, std::span<const Plan* const> plans,
                               const ThreadBudget* budget) {
  const StageScope scope(JETPEG_STAGE_ENTROPY);
  plan_count_ = plans.size();
  Region to_read = plans.front()->to_read;
  bool takes_rows = true;
  for (size_t i = 0; i < plans.size(); ++i) {
    if (pipelines_.size() == i) pipelines_.emplace_back(kernels_);
    pipelines_[i].start(parser, *plans[i]);
    to_read = to_read.joined_with(plans[i]->to_read);
    if (is_held_wide(plans[i]->output.route)) takes_rows = false;
  }
  const ScanLimits& limits = plans.front()->limits;
  if (takes_rows && parser.has_one_scan())
    return scans_.decode_only_scan(parser, to_read, limits, *this);
  if (takes_rows && budget != nullptr) {
    const auto take_rows = [this](const CoefficientPlanes& planes, uint32_t first, uint32_t end) {
      for (size_t i = 0; i < plan_count_; ++i) pipelines_[i].take_rows(planes, first, end);
    };
    const std::optional<ScanReport> report =
        ProgressiveBands().decode(scans_, parser, to_read.bottom, limits, *budget, take_rows);
    if (report) return *report;
  }

  const bool is_lossless = parser.frame().process == JETPEG_PROCESS_LOSSLESS;
  const ScanReport report = scans_.decode_into_planes(parser, to_read, limits);
  for (size_t i = 0; i < plans.size(); ++i) {
    is_lossless ? pipelines_[i].take_all(scans_.samples())
                : pipelines_[i].take_all(scans_.planes());
  }
  return report;
}

void FileDecoder::take(const int16_t* blocks, uint32_t first, uint32_t count) {
  stop_if_cancelled();
  for (size_t i = 0; i < plan_count_; ++i) pipelines_[i].take(blocks, first, count);
}

}  // namespace jetpeg
