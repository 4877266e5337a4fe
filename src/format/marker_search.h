// Looks ahead through entropy-coded data without decoding it.
#pragma once

#include "format/syntax.h"

namespace jetpeg {

// The position of the next marker's last FF, or the size.
size_t find_marker(Bytes data, size_t from);

// The same, but passing over restart markers, and the codes below SOF0 that only damage makes.
size_t find_scan_end(Bytes data, size_t from);

// find_scan_end for input that grows, in linear time however often it is asked.
class ScanEndSearch {
 public:
  // Nothing until the end has come. `from` never falls.
  std::optional<size_t> find(const Input& input, size_t from);
  void drop(size_t bytes) { searched_ = after_dropping(searched_, bytes); }

 private:
  size_t searched_ = 0;
};

// Goes over a scan's restart intervals, for as long as their markers are right.
class IntervalWalk {
 public:
  IntervalWalk(Bytes file, const Scan& scan);

  // Moves to the start of the interval of that number. False if a marker on the way is wrong.
  bool pass_until(uint32_t interval);
  [[nodiscard]] size_t position() const { return position_; }
  // The marker at which the scan ends whatever its bits say, if there is one.
  std::optional<size_t> find_end();

 private:
  Bytes file_;
  size_t position_;
  uint32_t passed_ = 0, count_;
};

// From the first scan's data to the end of the image, that scan included.
uint32_t count_scans(Bytes file, size_t data_offset);

}  // namespace jetpeg
