#include "support/segments.h"

#include <algorithm>
#include <stdexcept>
#include <string>

namespace jetpeg::test {

std::vector<Segment> list_segments(FileView file) {
  std::vector<Segment> segments;
  size_t position = 0;
  while (position + 1 < file.size()) {
    const uint8_t code = file[position + 1];
    if (file[position] != 0xFF || code == 0 || code == 0xFF) {
      ++position;
      continue;
    }
    Segment segment{code, position, position + 2};
    if (code < marker::kFirstRestart || code > marker::kEnd) {
      if (segment.payload() > file.size()) break;
      segment.end += file[position + 2] * size_t{256} + file[position + 3];
    }
    segments.push_back(segment);
    if (code == marker::kEnd) break;
    position = segment.end;
  }
  return segments;
}

std::vector<Segment> list_restarts(FileView file) {
  std::vector<Segment> segments = list_segments(file);
  std::erase_if(segments, [](const Segment& segment) { return !segment.is_restart(); });
  return segments;
}

Segment find_segment(FileView file, uint8_t code, size_t index) {
  for (const Segment& segment : list_segments(file)) {
    if (segment.marker == code && index-- == 0) return segment;
  }
  throw std::out_of_range("no segment with marker " + std::to_string(code));
}

Segment find_frame(FileView file) {
  for (const Segment& segment : list_segments(file)) {
    if ((segment.marker & 0xF4) == marker::kBaseline) return segment;
  }
  throw std::out_of_range("no frame header");
}

File make_segment(uint8_t code, const File& payload) {
  const size_t length = payload.size() + 2;
  return with_inserted(
      payload, 0, {0xFF, code, static_cast<uint8_t>(length >> 8), static_cast<uint8_t>(length)});
}

File with_replaced(FileView file, size_t begin, size_t end, const File& bytes) {
  if (begin > end || end > file.size()) throw std::out_of_range("with_replaced");
  File edited;
  edited.reserve(file.size() - (end - begin) + bytes.size());
  for (const FileView part : {file.first(begin), FileView(bytes), file.subspan(end)}) {
    edited.insert(edited.end(), part.begin(), part.end());
  }
  return edited;
}

File with_inserted(FileView file, size_t offset, const File& bytes) {
  return with_replaced(file, offset, offset, bytes);
}

File with_overwritten(FileView file, size_t offset, const File& bytes) {
  return with_replaced(file, offset, offset + bytes.size(), bytes);
}

File with_orientation(FileView file, uint32_t orientation) {
  File exif = {'E', 'x', 'i', 'f', 0, 0, 'I', 'I', 42, 0, 8, 0, 0, 0, 1, 0};
  exif.insert(exif.end(), {0x12, 1, 3, 0, 1, 0, 0, 0, static_cast<uint8_t>(orientation), 0, 0, 0});
  exif.resize(exif.size() + 4);
  return with_inserted(file, 2, make_segment(marker::kExif, exif));
}

File with_height_in_dnl(FileView file) {
  const size_t height_at = find_frame(file).payload() + 1;
  const size_t data = find_segment(file, marker::kScan).end;
  const std::vector<Segment> segments = list_segments(file);
  const Segment& next = *std::ranges::find_if(segments, [=](const Segment& segment) {
    return segment.begin >= data && !segment.is_restart();
  });
  return with_inserted(with_overwritten(file, height_at, {0, 0}), next.begin,
                       make_segment(marker::kHeight, {file[height_at], file[height_at + 1]}));
}

File without_segments(FileView file, uint8_t code) {
  File edited = exact_copy(file);
  const std::vector<Segment> segments = list_segments(file);
  for (size_t i = segments.size(); i-- > 0;) {
    const Segment& segment = segments[i];
    if (segment.marker == code) edited = with_replaced(edited, segment.begin, segment.end, {});
  }
  return edited;
}

}  // namespace jetpeg::test
