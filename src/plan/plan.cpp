#include "plan/plan.h"

#include "base/scratch.h"
#include "format/info.h"
#include "math/chroma.h"
#include "plan/request.h"

namespace jetpeg {
namespace {

// In a reduced picture, a subsampled component is reduced less if that spares enlarging it, as in
// libjpeg-turbo's jpeg_calc_output_dimensions.
uint32_t choose_side(const Plan& plan, const ComponentPlan& component, uint32_t full_side) {
  uint32_t side = full_side / plan.output.shape.reduce;
  while (side < full_side && plan.mcu_width % (2 * component.h * side) == 0 &&
         plan.mcu_height % (2 * component.v * side) == 0) {
    side *= 2;
  }
  return side;
}

uint32_t choose_enlarge(const Plan& plan, const ComponentPlan& component, uint32_t full_side) {
  const uint32_t enlarge =
      jp_choose_enlarge(component.h * component.side, component.v * component.side, plan.mcu_width,
                        plan.mcu_height, component.width);
  // Where a block is one sample, libjpeg-turbo's jdsample.c never interpolates.
  return plan.output.shape.reduce == full_side && enlarge != kEnlargeNone ? uint32_t{kEnlargeRepeat}
                                                                          : enlarge;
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
  return {(std::max(pixels.left, reach_x) - reach_x) / plan.mcu_width,
          (std::max(pixels.top, reach_y) - reach_y) / plan.mcu_height,
          divide_up(std::min(pixels.right + reach_x, plan.width), plan.mcu_width),
          divide_up(std::min(pixels.bottom + reach_y, plan.height), plan.mcu_height)};
}

void plan_components(Plan& plan, const Frame& frame) {
  const OutputPlan& output = plan.output;
  const bool is_gray = frame.component_count == 1;
  const uint32_t full_side = block_side(frame);
  const uint32_t full_mcu_width = (is_gray ? 1 : frame.max_h) * full_side;
  const uint32_t full_mcu_height = (is_gray ? 1 : frame.max_v) * full_side;
  plan.mcu_width = full_mcu_width / output.shape.reduce;
  plan.mcu_height = full_mcu_height / output.shape.reduce;
  plan.mcus_across = divide_up(frame.width, full_mcu_width);
  plan.mcus_down = divide_up(frame.height, full_mcu_height);
  const bool needs_all =
      is_cmyk_or_ycck(frame.color_space) || layout_traits(output.shape.layout).is_components();
  plan.component_count = needs_all ? frame.component_count : output.channel_count;
  for (uint32_t i = 0; i < frame.component_count; ++i) {
    const Component& source = frame.components[i];
    ComponentPlan& component = plan.components[i];
    component = {is_gray ? 1 : source.h, is_gray ? 1 : source.v};
    component.side = choose_side(plan, component, full_side);
    component.width = jp_component_side(frame.width, component.h * component.side, full_mcu_width);
    component.height =
        jp_component_side(frame.height, component.v * component.side, full_mcu_height);
    if (i >= output.yuv_channel_count || !output.yuv[i].is_stored) {
      component.enlarge = choose_enlarge(plan, component, full_side);
    }
  }
}

}  // namespace

Plan make_plan(const Parser& parser, const jetpeg_request& request, PlanCache& cache) {
  return make_plan(parser, describe(parser, has_flag(request, JETPEG_ORIENT)), request, cache);
}

Plan make_plan(const Parser& parser, const jetpeg_info& info, const jetpeg_request& request,
               PlanCache& cache) {
  const Frame& frame = parser.frame();
  Plan plan;
  ColorPlan colors;
  if (request.to_profile.size != 0) {
    plan_output(info, request);  // the limits come before the cost of the tables
    colors = plan_profiles(find_profile(parser, request), color_channels(frame), request,
                           cache.profiles);
  }
  plan.output = plan_output(info, request, &cache.taps, colors);
  plan.width = divide_up(frame.width, plan.output.shape.reduce);
  plan.height = divide_up(frame.height, plan.output.shape.reduce);
  plan_components(plan, frame);
  plan.source = source_pixels(plan);
  plan.window = choose_window(plan);
  JP_ASSERT(plan.output.crop.lies_in({plan.width, plan.height}));
  JP_ASSERT(plan.window.lies_in({plan.mcus_across, plan.mcus_down}));
  JP_ASSERT(plan.source.left >= plan.window.left * plan.mcu_width &&
            plan.source.top >= plan.window.top * plan.mcu_height &&
            plan.source.lies_in(
                {plan.window.right * plan.mcu_width, plan.window.bottom * plan.mcu_height}));
  plan.strict = has_flag(request, JETPEG_STRICT);
  plan.limits = scan_limits(request);
  plan.to_read = plan.strict ? Region{0, 0, plan.mcus_across, plan.mcus_down} : plan.window;
  return plan;
}

PixelSource pixels_of(const Plan& plan) {
  const jetpeg_output& shape = plan.output.shape;
  return {{shape.width, shape.height},
          shape.layout,
          JETPEG_MEMORY_HOST,
          plan.planes,
          place_channels(shape.layout)};
}

uint32_t color_channels(const Frame& frame) {
  if (is_cmyk_or_ycck(frame.color_space)) return 4;
  return frame.component_count < 3 ? 1 : 3;
}

void share_entropy(Plan& plan, const Plan& other) {
  plan.window = plan.window.joined_with(other.window);
  plan.component_count = std::max(plan.component_count, other.component_count);
  plan.to_read = plan.to_read.joined_with(other.to_read);
}

}  // namespace jetpeg
