#include "plan/pixel_source.h"

#include "plan/samples.h"

namespace jetpeg {

std::array<ChannelPlace, 3> place_channels(uint32_t layout, uint32_t step_x, uint32_t step_y) {
  const uint32_t x = step_x / 2;
  const uint32_t y = step_y / 2;
  switch (layout) {
    case JETPEG_LAYOUT_YUV_PLANAR:
      return {{{0, 0, 1}, {1, 0, 1, x, y}, {2, 0, 1, x, y}}};
    case JETPEG_LAYOUT_YUV_SEMIPLANAR:
      return {{{0, 0, 1}, {1, 0, 2, x, y}, {1, 1, 2, x, y}}};
    case JETPEG_LAYOUT_YUYV:
      return {{{0, 0, 2}, {0, 1, 4, 1}, {0, 3, 4, 1}}};
    case JETPEG_LAYOUT_UYVY:
      return {{{0, 1, 2}, {0, 0, 4, 1}, {0, 2, 4, 1}}};
    case JETPEG_LAYOUT_YUV:
      return place_channels(JETPEG_LAYOUT_RGB);
    case JETPEG_LAYOUT_YUVA:
      return place_channels(JETPEG_LAYOUT_RGBA);
    default:
      break;
  }
  const PixelFormat format(layout);
  std::array<ChannelPlace, 3> places{};
  for (uint32_t color = 0; color < places.size(); ++color) {
    const uint32_t channel = format.color_of(color) % format.channels;
    places[color] = {format.plane_of(channel), format.byte_of(channel), format.pixel_bytes};
  }
  return places;
}

}  // namespace jetpeg
