#include "support/guarded_planes.h"

#include <algorithm>

namespace jetpeg::test {
namespace {

constexpr uint8_t kGuard = 0xA5;
constexpr size_t kMargin = 256;  // four of the widest vectors

bool all_guards(const uint8_t* begin, const uint8_t* end) {
  return std::all_of(begin, end, [](uint8_t byte) { return byte == kGuard; });
}

}  // namespace

size_t GuardedPlanes::Buffer::row_start(size_t y) const { return kMargin + offset + y * pitch; }

GuardedPlanes::GuardedPlanes(std::span<const jetpeg_plane_size> sizes, Spacing spacing) {
  for (const jetpeg_plane_size& size : sizes) {
    // Each plane gets other numbers, so that taking one plane's for another's shows.
    const size_t factor = buffers_.size() + 1;
    const size_t padding = spacing.row_padding * factor;
    Buffer buffer{size, spacing.offset * factor, size.row_bytes + padding, {}};
    buffer.bytes.assign(buffer.row_start(size.rows) - padding + kMargin, kGuard);
    buffers_.push_back(std::move(buffer));
  }
}

void GuardedPlanes::attach_to(jetpeg_decode_item& item) {
  jetpeg_plane* plane = item.planes;
  for (Buffer& buffer : buffers_) {
    *plane++ = {.data = buffer.bytes.data() + kMargin,
                .offset = buffer.offset,
                .pitch = buffer.pitch == buffer.size.row_bytes ? 0 : buffer.pitch,
                .capacity = buffer.bytes.size() - 2 * kMargin,
                .slot = {}};
  }
}

std::vector<std::span<uint8_t>> GuardedPlanes::memory() {
  std::vector<std::span<uint8_t>> spans;
  spans.reserve(buffers_.size());
  for (Buffer& buffer : buffers_) spans.emplace_back(buffer.bytes);
  return spans;
}

void GuardedPlanes::set_rows(const Planes& planes) {
  for (size_t i = 0; i < buffers_.size(); ++i) {
    for (size_t y = 0; y < planes[i].rows; ++y) {
      std::copy_n(planes[i].row(y), planes[i].row_bytes,
                  &buffers_[i].bytes[buffers_[i].row_start(y)]);
    }
  }
}

Planes GuardedPlanes::rows() const {
  Planes planes;
  for (const Buffer& buffer : buffers_) {
    Plane& plane = planes.emplace_back(buffer.size.row_bytes, buffer.size.rows);
    for (size_t y = 0; y < plane.rows; ++y) {
      std::copy_n(&buffer.bytes[buffer.row_start(y)], plane.row_bytes, plane.row(y));
    }
  }
  return planes;
}

testing::AssertionResult GuardedPlanes::guards_intact() const {
  for (size_t i = 0; i < buffers_.size(); ++i) {
    const Buffer& buffer = buffers_[i];
    const uint8_t* bytes = buffer.bytes.data();
    for (size_t y = 0; y <= buffer.size.rows; ++y) {
      const size_t begin = y == 0 ? 0 : buffer.row_start(y - 1) + buffer.size.row_bytes;
      const size_t end = y == buffer.size.rows ? buffer.bytes.size() : buffer.row_start(y);
      if (all_guards(bytes + begin, bytes + end)) continue;
      return testing::AssertionFailure() << "plane " << i << " was written between its rows, after "
                                         << y << " of " << buffer.size.rows;
    }
  }
  return testing::AssertionSuccess();
}

bool GuardedPlanes::untouched() const {
  return std::all_of(buffers_.begin(), buffers_.end(), [](const Buffer& buffer) {
    return all_guards(buffer.bytes.data(), buffer.bytes.data() + buffer.bytes.size());
  });
}

}  // namespace jetpeg::test
