#pragma once

#include <deque>

#include "entropy/progressive/scan_walker.h"
#include "entropy/progressive/smoothing.h"
#include "format/scan_budget.h"

namespace jetpeg {

// Decodes progressive scans (T.81 G.2, which reverses G.1.2). One object serves image after image.
class ProgressiveDecoder {
 public:
  // `allow_extensions` lets it use AVX2 and BMI2, where the processor runs them well.
  explicit ProgressiveDecoder(bool allow_extensions);

  // `planes` stay in place. Each row has to be zeroed before a scan reaches it.
  void start(const Frame& frame, const CoefficientPlanes& planes);
  void clear_blocks(const Frame& frame, uint32_t first_mcu_row, uint32_t end) const;

  // Adds the parser's current scan. `mcu_rows` is as for ScanWalker::start.
  ScanEnd decode_scan(const Parser& parser, uint32_t mcu_rows, ScanBudget& budget);

  // The same in steps, for `count` Huffman scans that are open at once, numbered in the file's
  // order. In each row, a scan must follow those before it. Opening returns warnings too.
  uint32_t open_scan(const Parser& parser, uint32_t mcu_rows, size_t number, size_t count);
  progressive::ScanWalker& scan(size_t number) { return walkers_[number]; }
  ScanEnd finish_scan(size_t number);

  // Completes those rows with the scans so far. More may follow, after which it is needed again.
  void store_dc(const Frame& frame, uint32_t first_mcu_row, uint32_t end) const;

  // Estimates what missing scans would have brought, as smoothing.h says, in the completed planes
  // or, if more scans may follow, in a copy. That looks two block rows ahead, so the last two
  // wanted MCU rows of a partly decoded frame serve only as context.
  [[nodiscard]] bool needs_smoothing(const Parser& parser) const;
  void smooth(const Parser& parser, uint32_t mcu_rows, const CoefficientPlanes& planes) const;

 private:
  uint32_t note_progression(const Scan& scan);

  bool use_extensions_;
  std::array<progressive::ComponentStore, kMaxComponents> stores_{};
  std::array<Precision, kMaxComponents> precision_{};
  std::array<Precision, kMaxComponents> earlier_precision_{};  // before the component's latest scan
  uint64_t scan_count_ = 0;
  uint32_t reached_mcu_rows_ = 0;  // by the latest scan, before its data ran out for good
  std::deque<progressive::ScanWalker> walkers_;
  Scratch dc_, nonzero_, unstuffed_;
};

}  // namespace jetpeg
