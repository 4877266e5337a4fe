#include "cpu/parallel/progressive_bands.h"

#include "batch/work_span.h"
#include "format/markers.h"
#include "threads/tasks.h"
#include "threads/wavefront.h"

namespace jetpeg {
namespace {

// The coefficients of fewer stay in the cache anyway, and are not worth waking a thread.
constexpr uint32_t kLeastBands = 8;
// Each has tables of its own. Usual files have about ten.
constexpr size_t kMostScans = 32;
// The longest scan takes about a third of the time, and only one thread can be in it.
constexpr uint32_t kMostThreads = 4;

// Empty if there are too many, or if damage leaves the end of one in doubt.
std::vector<size_t> find_scan_ends(const Parser& at_start) {
  const Bytes file = at_start.file();
  Parser parser(file, at_start.options());
  std::vector<size_t> ends;
  do {
    const std::optional<size_t> end = IntervalWalk(file, parser.scan()).find_end();
    if (!end || find_scan_end(file, *end) != end || ends.size() == kMostScans) return {};
    ends.push_back(*end);
  } while (parser.next_scan(ends.back()));
  return ends;
}

}  // namespace

std::optional<ScanReport> ProgressiveBands::decode(ScanDecoder& scans, Parser& parser,
                                                   uint32_t mcu_rows, const ScanLimits& limits,
                                                   const ThreadBudget& budget,
                                                   const TakeRows& take) const {
  const Frame& frame = parser.frame();
  if (frame.process != JETPEG_PROCESS_PROGRESSIVE || frame.coding != JETPEG_CODING_HUFFMAN)
    return std::nullopt;
  const uint32_t rows = progressive_rows(frame, mcu_rows);
  const auto rows_per_band = static_cast<uint32_t>(
      divide_up<uint64_t>(band_blocks_, count_blocks(frame) / frame.mcus_down));
  const uint32_t bands = divide_up(rows, rows_per_band);
  if (bands < kLeastBands) return std::nullopt;
  const std::vector<size_t> ends = find_scan_ends(parser);
  if (ends.empty()) return std::nullopt;

  ScanReport report = scans.open_all_scans(parser, ends, rows, limits);
  ProgressiveDecoder& decoder = scans.progressive();
  // Smoothing depends on how far the last scan has come, so then the pixels have to wait.
  const bool smooths = decoder.needs_smoothing(parser);
  const uint32_t plan_rows = plan_rows_per_mcu_row(frame);
  Wavefront wavefront(bands, ends.size() + 1);
  BatchTimes* times = WorkSpan::current_times();
  run_loop_or_throw(budget.pool, std::min(budget.threads, kMostThreads), [&](size_t) {
    const WorkSpan span(times, JETPEG_STAGE_ENTROPY, "bands of an image");
    wavefront.work([&](uint32_t band, size_t stage) {
      const uint32_t first = band * rows_per_band;
      const uint32_t end = std::min(first + rows_per_band, rows);
      if (stage == 0) decoder.clear_blocks(frame, first, end);
      if (stage < ends.size()) return decoder.scan(stage).decode_until(end);
      decoder.store_dc(frame, first, end);
      if (!smooths) take(scans.planes(), first * plan_rows, end * plan_rows);
    });
  });
  for (size_t i = 0; i < ends.size(); ++i) report.warnings |= decoder.finish_scan(i).warnings;
  if (smooths) take(scans.complete_planes(parser, true), 0, mcu_rows);
  return report;
}

}  // namespace jetpeg
