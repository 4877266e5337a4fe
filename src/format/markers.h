#pragma once

#include <cstdint>

namespace jetpeg::marker {

// The byte after FF.
enum : uint8_t {
  kTemporary = 0x01,
  kFirstFrame = 0xC0,
  kHuffmanTables = 0xC4,
  kArithmeticConditioning = 0xCC,
  kLastFrame = 0xCF,
  kFirstRestart = 0xD0,
  kLastRestart = 0xD7,
  kStartOfImage = 0xD8,
  kEndOfImage = 0xD9,
  kStartOfScan = 0xDA,
  kQuantTables = 0xDB,
  kNumberOfLines = 0xDC,
  kRestartInterval = 0xDD,
  kHierarchy = 0xDE,
  kJfif = 0xE0,
  kExifOrXmp = 0xE1,
  kIcc = 0xE2,
  kSpiff = 0xE8,
  kAdobe = 0xEE,
  kLastApplication = 0xEF,
  kJpegLsFrame = 0xF7,
  kComment = 0xFE,
};

// SPIFF's numbers for colour spaces (T.84, annex F).
enum : uint8_t { kSpiffBt709 = 1, kSpiffYcbcr = 3, kSpiffBt601 = 4, kSpiffRgb = 10 };

}  // namespace jetpeg::marker
