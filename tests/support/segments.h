// Finds and edits the marker segments of well-formed files.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "support/files.h"

namespace jetpeg::test {

namespace marker {
inline constexpr uint8_t kBaseline = 0xC0;
inline constexpr uint8_t kExtended = 0xC1;
inline constexpr uint8_t kProgressive = 0xC2;
inline constexpr uint8_t kLossless = 0xC3;
inline constexpr uint8_t kHuffmanTables = 0xC4;
inline constexpr uint8_t kArithmetic = 0xC9;
inline constexpr uint8_t kFirstRestart = 0xD0;
inline constexpr uint8_t kStart = 0xD8;
inline constexpr uint8_t kEnd = 0xD9;
inline constexpr uint8_t kScan = 0xDA;
inline constexpr uint8_t kQuantTables = 0xDB;
inline constexpr uint8_t kHeight = 0xDC;
inline constexpr uint8_t kRestartInterval = 0xDD;
inline constexpr uint8_t kJfif = 0xE0;
inline constexpr uint8_t kExif = 0xE1;
inline constexpr uint8_t kIcc = 0xE2;
inline constexpr uint8_t kSpiff = 0xE8;
inline constexpr uint8_t kAdobe = 0xEE;
inline constexpr uint8_t kComment = 0xFE;
}  // namespace marker

struct Segment {
  uint8_t marker;
  size_t begin;  // of the marker's FF
  size_t end;    // past its payload; for a scan header, where the entropy-coded data starts

  [[nodiscard]] size_t payload() const { return begin + 4; }
  [[nodiscard]] bool is_restart() const { return (marker & 0xF8) == marker::kFirstRestart; }
};

// From the start marker to the end marker, restart markers included.
std::vector<Segment> list_segments(FileView file);
std::vector<Segment> list_restarts(FileView file);

// Throws if the file has no such segment.
Segment find_segment(FileView file, uint8_t code, size_t index = 0);

Segment find_frame(FileView file);

File make_segment(uint8_t code, const File& payload);

// Edited copies.
File with_replaced(FileView file, size_t begin, size_t end, const File& bytes);
File with_inserted(FileView file, size_t offset, const File& bytes);
File with_overwritten(FileView file, size_t offset, const File& bytes);
File with_orientation(FileView file, uint32_t orientation);
File with_height_in_dnl(FileView file);
File without_segments(FileView file, uint8_t code);

}  // namespace jetpeg::test
