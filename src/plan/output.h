// What a request makes of a file, from the header alone.
#pragma once

#include <array>

#include "jetpeg/jetpeg.h"

namespace jetpeg {

// Half-open, in pixels or MCUs.
struct Region {
  uint32_t left = 0, top = 0, right = 0, bottom = 0;

  [[nodiscard]] uint32_t width() const { return right - left; }
  [[nodiscard]] uint32_t height() const { return bottom - top; }
};

// One of Y, U and V in a YUV layout.
struct YuvChannel {
  uint32_t step_x = 1, step_y = 1;  // pixels per sample
  bool is_stored = false;           // the file holds these very samples
  Region samples;                   // the part that the crop takes
};

struct OutputPlan {
  jetpeg_output shape{};
  Region crop;
  uint32_t yuv_channel_count = 0;  // 0 for the RGB layouts
  std::array<YuvChannel, 3> yuv{};
};

// Throws if the file cannot be decoded, or the request is wrong or over a limit.
OutputPlan plan_output(const jetpeg_info& info, const jetpeg_request& request);

}  // namespace jetpeg
