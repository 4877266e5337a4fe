#pragma once

#include <gtest/gtest.h>
#include <jetpeg/jetpeg.h>

#include <span>
#include <vector>

#include "support/plane.h"

namespace jetpeg::test {

struct Spacing {
  size_t offset = 0;       // before a plane's first row
  size_t row_padding = 0;  // between its rows; with none, the pitch is left at 0
};

// Output memory whose capacity ends with the last row. Every other byte is a guard: before the
// data, in the offset, between the rows and past the capacity.
class GuardedPlanes {
 public:
  explicit GuardedPlanes(std::span<const jetpeg_plane_size> sizes, Spacing spacing = {});

  void attach_to(jetpeg_decode_item& item);
  // Each plane's bytes, guards included.
  std::vector<std::span<uint8_t>> memory();
  void set_rows(const Planes& planes);
  [[nodiscard]] Planes rows() const;
  [[nodiscard]] testing::AssertionResult guards_intact() const;
  // Whether the rows, too, are as they were made.
  [[nodiscard]] bool untouched() const;

 private:
  struct Buffer {
    jetpeg_plane_size size;
    size_t offset, pitch;
    std::vector<uint8_t> bytes;

    [[nodiscard]] size_t row_start(size_t y) const;
  };

  std::vector<Buffer> buffers_;
};

}  // namespace jetpeg::test
