// One pass of a resize. The last one also turns, mirrors, pads and converts, into the caller's
// planes.
#ifndef JETPEG_GPU_KERNELS_RESIZE_H
#define JETPEG_GPU_KERNELS_RESIZE_H

#include "gpu/kernels/group.h"
#include "math/resample.h"

// `x` and `y` run along the stored axes.
JP_FUNCTION uint32_t jp_resampled_pixel(const JP_GLOBAL uint8_t* arena,
                                        const JP_LOCAL ResizeJob* job, uint32_t x, uint32_t y) {
  const JP_GLOBAL uint32_t* pixel = JP_AT(const uint32_t, job->source);
  const uint32_t width = job->source_width;
  if (job->taps == 0) return pixel[(uint64_t)y * width + x];
  const bool is_down = job->is_down != 0;
  const uint32_t output = is_down ? y : x;
  const uint32_t start = JP_AT(const uint32_t, job->starts)[output];
  const JP_GLOBAL int32_t* weight = JP_AT(const int32_t, job->weights) + output;
  pixel += (uint64_t)(is_down ? start : y) * width + (is_down ? x : start);
  const uint32_t pixel_step = is_down ? width : 1;
  const uint32_t weight_step = job->outputs;
  int32_t red = kResampleBias;
  int32_t green = kResampleBias;
  int32_t blue = kResampleBias;
  for (uint32_t left = job->taps; left != 0; --left, pixel += pixel_step, weight += weight_step) {
    const uint32_t rgb = *pixel;
    red += (int32_t)(rgb & 0xFF) * *weight;
    green += (int32_t)(rgb >> 8 & 0xFF) * *weight;
    blue += (int32_t)(rgb >> 16 & 0xFF) * *weight;
  }
  return jp_resampled(red) | jp_resampled(green) << 8 | jp_resampled(blue) << 16;
}

JP_FUNCTION uint32_t jp_placed_pixel(const JP_GLOBAL uint8_t* arena, const JP_LOCAL ResizeJob* job,
                                     uint32_t column, uint32_t row) {
  // They wrap below zero in the padding.
  uint32_t u = column - job->left;
  uint32_t v = row - job->top;
  if (u >= job->across || v >= job->down) return job->fill;
  if (job->reverses_across != 0) u = job->across - 1 - u;
  if (job->reverses_down != 0) v = job->down - 1 - v;
  return jp_resampled_pixel(arena, job, job->transposes != 0 ? v : u, job->transposes != 0 ? u : v);
}

JP_FUNCTION void jp_store_sample(JP_GLOBAL uint8_t* out, uint32_t bits, uint32_t bytes) {
  if (bytes == 4 && (size_t)out % 4 == 0) {
    *(JP_GLOBAL uint32_t*)out = bits;
  } else if (bytes == 2 && (size_t)out % 2 == 0) {
    *(JP_GLOBAL uint16_t*)out = (uint16_t)bits;
  } else {
    for (uint32_t i = 0; i < bytes; ++i) out[i] = (uint8_t)(bits >> (8 * i));
  }
}

JP_FUNCTION uint32_t jp_output_sample(const JP_GLOBAL uint8_t* arena, const JP_LOCAL ResizeJob* job,
                                      uint32_t rgb, uint32_t channel) {
  const uint32_t pixel = job->is_blue_first != 0 ? jp_swap_red_and_blue(rgb) : rgb;
  if (job->has_alpha != 0) return pixel | 0xFF000000U;
  const uint32_t sample = pixel >> (8 * channel) & 0xFF;
  return job->tables != 0 ? JP_AT(const uint32_t, job->tables)[channel * 256 + sample] : sample;
}

JP_KERNEL(jp_resize) {
  JP_SHARED ResizeJob job;
  const Tile tile = jp_find_tile(arena, kByResizeTile, JP_GROUP);
  if (JP_ITEM == 0) job = JP_AT(const ResizeJob, JP_MANIFEST->resizes)[tile.job];
  JP_BARRIER();
  // Square tiles keep the reads together when they transpose, too.
  const Cell corner = jp_cell(tile.index, jp_divide_up(job.width, kResizeTileSide));
  const uint32_t column = corner.column * kResizeTileSide + JP_ITEM % kResizeTileSide;
  const uint32_t end = jp_min((corner.row + 1) * kResizeTileSide, job.height);
  if (column >= job.width) return;
  for (uint32_t row = corner.row * kResizeTileSide + JP_ITEM / kResizeTileSide; row < end;
       row += kGroupItems / kResizeTileSide) {
    const uint32_t rgb = jp_placed_pixel(arena, &job, column, row);
    for (uint32_t channel = 0; channel < 3; ++channel) {
      if ((job.channels >> channel & 1) == 0) continue;
      jp_store_sample(
          target + job.addresses[channel] + row * job.pitches[channel] + column * job.pixel_bytes,
          jp_output_sample(arena, &job, rgb, channel), job.sample_bytes);
    }
  }
}

#endif
