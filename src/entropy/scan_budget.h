#pragma once

#include <algorithm>

#include "base/failure.h"
#include "format/parser.h"

namespace jetpeg {

inline void check_scan_count(uint64_t count, uint64_t max_scans) {
  if (count > max_scans) {
    fail(JETPEG_ERROR_TOO_MANY_SCANS, "the file has more than the limit of ", max_scans, " scans");
  }
}

// A scan of a few bytes can cover a whole picture, so their number alone does not bound the time.
class ScanBudget {
 public:
  ScanBudget(const Parser& parser, uint64_t max_scans)
      : max_scans_(max_scans),
        max_passes_(std::clamp<uint64_t>(max_scans / 10, kLeastPasses, uint64_t{1} << 24)) {
    const Frame& frame = parser.frame();
    for (const Component& component : std::span(frame.components).first(frame.component_count)) {
      blocks_left_ += uint64_t{frame.mcus_across} * frame.mcus_down * component.h * component.v;
    }
    blocks_left_ = blocks_left_ * max_passes_ + kBlocksPerByte * parser.file().size();
  }

  void spend(const Scan& scan) {
    check_scan_count(++scans_, max_scans_);
    const uint64_t blocks = uint64_t{scan.mcus_across} * scan.mcus_down * scan.blocks_per_mcu;
    if (blocks > blocks_left_) {
      fail(JETPEG_ERROR_TOO_MANY_SCANS, "the file's scans go over the picture more than ",
           max_passes_, " times with next to no data; the limit is a tenth of that on scans");
    }
    blocks_left_ -= blocks;
  }

 private:
  // A scan for every coefficient makes 64 passes, and usual progressive files about 6.
  static constexpr uint64_t kLeastPasses = 100;
  static constexpr uint64_t kBlocksPerByte = 64;

  uint64_t max_scans_, max_passes_;
  uint64_t scans_ = 0, blocks_left_ = 0;
};

}  // namespace jetpeg
