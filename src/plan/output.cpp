#include "plan/output.h"

#include <algorithm>
#include <span>
#include <utility>

#include "base/failure.h"
#include "base/scratch.h"

namespace jetpeg {
namespace {

using Steps = std::pair<uint32_t, uint32_t>;

void check_info(const jetpeg_info& info) {
  const auto is_side = [](uint32_t side) { return side >= 1 && side <= 65535; };
  const auto has_factors = [](const jetpeg_component& component) {
    return component.sampling_x - 1 < 4 && component.sampling_y - 1 < 4;
  };
  if (!is_side(info.width) || !is_side(info.height) ||
      info.component_count - 1 >= JETPEG_MAX_PLANES ||
      !std::ranges::all_of(std::span(info.components, info.component_count), has_factors)) {
    fail(JETPEG_ERROR_INVALID_ARGUMENT, "the info was not filled by jetpeg_read_info");
  }
}

void check_supported(const jetpeg_info& info) {
  const auto refuse = [](const auto&... kind) {
    fail(JETPEG_ERROR_UNSUPPORTED, kind..., " is not supported");
  };
  if (info.process == JETPEG_PROCESS_LOSSLESS) refuse("lossless JPEG");
  if (info.coding != JETPEG_CODING_HUFFMAN) refuse("arithmetic coding");
  if (info.bits_per_sample != 8) refuse(info.bits_per_sample, "-bit JPEG");
  if (info.component_count == 4) refuse("JPEG with four components (CMYK or YCCK)");
  if (info.component_count == 2) refuse("JPEG with two components");
}

void check_request(const jetpeg_request& request) {
  if (request.layout > JETPEG_LAYOUT_NATIVE) {
    fail(JETPEG_ERROR_INVALID_ARGUMENT, "there is no layout ", request.layout);
  }
  if ((request.flags & ~uint32_t{JETPEG_STRICT}) != 0) {
    fail(JETPEG_ERROR_INVALID_ARGUMENT, "the request's flags, ", request.flags,
         ", hold an unknown bit");
  }
  if (request.chroma_step_x == 0 && request.chroma_step_y == 0) return;
  if (request.layout != JETPEG_LAYOUT_YUV_PLANAR &&
      request.layout != JETPEG_LAYOUT_YUV_SEMIPLANAR) {
    fail(JETPEG_ERROR_INVALID_ARGUMENT, "chroma steps need a planar or semi-planar YUV layout");
  }
  for (const uint32_t step : {request.chroma_step_x, request.chroma_step_y}) {
    if (step != 1 && step != 2 && step != 4) {
      fail(JETPEG_ERROR_INVALID_ARGUMENT, "a chroma step is 1, 2 or 4, not ", step);
    }
  }
}

void check_pixel_limit(const jetpeg_info& info, const jetpeg_request& request) {
  const uint64_t limit = request.max_pixels != 0 ? request.max_pixels : JETPEG_DEFAULT_MAX_PIXELS;
  if (uint64_t{info.width} * info.height > limit) {
    fail(JETPEG_ERROR_TOO_MANY_PIXELS, info.width, "x", info.height, " is over the limit of ",
         limit, " pixels");
  }
}

Region resolve_crop(const jetpeg_info& info, const jetpeg_rect& crop) {
  const auto [left, top, right, bottom] = crop;
  if ((left | top | right | bottom) == 0) return {0, 0, info.width, info.height};
  const bool is_empty = left >= right || top >= bottom;
  if (is_empty || left < 0 || top < 0 || std::cmp_greater(right, info.width) ||
      std::cmp_greater(bottom, info.height)) {
    fail(JETPEG_ERROR_BAD_REGION, "the crop ", left, ",", top, ",", right, ",", bottom,
         is_empty ? " is empty; the picture is 0,0," : " reaches outside the picture 0,0,",
         info.width, ",", info.height);
  }
  return {static_cast<uint32_t>(left), static_cast<uint32_t>(top), static_cast<uint32_t>(right),
          static_cast<uint32_t>(bottom)};
}

// The steps at which the file stores a YUV channel; 0 x 0 if it does not, or not at whole steps.
Steps stored_steps(const jetpeg_info& info, uint32_t channel) {
  if (info.color_space == JETPEG_COLOR_RGB || channel >= info.component_count) return {};
  Steps most;
  for (const jetpeg_component& component : std::span(info.components, info.component_count)) {
    most = {std::max(most.first, component.sampling_x),
            std::max(most.second, component.sampling_y)};
  }
  const jetpeg_component& own = info.components[channel];
  if (most.first % own.sampling_x != 0 || most.second % own.sampling_y != 0) return {};
  return {most.first / own.sampling_x, most.second / own.sampling_y};
}

uint32_t resolve_layout(const jetpeg_info& info, const jetpeg_request& request) {
  const bool keeps_chroma =
      request.chroma_step_x == 0 &&
      (request.layout == JETPEG_LAYOUT_NATIVE || request.layout == JETPEG_LAYOUT_YUV_PLANAR ||
       request.layout == JETPEG_LAYOUT_YUV_SEMIPLANAR);
  if (keeps_chroma && info.component_count == 1) return JETPEG_LAYOUT_Y;
  if (request.layout != JETPEG_LAYOUT_NATIVE) return request.layout;
  const Steps chroma = stored_steps(info, 1);
  if (stored_steps(info, 0) == Steps{1, 1} && chroma == stored_steps(info, 2)) {
    if (chroma == Steps{2, 2}) return JETPEG_LAYOUT_YUV_SEMIPLANAR;
    if (chroma == Steps{2, 1}) return JETPEG_LAYOUT_YUYV;
  }
  return JETPEG_LAYOUT_YUV_PLANAR;
}

Steps wanted_steps(const jetpeg_info& info, const jetpeg_request& request, uint32_t layout,
                   uint32_t channel) {
  if (channel == 0) return {1, 1};
  if (layout == JETPEG_LAYOUT_YUYV) return {2, 1};
  if (request.chroma_step_x != 0) return {request.chroma_step_x, request.chroma_step_y};
  const Steps own = stored_steps(info, layout == JETPEG_LAYOUT_YUV_SEMIPLANAR ? 1 : channel);
  return own == Steps{} ? Steps{1, 1} : own;
}

YuvChannel plan_channel(const Region& crop, Steps steps, Steps stored) {
  const auto [step_x, step_y] = steps;
  const uint32_t left = crop.left / step_x;
  const uint32_t top = crop.top / step_y;
  return {
      step_x,
      step_y,
      steps == stored,
      {left, top, left + divide_up(crop.width(), step_x), top + divide_up(crop.height(), step_y)}};
}

void size_planes(OutputPlan& plan) {
  jetpeg_output& shape = plan.shape;
  const auto add = [&shape](const Region& samples, size_t bytes_each) {
    shape.planes[shape.plane_count++] = {samples.width() * bytes_each, samples.height()};
    shape.total_bytes += samples.width() * bytes_each * samples.height();
  };
  switch (shape.layout) {
    case JETPEG_LAYOUT_RGB:
    case JETPEG_LAYOUT_BGR:
      return add(plan.crop, 3);
    case JETPEG_LAYOUT_RGBA:
    case JETPEG_LAYOUT_BGRA:
      return add(plan.crop, 4);
    case JETPEG_LAYOUT_RGB_PLANAR:
    case JETPEG_LAYOUT_BGR_PLANAR:
      for (int plane = 0; plane < 3; ++plane) add(plan.crop, 1);
      return;
    case JETPEG_LAYOUT_YUYV:
      return add(plan.yuv[1].samples, 4);
    case JETPEG_LAYOUT_YUV_SEMIPLANAR:
      add(plan.crop, 1);
      return add(plan.yuv[1].samples, 2);
    default:
      for (uint32_t i = 0; i < plan.yuv_channel_count; ++i) add(plan.yuv[i].samples, 1);
  }
}

}  // namespace

OutputPlan plan_output(const jetpeg_info& info, const jetpeg_request& request) {
  check_info(info);
  check_request(request);
  check_supported(info);
  check_pixel_limit(info, request);

  OutputPlan plan;
  plan.crop = resolve_crop(info, request.crop);
  const uint32_t layout = resolve_layout(info, request);
  plan.shape.struct_size = sizeof plan.shape;
  plan.shape.width = plan.crop.width();
  plan.shape.height = plan.crop.height();
  plan.shape.layout = layout;
  if (layout >= JETPEG_LAYOUT_Y) plan.yuv_channel_count = layout == JETPEG_LAYOUT_Y ? 1 : 3;
  for (uint32_t i = 0; i < plan.yuv_channel_count; ++i) {
    plan.yuv[i] =
        plan_channel(plan.crop, wanted_steps(info, request, layout, i), stored_steps(info, i));
  }
  size_planes(plan);
  return plan;
}

}  // namespace jetpeg
