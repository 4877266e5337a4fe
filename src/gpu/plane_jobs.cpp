#include "gpu/plane_jobs.h"

#include <algorithm>

namespace jetpeg::gpu {
namespace {

struct Element {
  uint32_t kind, bytes, channel;
};

Element element_of(uint32_t layout, uint32_t plane) {
  switch (layout) {
    case JETPEG_LAYOUT_RGB:
      return {kElementRgb, 3, 0};
    case JETPEG_LAYOUT_BGR:
      return {kElementBgr, 3, 0};
    case JETPEG_LAYOUT_RGBA:
      return {kElementRgb, 4, 0};
    case JETPEG_LAYOUT_BGRA:
      return {kElementBgr, 4, 0};
    case JETPEG_LAYOUT_RGB_PLANAR:
      return {kElementColor, 1, plane};
    case JETPEG_LAYOUT_BGR_PLANAR:
      return {kElementColor, 1, 2 - plane};
    case JETPEG_LAYOUT_YUYV:
      return {kElementYuyv, 4, 0};
    default:
      if (layout == JETPEG_LAYOUT_YUV_SEMIPLANAR && plane == 1) return {kElementUv, 2, 1};
      return {kElementYuv, 1, plane};
  }
}

uint32_t source_color(const Plan& plan) {
  if (plan.color_space == JETPEG_COLOR_RGB) return kSourceRgb;
  return plan.component_count == 1 ? kSourceGray : kSourceYcc;
}

}  // namespace

PlaneJob describe_plane(const Plan& plan, uint32_t plane, const SampleSources& sources) {
  const OutputPlan& output = plan.output;
  const Element element = element_of(output.shape.layout, plane);
  PlaneJob job{};
  std::ranges::copy(sources, job.sources);
  for (uint32_t i = 0; i < output.yuv_channel_count; ++i) {
    const auto& [step_x, step_y, is_stored, samples] = output.yuv[i];
    job.channels[i] = {step_x, step_y, is_stored ? 1U : 0U, samples.left, samples.top};
  }
  job.element = element.kind;
  job.element_bytes = element.bytes;
  job.channel = element.channel;
  job.elements = static_cast<uint32_t>(output.shape.planes[plane].row_bytes / element.bytes);
  job.rows = static_cast<uint32_t>(output.shape.planes[plane].rows);
  job.left = output.crop.left;
  job.top = output.crop.top;
  job.right = output.crop.right;
  job.width = plan.width;
  job.height = plan.height;
  job.max_h = plan.max_h;
  job.max_v = plan.max_v;
  job.color = source_color(plan);
  return job;
}

uint32_t count_tiles(const PlaneJob& job) {
  return divide_up(jp_quads_across(job.elements) * job.rows, kPlaneTileQuads);
}

}  // namespace jetpeg::gpu
