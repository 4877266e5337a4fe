#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace jetpeg::test {

// Rows without padding. In a WidePlane, what is called a byte has 16 bits.
template <class Byte>
struct PlaneOf {
  PlaneOf(size_t bytes_per_row, size_t row_count)
      : row_bytes(bytes_per_row), rows(row_count), bytes(bytes_per_row * row_count) {}
  template <class Other>
  explicit PlaneOf(const PlaneOf<Other>& other)
      : row_bytes(other.row_bytes),
        rows(other.rows),
        bytes(other.bytes.begin(), other.bytes.end()) {}

  Byte* row(size_t y) { return bytes.data() + y * row_bytes; }
  [[nodiscard]] const Byte* row(size_t y) const { return bytes.data() + y * row_bytes; }
  [[nodiscard]] PlaneOf slice(size_t left, size_t top, size_t width, size_t height) const;

  size_t row_bytes, rows;
  std::vector<Byte> bytes;
};

using Plane = PlaneOf<uint8_t>;
using Planes = std::vector<Plane>;
using WidePlane = PlaneOf<uint16_t>;
using WidePlanes = std::vector<WidePlane>;

// On failure, says how many bytes differ and where the first one is.
testing::AssertionResult same_planes(const Planes& actual, const Planes& expected);

}  // namespace jetpeg::test
