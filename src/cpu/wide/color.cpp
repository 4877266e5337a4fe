#include "cpu/wide/color.h"

#include <algorithm>

#include "math/color.h"

namespace jetpeg {

uint16_t WideColor::clamped(int64_t value) const {
  return static_cast<uint16_t>(std::clamp<int64_t>(value, 0, highest_));
}

void WideColor::rgb_from_ycc() const {
  const int64_t middle = highest_ / 2 + 1;
  for (size_t x = 0; x < width_; ++x) {
    const int64_t luma = rows_[0][x];
    const int64_t cb = rows_[1][x] - middle;
    const int64_t cr = rows_[2][x] - middle;
    rows_[0][x] = clamped(luma + ((kRedFromCr * cr + kColorHalf) >> 16));
    rows_[1][x] = clamped(luma + ((kGreenFromCb * cb + kGreenFromCr * cr + kColorHalf) >> 16));
    rows_[2][x] = clamped(luma + ((kBlueFromCb * cb + kColorHalf) >> 16));
  }
}

void WideColor::invert() const {
  for (uint16_t* row : std::span(rows_).first(3)) {
    for (uint16_t& sample : std::span(row, width_)) sample ^= static_cast<uint16_t>(highest_);
  }
}

void WideColor::darken() const {
  for (uint16_t* row : std::span(rows_).first(3)) {
    for (size_t x = 0; x < width_; ++x) {
      row[x] = static_cast<uint16_t>((uint32_t{row[x]} * rows_[3][x] + highest_ / 2) / highest_);
    }
  }
}

void WideColor::clear_black() const {
  std::fill_n(rows_[3], width_, static_cast<uint16_t>(highest_));
}

void WideColor::mix(const ColorMatrix& matrix, uint32_t count) const {
  for (size_t x = 0; x < width_; ++x) {
    const std::array<int64_t, 3> in = {rows_[0][x], rows_[1][x], rows_[2][x]};
    for (size_t i = 0; i < count; ++i) {
      const auto& [first, second, third, bias] = matrix[i];
      rows_[i][x] = clamped((first * in[0] + second * in[1] + third * in[2] + bias) >> 16);
    }
  }
}

// The divisor is odd, so no quotient comes nearer than 2^-17 to a tie, and 40 bits are exact.
void WideColor::narrow(uint32_t channel, uint8_t* out) const {
  const uint64_t factor = (uint64_t{255} << 40) / highest_;
  for (const uint16_t sample : std::span(rows_[channel], width_)) {
    *out++ = static_cast<uint8_t>((sample * factor + (uint64_t{1} << 39)) >> 40);
  }
}

}  // namespace jetpeg
