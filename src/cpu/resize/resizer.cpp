#include "cpu/resize/resizer.h"

#include <cstring>

#include "base/cancellation.h"

namespace jetpeg {

void Resizer::start(const ResizePlan& plan, uint32_t channels, const jetpeg_output& shape,
                    const CheckedPlanes& planes) {
  placer_.start(plan, channels, shape, planes);
  first_ = &placer_;
  const auto put_down_before = [&](uint32_t width) {
    if (!plan.y.taps) return;
    down_.start(*plan.y.taps, width, channels, *first_);
    first_ = &down_;
  };
  if (!plan.resizes_y_first) put_down_before(plan.x.count);
  if (plan.x.taps) {
    across_.start(*plan.x.taps, plan.resizes_y_first ? plan.y.count : plan.y.source_count, channels,
                  *first_);
    first_ = &across_;
  }
  if (plan.resizes_y_first) put_down_before(plan.x.source_count);
}

void Resizer::resize(const PixelPlan& plan) {
  const PixelFormat source(plan.source.layout);
  const uint32_t width = plan.resize.x.source_count;
  start(plan.resize, source.channels, plan.shape, plan.planes);
  for (uint32_t y = 0; y < plan.resize.y.source_count; ++y) {
    stop_if_cancelled();
    OutputRows rows{};
    for (uint32_t i = 0; i < source.channels; ++i) rows[i] = next_row(source.color_of(i));
    if (source.pixel_bytes == 1) {
      for (uint32_t i = 0; i < source.planes; ++i)
        std::memcpy(rows[i], plan.source.planes[i].row(y), width);
    } else {
      kernels_.split[source.pixel_bytes - 3](plan.source.planes[0].row(y), width, rows);
    }
    take_row();
  }
}

}  // namespace jetpeg
