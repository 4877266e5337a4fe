#include "entropy/progressive/scan_walker.h"

#include "base/cancellation.h"

namespace jetpeg::progressive {

void ScanWalker::start(const Parser& parser, std::span<const ComponentStore> stores,
                       uint32_t mcu_rows, uint8_t* buffer, bool use_extensions) {
  counted_.set(sizeof *this);
  scan_ = parser.scan();
  const bool is_dc = scan_.band_first == 0;
  const bool refines = scan_.previous_shift != 0;
  JP_ASSERT(scan_.band_first <= scan_.band_last && scan_.band_last < kBlockSize);
  JP_ASSERT(scan_.shift <= 13 && (is_dc || scan_.blocks_per_mcu == 1));
  state_ = {.scan = &scan_, .tables = tables_.data(), .bits = {}};
  const ScanKind ac_kind = refines ? ScanKind::kAcRefinement : ScanKind::kAcFirst;
  for (uint32_t i = 0; i < scan_.component_count; ++i) {
    const ScanComponent& component = scan_.components[i];
    state_.stores[i] = stores[component.index];
    if (!is_dc) tables_[i].build(*component.ac_table, ac_kind, scan_.shift);
    if (is_dc && !refines) tables_[i].build(*component.dc_table, ScanKind::kDcFirst, scan_.shift);
  }
  decode_ = is_dc     ? dc_decoder(refines, use_extensions)
            : refines ? ac_refinement_decoder(use_extensions)
                      : ac_first_decoder(use_extensions);
  reader_ = IntervalReader(parser.file(), scan_.data_offset, buffer);
  until_restart_ = mcus_per_interval(scan_);
  const Frame& frame = parser.frame();
  rows_per_mcu_row_ =
      scan_.component_count == 1 ? frame.components[scan_.components[0].index].v : 1;
  wanted_rows_ = std::min(std::min(mcu_rows, frame.mcus_down) * rows_per_mcu_row_, scan_.mcus_down);
  next_row_ = reached_rows_ = 0;
}

void ScanWalker::decode_until(uint32_t mcu_row) {
  if (state_.bits.data == nullptr) state_.bits = reader_.first();
  const uint32_t end = std::min(mcu_row * rows_per_mcu_row_, wanted_rows_);
  for (; next_row_ < end && can_go_on(); ++next_row_) decode_row(next_row_);
}

ScanEnd ScanWalker::finish() {
  const bool is_whole = wanted_rows_ == scan_.mcus_down;
  const ScanEnd end = is_whole ? reader_.finish(state_.bits)
                               : IntervalReader(reader_).abandon(state_.bits, restarts_left());
  if (!is_whole && resumes_after_wanted_rows()) reached_rows_ = scan_.mcus_down;
  return {end.position, end.warnings | state_.warnings};
}

bool ScanWalker::can_go_on() const {
  return !state_.bits.is_starved() || (scan_.restart_interval != 0 && !reader_.is_exhausted());
}

void ScanWalker::decode_row(uint32_t y) {
  stop_if_cancelled();
  for (uint32_t x = 0; x < scan_.mcus_across && can_go_on();) {
    const bool had_data = !state_.bits.is_starved();
    if (had_data) reached_rows_ = y + 1;
    if (until_restart_ == 0) restart();
    uint32_t count = std::min(scan_.mcus_across - x, until_restart_);
    if (!state_.bits.is_starved()) {
      if (!had_data) count = 1;  // the next MCU may be the one that reaches this row
      decode_(state_, {x, y, count});
    }
    x += count;
    until_restart_ -= count;
  }
}

void ScanWalker::restart() {
  state_.bits = reader_.next(state_.bits);
  state_.predictions = {};
  state_.eob_run = 0;
  until_restart_ = scan_.restart_interval;
}

uint32_t ScanWalker::mcus_below_wanted_rows() const {
  return (scan_.mcus_down - wanted_rows_) * scan_.mcus_across;
}

// Those below the wanted rows.
uint32_t ScanWalker::restarts_left() const {
  if (scan_.restart_interval == 0) return 0;
  const uint32_t mcus = mcus_below_wanted_rows();
  return divide_up(mcus - std::min(mcus, until_restart_), scan_.restart_interval);
}

// Whether there is data for any MCU below them.
bool ScanWalker::resumes_after_wanted_rows() {
  uint32_t left = mcus_below_wanted_rows();
  while (state_.bits.is_starved() && can_go_on() && left > until_restart_) {
    left -= until_restart_;
    restart();
  }
  return !state_.bits.is_starved();
}

}  // namespace jetpeg::progressive
