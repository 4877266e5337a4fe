#pragma once

#include <algorithm>

#include "base/assert.h"
#include "format/parser.h"

namespace jetpeg {

template <class... Parts>
[[noreturn]] void broken(const Parts&... parts) {
  fail(JETPEG_ERROR_BAD_HEADER, "broken header: ", parts...);
}

// A marker segment's bytes. Past the file's end they read as end markers, as from
// libjpeg-turbo's fill_mem_input_buffer, so a file that is cut in a segment's last bytes decodes.
class Parser::Segment {
 public:
  Segment(Bytes file, size_t start, const char* name, uint32_t& warnings)
      : file_(file), next_(start), name_(name), warnings_(warnings) {
    const uint32_t length = word();
    end_ = start + std::max(length, 2U);
  }

  uint8_t byte() {
    if (next_ == end_) broken("the ", name_, " segment is too short");
    const size_t at = next_++;
    if (at < file_.size()) return file_[at];
    warnings_ |= JETPEG_WARNING_TRUNCATED;
    return (at - file_.size()) % 2 == 0 ? 0xFF : marker::kEndOfImage;
  }
  uint32_t word() {
    const uint32_t high = byte();
    return high << 8 | byte();
  }
  void read(std::span<uint8_t> bytes) {
    if (rest().size() < bytes.size()) {
      for (uint8_t& each : bytes) each = byte();
      return;
    }
    std::copy_n(rest().data(), bytes.size(), bytes.data());
    next_ += bytes.size();
  }
  // What the file holds of the rest.
  [[nodiscard]] Bytes rest() const {
    const size_t end = std::min(end_, file_.size());
    return file_.first(end).subspan(std::min(next_, end));
  }
  void expect_left(size_t bytes) const {
    if (left() != bytes) broken("the ", name_, " segment has the wrong length");
  }
  [[nodiscard]] size_t left() const { return end_ - next_; }
  [[nodiscard]] size_t end() const { return end_; }

 private:
  Bytes file_;
  size_t next_;
  size_t end_ = SIZE_MAX;
  const char* name_;
  uint32_t& warnings_;
};

}  // namespace jetpeg
