#include "entropy/sequential/bit_window.h"

#include <algorithm>

#include "entropy/bit_reader.h"

namespace jetpeg {

void BitWindow::start(const Input& input, const Scan& scan, const McuBoundary& from,
                      const EntropyKernels& kernels, LaneMemory& memory) {
  file_ = input.bytes;
  is_complete_ = input.is_complete;
  kernels_ = &kernels;
  bytes_ = memory.bits.data();
  std::memset(bytes_, 0, kIdleBytes);
  read_ = from.offset;
  filled_ = kIdleBytes;
  end_ = UINT32_MAX;
  has_restarts_ = scan.restart_interval != 0;
  first_restart_ = from.next_restart;
  restarts_ = 0;
  split_count_ = splits_seen_ = 0;
  markers_.clear();
  origins_.assign(1, {read_, kFirstPosition});
}

void BitWindow::extend(const Input& input, size_t dropped) {
  JP_ASSERT(split_count_ == 0 && dropped <= read_);
  file_ = input.bytes;
  is_complete_ = input.is_complete;
  if (dropped == 0) return;
  read_ -= dropped;
  for (Marker& marker : markers_) marker.file_offset = after_dropping(marker.file_offset, dropped);
  for (Split& origin : origins_) origin.offset = after_dropping(origin.offset, dropped);
}

McuBoundary BitWindow::boundary_at(uint32_t position) const {
  const Split& origin = std::ranges::upper_bound(origins_, position, {}, &Split::position)[-1];
  return {origin.offset, static_cast<uint32_t>(position - origin.position), std::nullopt};
}

void BitWindow::unstuff_to(size_t size) {
  // Input may come byte by byte, and `extend` goes over all origins.
  constexpr int64_t kLeastSpacing = int64_t{256} * 8;
  const auto position = static_cast<int64_t>(filled_ * 8);
  if (position >= origins_.back().position + kLeastSpacing) origins_.push_back({read_, position});
  while (filled_ < size && end_ == UINT32_MAX && (is_complete_ || read_ != file_.size())) {
    for (; splits_seen_ < split_count_ && splits_[splits_seen_].offset == read_; ++splits_seen_) {
      splits_[splits_seen_] = {read_, static_cast<int64_t>(filled_ * 8), restarts_};
    }
    const size_t limit = splits_seen_ < split_count_ ? splits_[splits_seen_].offset : file_.size();
    JP_ASSERT(read_ <= limit && size + kBurstBytes + kUnstuffSlack <= kWindowBytes);
    const uint8_t* from = file_.data() + read_;
    const uint8_t* const stop = from + std::min(size - filled_ + kUnstuffSlack / 2, limit - read_);
    uint8_t* to = bytes_ + filled_;
    kernels_->unstuff(from, stop, to);
    read_ = static_cast<size_t>(from - file_.data());
    filled_ = static_cast<size_t>(to - bytes_);
    if (from != stop || (read_ == file_.size() && is_complete_)) pass_ff();
  }
}

// Handles what `unstuff` stopped at: a stuffed FF, a marker, or the end of the file.
void BitWindow::pass_ff() {
  BitReader reader = jp_start_reading(read_, file_.size());
  const int32_t byte = jp_next_byte(&reader, file_.data());
  read_ = reader.position;
  if (byte >= 0) {
    bytes_[filled_++] = static_cast<uint8_t>(byte);
    return;
  }
  const uint32_t number = reader.marker - uint32_t{kFirstRestart};
  if (!first_restart_ && number < 8) first_restart_ = number;
  const bool is_due =
      has_restarts_ && first_restart_ && number == (*first_restart_ + restarts_) % 8;
  const auto position = static_cast<uint32_t>(filled_ * 8);
  markers_.push_back({position, !is_due, read_});
  const size_t ones = is_due ? kMarkerBits / 8 : kBurstBytes;
  std::memset(bytes_ + filled_, 0xFF, ones);
  filled_ += ones;
  if (is_due) {
    read_ += 2;
    ++restarts_;
  } else {
    end_ = position;
  }
}

uint32_t BitWindow::slide(uint32_t position) {
  // A marker that `position` is inside has to stay whole.
  const size_t kept = std::max<size_t>(kIdleBytes, (position - kMarkerBits) / 8);
  JP_ASSERT(position >= kMarkerBits && kept <= filled_);
  std::memmove(bytes_ + kIdleBytes, bytes_ + kept, filled_ - kept);
  filled_ -= kept - kIdleBytes;
  const auto shift = static_cast<uint32_t>((kept - kIdleBytes) * 8);
  std::erase_if(markers_, [kept](const Marker& marker) { return marker.position < kept * 8; });
  for (Marker& marker : markers_) marker.position -= shift;
  if (end_ != UINT32_MAX) end_ -= shift;
  for (Split& split : std::span(splits_).first(splits_seen_)) split.position -= shift;
  for (Split& origin : origins_) origin.position -= shift;
  origins_.erase(origins_.begin(),
                 std::ranges::upper_bound(origins_, kFirstPosition, {}, &Split::position) - 1);
  return shift;
}

uint64_t BitWindow::bits_after(uint32_t position) const {
  const Split last = split_count_ != 0 ? splits_[split_count_ - 1] : Split{file_.size()};
  int64_t end = last.position;
  if (end == kUnseen) {
    end = end_ != UINT32_MAX ? end_ : static_cast<int64_t>(filled_ + last.offset - read_) * 8;
  }
  return static_cast<uint64_t>(std::max<int64_t>(end - position, 0));
}

const BitWindow::Marker* BitWindow::marker_from(uint32_t position) const {
  const auto found = std::ranges::partition_point(markers_, [position](const Marker& marker) {
    return !marker.is_last && marker.position + kMarkerBits <= position;
  });
  return found != markers_.end() ? &*found : nullptr;
}

ScanEnd BitWindow::finish(uint32_t position) const {
  const Marker* marker = marker_from(position);
  BitReader reader =
      jp_start_reading(marker != nullptr ? marker->file_offset : read_, file_.size());
  const uint64_t unused = (marker != nullptr ? marker->position : filled_ * 8) - position;
  reader.count = static_cast<int32_t>(unused);
  jp_finish_scan(&reader, file_.data());
  return {reader.position, reader.warnings};
}

}  // namespace jetpeg
