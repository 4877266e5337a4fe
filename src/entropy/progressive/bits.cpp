#include "entropy/progressive/bits.h"

#include <algorithm>

namespace jetpeg::progressive {
namespace {

size_t bytes_before_ff(Bytes bytes) {
  const void* found = std::memchr(bytes.data(), 0xFF, bytes.size());
  return found != nullptr ? static_cast<const uint8_t*>(found) - bytes.data() : bytes.size();
}

}  // namespace

Bits IntervalReader::first() {
  size_t size = 0;
  while (reader_.marker == 0) {
    const Bytes rest = file_.subspan(reader_.position);
    const size_t plain = bytes_before_ff(rest);
    std::memcpy(buffer_ + size, rest.data(), plain);
    size += plain;
    reader_.position += plain;
    if (jp_next_byte(&reader_, file_.data()) >= 0) buffer_[size++] = 0xFF;
  }
  std::memset(buffer_ + size, 0, Bits::kPadding);
  return {buffer_, 0, uint64_t{size} * 8};
}

Bits IntervalReader::next(const Bits& used) {
  note_unused(used);
  jp_restart(&reader_, file_.data());
  is_exhausted_ = reader_.marker != 0 && !jp_is_restart_marker(reader_.marker);
  return jp_is_starved(&reader_) ? used : first();
}

ScanEnd IntervalReader::finish(const Bits& used) {
  note_unused(used);
  jp_finish_scan(&reader_, file_.data());
  return {reader_.position, reader_.warnings};
}

ScanEnd IntervalReader::abandon(const Bits& used, uint32_t restarts_left) {
  note_unused(used);
  jp_note_starvation(&reader_);
  const uint32_t warnings = reader_.warnings;
  for (; restarts_left != 0; --restarts_left) {
    jp_restart(&reader_, file_.data());
    if (reader_.marker != 0 && !jp_is_restart_marker(reader_.marker)) break;
    while (reader_.marker == 0) {
      reader_.position += bytes_before_ff(file_.subspan(reader_.position));
      jp_next_byte(&reader_, file_.data());
    }
  }
  return {reader_.position, warnings};
}

// Tells the reader how many bits were left over, so that it gives the usual warnings.
void IntervalReader::note_unused(const Bits& used) {
  constexpr uint64_t kEnoughToWarn = uint64_t{kStrayBytesToWarn} * 8;
  reader_.count = used.is_starved()
                      ? -1
                      : static_cast<int32_t>(std::min(used.end - used.position, kEnoughToWarn));
}

}  // namespace jetpeg::progressive
