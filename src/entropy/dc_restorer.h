#pragma once

#include <array>

#include "entropy/lane_loop.h"
#include "entropy/mcu_sink.h"

namespace jetpeg {

// Turns the tagged DC differences that lanes leave into values, MCU after MCU. This is also where
// damage shows: a tag is missing, or a restart marker came anywhere but where it was due.
class DcRestorer {
 public:
  DcRestorer() = default;
  explicit DcRestorer(const Scan& scan)
      : owners_(block_owners(scan)),
        blocks_per_mcu_(scan.blocks_per_mcu),
        interval_(scan.restart_interval),
        until_restart_(interval_ != 0 ? interval_ : UINT32_MAX) {}

  // False if the MCUs are damaged.
  bool restore(int16_t* blocks, uint32_t mcu_count) {
    constexpr int32_t kLowest = -(1 << kMaxValueBits);
    uint32_t all_bits = 0;
    for (; mcu_count != 0; --mcu_count, --until_restart_) {
      if (until_restart_ == 0) {
        blocks[0] = static_cast<int16_t>(blocks[0] - kRestartTag);
        predicted_ = {};
        until_restart_ = interval_;
      }
      for (uint32_t block = 0; block < blocks_per_mcu_; ++block, blocks += kBlockSize) {
        const int32_t difference = blocks[0] - kDcTag;
        all_bits |= static_cast<uint32_t>(difference - kLowest);
        uint32_t& predicted = predicted_[owners_[block]];
        predicted += static_cast<uint32_t>(difference);
        blocks[0] = static_cast<int16_t>(predicted);
      }
    }
    return all_bits < -2 * kLowest;
  }

 private:
  std::array<uint8_t, kMaxBlocksPerMcu> owners_{};
  uint32_t blocks_per_mcu_ = 0;
  uint32_t interval_ = 0;
  uint32_t until_restart_ = 0;
  std::array<uint32_t, kMaxComponents> predicted_{};
};

}  // namespace jetpeg
