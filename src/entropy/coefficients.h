#pragma once

#include <array>
#include <cstdint>

#include "format/syntax.h"

namespace jetpeg {

// One component's quantised coefficients, for files whose scans each bring only a part of them.
// Blocks are in zigzag order and 64-byte aligned, row after row, padded to whole interleaved MCUs.
struct CoefficientPlane {
  int16_t* blocks = nullptr;
  uint32_t blocks_across = 0, blocks_down = 0;

  [[nodiscard]] int16_t* block(uint32_t x, uint32_t y) const {
    return blocks + (size_t{y} * blocks_across + x) * kBlockSize;
  }
};

using CoefficientPlanes = std::array<CoefficientPlane, kMaxComponents>;

// Where a scan's data ended (at the next marker, or the end of the file), and what was wrong in it.
struct ScanEnd {
  size_t position = 0;
  uint32_t warnings = 0;  // JETPEG_WARNING_*
};

}  // namespace jetpeg
