// The types of samples, and what 8-bit samples become in them.
#pragma once

#include "plan/layouts.h"

namespace jetpeg {

// An RGB or grey layout, with samples of some type.
struct PixelFormat {
  explicit PixelFormat(uint32_t layout, uint32_t sample_type = JETPEG_SAMPLE_UINT8);

  // Turns a channel into its colour (red 0, green 1, blue 2), or a colour into its channel.
  [[nodiscard]] uint32_t color_of(uint32_t channel) const {
    return is_blue_first ? 2 - channel : channel;
  }
  [[nodiscard]] uint32_t plane_of(uint32_t channel) const { return planes > 1 ? channel : 0; }
  [[nodiscard]] uint32_t byte_of(uint32_t channel) const {
    return planes > 1 ? 0 : channel * sample_bytes;
  }

  uint32_t channels;  // without alpha
  uint32_t planes;
  bool has_alpha, is_blue_first;
  uint32_t sample_bytes;
  uint32_t pixel_bytes;  // in one plane
};

// The bits of the nearest sample of that type.
uint32_t sample_bits(double value, uint32_t sample_type);

// The bits that each sample of each channel becomes. A GPU only looks them up, so that its floating
// point does not matter.
using SampleTables = std::array<std::array<uint32_t, 256>, 3>;

struct Conversion {
  explicit Conversion(const jetpeg_request& request);
  [[nodiscard]] SampleTables tables() const;
  bool operator==(const Conversion&) const = default;

  uint32_t sample_type;
  std::array<double, 3> scale{}, offset{};
};

}  // namespace jetpeg
