#include "driver/tally.h"

#include <cstdio>

namespace jetpeg::emulator {

double seconds_on(clockid_t clock) {
  timespec time = {};
  clock_gettime(clock, &time);
  return time.tv_sec + 1e-9 * time.tv_nsec;
}

Tally::Row& Tally::row_of(const Kernel& kernel) {
  const auto row = std::ranges::find(rows_, kernel.name, &Row::kernel);
  return row != rows_.end() ? *row : rows_.emplace_back(Row{kernel.name});
}

Counts& Tally::add_launch(const Kernel& kernel) {
  Row& row = row_of(kernel);
  if (row.launches++ == 0) launched_.push_back(&row);
  return row.counts;
}

void Tally::print_counts() const {
  if (launched_.empty()) return;
  std::fprintf(stderr, "%-22s %8s %7s %11s %5s %10s %10s %10s %10s %10s %10s %9s %8s %9s %11s\n",
               "kernel", "launches", "blocks", "issued", "lanes", "loads", "stores", "ideal",
               "distinct", "passes", "replays", "longest", "path", "clocks", "held");
  uint64_t launches = 0;
  for (const Row* row : launched_) {
    const Counts& c = row->counts;
    std::fprintf(stderr,
                 "%-22s %8lu %7lu %11lu %5.1f %10lu %10lu %10lu %10lu %10lu %10lu %9lu %8lu %9lu "
                 "%11lu\n",
                 row->kernel.c_str(), row->launches, c.blocks, c.issued,
                 static_cast<double>(c.lanes) / c.issued, c.loads, c.stores, c.ideal, c.distinct,
                 c.passes, c.replays, c.longest.total(), c.path.total(), c.clocks.total(), c.held);
    launches += row->launches;
  }
  std::fprintf(stderr,
               "%lu driver calls in a context: %lu launches, %lu uploads of %lu bytes, %lu "
               "downloads of %lu bytes\n",
               calls, launches, uploads.count, uploads.bytes, downloads.count, downloads.bytes);
  const double outside = seconds_on(CLOCK_PROCESS_CPUTIME_ID) - seconds_at_start_ - call_seconds;
  std::fprintf(stderr, "%.3f ms of CPU time outside them\n", 1e3 * outside);
}

void Tally::print_launches() const {
  for (const Row& row : rows_) {
    std::fprintf(stderr, "%-22s %8lu launches\n", row.kernel.c_str(), row.launches);
  }
}

}  // namespace jetpeg::emulator
