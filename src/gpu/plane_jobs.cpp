#include "gpu/plane_jobs.h"

#include <algorithm>
#include <span>

#include "math/chroma.h"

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
    case JETPEG_LAYOUT_UYVY:
      return {kElementUyvy, 4, 0};
    case JETPEG_LAYOUT_YUV:
      return {kElementPacked, 3, 0};
    case JETPEG_LAYOUT_YUVA:
      return {kElementPacked, 4, 0};
    default:
      if (layout == JETPEG_LAYOUT_YUV_SEMIPLANAR && plane == 1) return {kElementPacked, 2, 1};
      return {kElementYuv, 1, plane};
  }
}

uint32_t source_color(const Plan& plan) {
  if (plan.output.mix) return kSourceMixed;
  if (plan.output.color_space == JETPEG_COLOR_RGB) return kSourceRgb;
  return plan.component_count == 1 ? kSourceGray : kSourceYcc;
}

// Y, U and V that the file has just as they are wanted are like the channels of an RGB file, which
// the kernel reads four at a time.
void treat_stored_as_rgb(PlaneJob& job) {
  const bool is_gray = job.element == kElementGrayQuads;
  if (job.element != kElementYuv && job.element != kElementPacked && !is_gray) return;
  const std::span channels(job.channels + job.channel,
                           is_gray ? 1 : std::min(job.element_bytes, 3U));
  if (std::ranges::count(channels, 0U, &ChannelSteps::is_stored) != 0) return;
  for (size_t i = 0; i < channels.size(); ++i) {
    SampleSource& source = job.sources[i] = job.sources[job.channel + i];
    source.left -= channels[i].left;  // both wrap below zero
    source.top -= channels[i].top;
    source.enlarge = kEnlargeNone;
  }
  job.element = is_gray ? kElementQuads : kElementRgb;
  job.color = is_gray ? kSourceGray : kSourceRgb;
  job.component_count = static_cast<uint32_t>(channels.size());
  job.left = job.top = 0;
}

PlaneJob describe(const Plan& plan, const SampleSources& sources, const Element& element,
                  Size elements) {
  const OutputPlan& output = plan.output;
  PlaneJob job{};
  std::ranges::copy(sources, job.sources);
  for (uint32_t i = 0; i < output.yuv_channel_count; ++i) {
    const auto& [step_x, step_y, is_stored, samples] = output.yuv[i];
    job.channels[i] = {step_x, step_y, is_stored ? 1U : 0U, samples.left, samples.top};
  }
  job.element = element.kind;
  job.element_bytes = element.bytes;
  job.channel = element.channel;
  job.elements = elements.width;
  job.rows = elements.height;
  job.left = output.crop.left;
  job.top = output.crop.top;
  job.right = output.crop.right;
  job.width = plan.width;
  job.height = plan.height;
  job.mcu_width = plan.mcu_width;
  job.mcu_height = plan.mcu_height;
  job.color = source_color(plan);
  job.component_count = plan.component_count;
  if (output.mix) std::memcpy(job.matrix, output.mix->data(), sizeof job.matrix);
  treat_stored_as_rgb(job);
  return job;
}

}  // namespace

PlaneJob describe_plane(const Plan& plan, uint32_t plane, const SampleSources& sources) {
  const Element element = element_of(plan.output.shape.layout, plane);
  const auto [row_bytes, rows] = plan.planes[plane].size;
  return describe(plan, sources, element,
                  {static_cast<uint32_t>(row_bytes / element.bytes), static_cast<uint32_t>(rows)});
}

PlaneJob describe_pixels_to_resize(const Plan& plan, const SampleSources& sources) {
  const uint32_t kind = plan.output.yuv_channel_count == 0 ? kElementQuads : kElementGrayQuads;
  return describe(plan, sources, {kind, 4, 0}, plan.output.crop.size());
}

uint32_t count_tiles(const PlaneJob& job) {
  const uint32_t strands_down = divide_up(job.rows, kBandRows) * kStrandStep;
  return divide_up(jp_quads_across(job.elements) * strands_down, kGroupItems);
}

}  // namespace jetpeg::gpu
