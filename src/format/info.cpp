#include "format/info.h"

#include "base/failure.h"
#include "format/orientation.h"

namespace jetpeg {
namespace {

const char* subsampling_name(const Frame& frame) {
  if (frame.component_count == 1) return "4:0:0";
  const auto& [luma, cb, cr, black] = frame.components;
  const bool is_regular = frame.component_count >= 3 && cb.h == cr.h && cb.v == cr.v &&
                          luma.h % cb.h == 0 && luma.v % cb.v == 0 &&
                          (frame.component_count == 3 || (black.h == luma.h && black.v == luma.v));
  if (!is_regular) return "other";
  struct Named {
    uint32_t across, down;
    const char* name;
  };
  for (const Named& named : {Named{1, 1, "4:4:4"}, Named{1, 2, "4:4:0"}, Named{2, 1, "4:2:2"},
                             Named{2, 2, "4:2:0"}, Named{4, 1, "4:1:1"}, Named{4, 2, "4:1:0"}}) {
    if (luma.h == cb.h * named.across && luma.v == cb.v * named.down) return named.name;
  }
  return "other";
}

}  // namespace

jetpeg_info describe(const Parser& parser, bool with_orientation) {
  const Frame& frame = parser.frame();
  jetpeg_info info{};
  info.struct_size = sizeof info;
  info.width = frame.width;
  info.height = frame.height;
  info.bits_per_sample = frame.precision;
  info.process = frame.process;
  info.coding = frame.coding;
  info.color_space = frame.color_space;
  info.restart_interval = parser.scan().restart_interval;
  info.is_interleaved = parser.scan().component_count == frame.component_count ? 1 : 0;
  info.component_count = frame.component_count;
  for (uint32_t i = 0; i < frame.component_count; ++i) {
    const Component& component = frame.components[i];
    info.components[i] = {component.h, component.v, component.width, component.height};
  }
  copy_text(info.subsampling, subsampling_name(frame));
  info.orientation =
      with_orientation ? find_orientation(parser.metadata().exif, parser.metadata().xmp) : 1;
  const bool transposes = Orientation(info.orientation).transposes;
  info.upright_width = transposes ? frame.height : frame.width;
  info.upright_height = transposes ? frame.width : frame.height;
  return info;
}

}  // namespace jetpeg
