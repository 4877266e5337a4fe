#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace jetpeg::test {

// Rows of bytes, without padding.
struct Plane {
  Plane(size_t bytes_per_row, size_t row_count)
      : row_bytes(bytes_per_row), rows(row_count), bytes(bytes_per_row * row_count) {}

  uint8_t* row(size_t y) { return bytes.data() + y * row_bytes; }
  [[nodiscard]] const uint8_t* row(size_t y) const { return bytes.data() + y * row_bytes; }
  [[nodiscard]] Plane slice(size_t left, size_t top, size_t width, size_t height) const;

  size_t row_bytes, rows;
  std::vector<uint8_t> bytes;
};

using Planes = std::vector<Plane>;

// On failure, says how many bytes differ and where the first one is.
testing::AssertionResult same_planes(const Planes& actual, const Planes& expected);

}  // namespace jetpeg::test
