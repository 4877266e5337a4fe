#include "plan/plan.h"

#include <algorithm>

#include "base/failure.h"
#include "base/scratch.h"
#include "format/info.h"
#include "math/chroma.h"

namespace jetpeg {
namespace {

jetpeg_plane check_plane(jetpeg_plane plane, const jetpeg_plane_size& size, uint32_t index) {
  if (plane.data == nullptr) fail(JETPEG_ERROR_INVALID_ARGUMENT, "plane ", index, " is null");
  if (plane.pitch == 0) plane.pitch = size.row_bytes;
  if (plane.pitch < size.row_bytes) {
    fail(JETPEG_ERROR_BUFFER_TOO_SMALL, "plane ", index, " has a pitch of ", plane.pitch,
         " bytes, and a row needs ", size.row_bytes);
  }
  size_t needed = 0;
  if (__builtin_mul_overflow(plane.pitch, size.rows - 1, &needed) ||
      __builtin_add_overflow(needed, size.row_bytes, &needed) ||
      __builtin_add_overflow(needed, plane.offset, &needed)) {
    fail(JETPEG_ERROR_BUFFER_TOO_SMALL, "plane ", index, "'s pitch or offset is beyond any memory");
  }
  if (needed > plane.capacity) {
    fail(JETPEG_ERROR_BUFFER_TOO_SMALL, "plane ", index, " has room for ", plane.capacity,
         " bytes, and needs ", needed);
  }
  return plane;
}

uint32_t choose_enlarge(const Plan& plan, const ComponentPlan& component) {
  const bool same_across = component.h == plan.max_h;
  const bool same_down = component.v == plan.max_v;
  // libjpeg-turbo does not interpolate across planes that are this narrow.
  const bool half_across = 2 * component.h == plan.max_h && component.width > 2;
  const bool half_down = 2 * component.v == plan.max_v;
  if (!(same_across || half_across) || !(same_down || half_down)) return kEnlargeRepeat;
  return (half_across ? kEnlargeAcross : kEnlargeNone) | (half_down ? kEnlargeDown : kEnlargeNone);
}

Region source_pixels(const Plan& plan) {
  Region pixels = plan.output.crop;
  for (uint32_t i = 1; i < plan.output.yuv_channel_count; ++i) {
    const auto& [step_x, step_y, is_stored, samples] = plan.output.yuv[i];
    pixels.left = std::min(pixels.left, samples.left * step_x);
    pixels.top = std::min(pixels.top, samples.top * step_y);
    pixels.right = std::clamp(samples.right * step_x, pixels.right, plan.width);
    pixels.bottom = std::clamp(samples.bottom * step_y, pixels.bottom, plan.height);
  }
  return pixels;
}

Region choose_window(const Plan& plan) {
  uint32_t enlarge = 0;
  for (uint32_t i = 0; i < plan.component_count; ++i) enlarge |= plan.components[i].enlarge;
  // An interpolated pixel reaches into the sample that covers the pixel beside it.
  const uint32_t reach_x = (enlarge & kEnlargeAcross) != 0 ? 1 : 0;
  const uint32_t reach_y = (enlarge & kEnlargeDown) != 0 ? 1 : 0;
  const Region& pixels = plan.source;
  const uint32_t mcu_width = plan.max_h * kBlockSide;
  const uint32_t mcu_height = plan.max_v * kBlockSide;
  return {(std::max(pixels.left, reach_x) - reach_x) / mcu_width,
          (std::max(pixels.top, reach_y) - reach_y) / mcu_height,
          divide_up(std::min(pixels.right + reach_x, plan.width), mcu_width),
          divide_up(std::min(pixels.bottom + reach_y, plan.height), mcu_height)};
}

void plan_components(Plan& plan, const Frame& frame) {
  const OutputPlan& output = plan.output;
  const bool is_gray = frame.component_count == 1;
  plan.max_h = is_gray ? 1 : frame.max_h;
  plan.max_v = is_gray ? 1 : frame.max_v;
  plan.mcus_across = divide_up(frame.width, plan.max_h * kBlockSide);
  plan.mcus_down = divide_up(frame.height, plan.max_v * kBlockSide);
  const bool luma_is_enough =
      output.yuv_channel_count == 1 && frame.color_space != JETPEG_COLOR_RGB;
  plan.component_count = luma_is_enough ? 1 : frame.component_count;
  for (uint32_t i = 0; i < plan.component_count; ++i) {
    const Component& source = frame.components[i];
    ComponentPlan& component = plan.components[i];
    component = {is_gray ? 1 : source.h, is_gray ? 1 : source.v, source.width, source.height};
    if (!output.yuv[i].is_stored) component.enlarge = choose_enlarge(plan, component);
  }
}

}  // namespace

Plan make_plan(const Parser& parser, const jetpeg_request& request,
               const jetpeg_plane (&planes)[JETPEG_MAX_PLANES]) {
  const Frame& frame = parser.frame();
  Plan plan;
  plan.output = plan_output(describe(parser), request);
  for (uint32_t i = 0; i < plan.output.shape.plane_count; ++i) {
    plan.planes[i] = check_plane(planes[i], plan.output.shape.planes[i], i);
  }
  plan.width = frame.width;
  plan.height = frame.height;
  plan.color_space = frame.color_space;
  plan_components(plan, frame);
  plan.source = source_pixels(plan);
  plan.window = choose_window(plan);
  plan.strict = (request.flags & JETPEG_STRICT) != 0;
  plan.max_scans = request.max_scans != 0 ? request.max_scans : JETPEG_DEFAULT_MAX_SCANS;
  plan.rows_to_read = plan.strict ? plan.mcus_down : plan.window.bottom;
  return plan;
}

}  // namespace jetpeg
