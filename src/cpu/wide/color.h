#pragma once

#include "format/syntax.h"
#include "plan/color.h"

namespace jetpeg {

using WideRows = std::array<uint16_t*, kMaxComponents>;

// Changes the colours of one row of pixels in place, at any depth.
class WideColor {
 public:
  WideColor(const WideRows& rows, size_t width, uint32_t bits)
      : rows_(rows), width_(width), highest_((1U << bits) - 1) {}

  void rgb_from_ycc() const;
  void invert() const;  // all but the fourth channel
  void darken() const;  // CMYK to RGB
  void clear_black() const;
  // Into the first `count` channels. Only the luma of RGB suits other depths than 8 bits.
  void mix(const ColorMatrix& matrix, uint32_t count) const;
  void narrow(uint32_t channel, uint8_t* out) const;

 private:
  [[nodiscard]] uint16_t clamped(int64_t value) const;

  WideRows rows_;
  size_t width_;
  uint32_t highest_;
};

}  // namespace jetpeg
