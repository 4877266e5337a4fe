#include "entropy/sequential/excerpt.h"

#include "format/markers.h"

namespace jetpeg {

uint64_t ScanExcerpt::estimate_mcus(const Scan& scan, const Region& mcus) {
  if (scan.restart_interval == 0) return uint64_t{mcus.bottom} * scan.mcus_across;
  return uint64_t{mcus.height()} * std::min(mcus.width() + scan.restart_interval, scan.mcus_across);
}

bool ScanExcerpt::select(const Parser& parser, const Region& mcus) {
  const Scan& scan = parser.scan();
  if (scan.restart_interval == 0 || parser.frame().coding != JETPEG_CODING_HUFFMAN) return false;
  if (mcus.top == 0 && mcus.width() == scan.mcus_across) return false;
  list_runs(scan, mcus);
  const Run& last = runs_.back();
  const uint32_t without_skipping = mcus.bottom * scan.mcus_across;
  wanted_mcus_ = last.number + std::min(last.end, without_skipping) - last.first;
  // Finding and copying the intervals costs a few hundredths of decoding them.
  if (wanted_mcus_ >= without_skipping - without_skipping / 16) return false;
  scan_ = scan;
  // Unless it holds the scan's end, it claims one MCU more. No decoder then looks past the crop.
  scan_.mcus_across = last.number + last.end - last.first + (last.end != count_mcus(scan) ? 1 : 0);
  scan_.mcus_down = 1;
  scan_.data_offset = 0;
  return copy_runs(parser.file(), scan, mcus.bottom == scan.mcus_down);
}

void ScanExcerpt::list_runs(const Scan& scan, const Region& mcus) {
  const uint32_t interval = scan.restart_interval;
  runs_.clear();
  uint32_t number = 0;
  for (uint32_t y = mcus.top; y < mcus.bottom; ++y) {
    const uint32_t first = (y * scan.mcus_across + mcus.left) / interval * interval;
    const uint32_t end =
        std::min(round_up(y * scan.mcus_across + mcus.right, interval), count_mcus(scan));
    if (runs_.empty() || first > runs_.back().end) runs_.push_back({first, first, number});
    number += end - std::exchange(runs_.back().end, end);
  }
}

bool ScanExcerpt::copy_runs(Bytes file, const Scan& scan, bool finds_end) {
  IntervalWalk walk(file, scan);
  data_.clear();
  uint32_t copied = 0;
  for (const Run& run : runs_) {
    if (!walk.pass_until(run.first / scan.restart_interval)) return false;
    for (uint32_t mcu = run.first; mcu < run.end; mcu += scan.restart_interval) {
      const uint8_t* start = file.data() + walk.position();
      if (!walk.pass_until(mcu / scan.restart_interval + 1)) return false;
      data_.insert(data_.end(), start, file.data() + walk.position());
      data_.back() = static_cast<uint8_t>(marker::kFirstRestart + copied++ % 8);
    }
  }
  data_.back() = marker::kEndOfImage;
  const std::optional<size_t> end = finds_end ? walk.find_end() : 0;
  scan_end_ = end.value_or(0);
  return end.has_value();
}

uint32_t ScanExcerpt::number_of(uint32_t mcu) const {
  const Run& run = *std::ranges::upper_bound(runs_, mcu, {}, &Run::end);
  return run.number + mcu - run.first;
}

void ScanExcerpt::Renumberer::take(const int16_t* blocks, uint32_t first, uint32_t count) {
  while (count != 0) {
    const Run& run = excerpt_.runs_[run_];
    const uint32_t mcu = run.first + first - run.number;
    const uint32_t taken = std::min(count, run.end - mcu);
    sink_.take(blocks, mcu, taken);
    if (mcu + taken == run.end) ++run_;
    blocks += size_t{taken} * excerpt_.scan_.blocks_per_mcu * kBlockSize;
    first += taken;
    count -= taken;
  }
}

}  // namespace jetpeg
