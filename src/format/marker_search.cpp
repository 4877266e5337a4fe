#include "format/marker_search.h"

#include <algorithm>
#include <cstring>

#include "format/markers.h"

namespace jetpeg {

size_t find_marker(Bytes data, size_t from) {
  while (from + 1 < data.size()) {
    const void* found = std::memchr(data.data() + from, 0xFF, data.size() - 1 - from);
    if (found == nullptr) break;
    from = static_cast<size_t>(static_cast<const uint8_t*>(found) - data.data()) + 1;
    if (data[from] != 0 && data[from] != 0xFF) return from - 1;
  }
  return data.size();
}

size_t find_scan_end(Bytes data, size_t from) {
  for (size_t at = find_marker(data, from); at != data.size(); at = find_marker(data, at + 2)) {
    const uint8_t found = data[at + 1];
    if (found >= marker::kFirstFrame && !marker::jp_is_restart_marker(found)) return at;
  }
  return data.size();
}

std::optional<size_t> ScanEndSearch::find(const Input& input, size_t from) {
  searched_ = find_scan_end(input.bytes, std::max(from, searched_));
  if (searched_ != input.bytes.size() || input.is_complete) return searched_;
  searched_ = after_dropping(searched_, 1);  // the last byte may be a marker's FF
  return std::nullopt;
}

IntervalWalk::IntervalWalk(Bytes file, const Scan& scan)
    : file_(file),
      position_(scan.data_offset),
      count_(scan.restart_interval != 0
                 ? (scan.mcus_across * scan.mcus_down - 1) / scan.restart_interval + 1
                 : 1) {}

bool IntervalWalk::pass_until(uint32_t interval) {
  for (; passed_ < interval; ++passed_) {
    const size_t at = find_marker(file_, position_);
    if (at == file_.size()) return false;
    if (passed_ + 1 != count_ && file_[at + 1] != marker::kFirstRestart + passed_ % 8) return false;
    position_ = at + 2;
  }
  return true;
}

std::optional<size_t> IntervalWalk::find_end() {
  return pass_until(count_) ? std::optional(position_ - 2) : std::nullopt;
}

uint32_t count_scans(Bytes file, size_t data_offset) {
  uint32_t count = 1;
  size_t at = find_scan_end(file, data_offset);
  while (at + 4 <= file.size() && count != UINT32_MAX) {
    const uint8_t found = file[at + 1];
    if (found == marker::kEndOfImage || found == marker::kStartOfImage) break;
    if (found == marker::kStartOfScan) ++count;
    at = find_scan_end(file, at + 2 + (size_t{file[at + 2]} << 8 | file[at + 3]));
  }
  return count;
}

}  // namespace jetpeg
