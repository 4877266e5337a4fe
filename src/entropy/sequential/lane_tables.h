#pragma once

#include "entropy/sequential/lane_loop.h"

namespace jetpeg {

// Turns a scan's Huffman tables into the entries and the selector of a LaneMemory. It keeps what it
// built, so a run of files with the same tables pays once.
class LaneTables {
 public:
  static constexpr uint32_t kMaxSets = 3;  // a *set* is the tables that some components share

  // False for four components that each have tables of their own.
  [[nodiscard]] static bool have_room_for(const Scan& scan);

  // `memory` is the same at every call. No lane will pass more than `blocks` blocks. Entries
  // for pairs of symbols are built for a long scan, and for tables that come a second time.
  void prepare(const Scan& scan, uint32_t blocks, bool is_long, LaneMemory& memory);

  // The number of blocks after which the tables repeat: an MCU, or less if components share them.
  [[nodiscard]] uint32_t period() const { return period_; }

  // Whether the period is a whole MCU. Only then does a synchronised lane know where MCUs begin.
  [[nodiscard]] static bool repeat_only_with_mcus(const Scan& scan);

  // Where the coefficient after `cursor` lies within the period.
  [[nodiscard]] uint32_t period_offset(uint32_t cursor) const {
    return (cursor - kLaneStart) % (period_ * kBlockSize);
  }

  // The entry for the one symbol that starts `bits`. Its length is 0 if lanes cannot take it.
  [[nodiscard]] LaneEntry single_entry(uint32_t offset, uint64_t bits) const;

 private:
  struct Set {
    HuffmanSpec dc, ac;
    HuffmanCode dc_code, ac_code;
  };

  void build_singles(LaneMemory& memory);
  void build_pairs(LaneMemory& memory) const;
  void fill_selector(uint32_t blocks, LaneMemory& memory);

  std::array<Set, kMaxSets> sets_{};
  uint32_t set_count_ = 0;
  bool has_pairs_ = false;
  std::array<uint8_t, kMaxBlocksPerMcu> set_of_block_{};
  uint32_t period_ = 0;
  uint32_t selector_blocks_ = 0;  // filled so far
};

}  // namespace jetpeg
