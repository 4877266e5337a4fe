#pragma once

#include <optional>

#include "entropy/progressive/scan.h"
#include "format/parser.h"

namespace jetpeg::progressive {

// Decodes one Huffman scan, as many rows at a time as are wanted. It cuts them into spans, and
// passes the restart markers between those. Once started, it needs the parser no more.
class ScanWalker {
 public:
  // Only the first `mcu_rows` of the frame's MCU rows are wanted: with fewer than all, the rest of
  // the data is skipped, and gives no warnings. `buffer` is for IntervalReader.
  void start(const Parser& parser, std::span<const ComponentStore> stores, uint32_t mcu_rows,
             uint8_t* buffer, bool use_extensions);
  void decode_until(uint32_t mcu_row);
  // Once all that is wanted is decoded.
  ScanEnd finish();

  // The frame's MCU rows up to the last MCU that began with data left. Smoothing depends on it.
  // Like libjpeg-turbo, it tests that before it passes a restart marker.
  [[nodiscard]] uint32_t reached_mcu_rows() const {
    return divide_up(reached_rows_, rows_per_mcu_row_);
  }

 private:
  [[nodiscard]] bool can_go_on() const;
  void decode_row(uint32_t y);
  void restart();
  [[nodiscard]] uint32_t mcus_below_wanted_rows() const;
  [[nodiscard]] uint32_t restarts_left() const;
  bool resumes_after_wanted_rows();

  Scan scan_;
  ScanState state_;
  SpanDecoder decode_ = nullptr;
  std::array<EntryTable, kMaxComponents> tables_;
  ScratchCount counted_;
  IntervalReader reader_;
  uint32_t until_restart_ = 0;  // in MCUs
  // In the scan's rows, which are rows of blocks if it has one component.
  uint32_t rows_per_mcu_row_ = 1, wanted_rows_ = 0, next_row_ = 0, reached_rows_ = 0;
};

}  // namespace jetpeg::progressive
