// Colour conversion, subsampling, the forward DCT and quantisation, a block to each work-item.
#ifndef JETPEG_GPU_KERNELS_FORWARD_H
#define JETPEG_GPU_KERNELS_FORWARD_H

#include "gpu/kernels/encode_jobs.h"
#include "gpu/kernels/group.h"
#include "math/color.h"
#include "math/fdct.h"

// Past the right edge the last pixel repeats, and below the picture the last row of samples.
JP_FUNCTION int32_t jp_forward_sample(const JP_GLOBAL uint8_t* arena,
                                      const JP_LOCAL ForwardJob* job, uint32_t x, uint32_t y) {
  const uint32_t step_x = job->step_x;
  const uint32_t step_y = job->step_y;
  const uint32_t top = jp_min(y, (job->height - 1) >> (step_y - 1)) * step_y;
  uint32_t sum = 0;
  for (uint32_t i = 0; i < step_x * step_y; ++i) {
    const uint32_t row = jp_min(top + (i >> (step_x / 2)), job->height - 1);
    const uint32_t column = jp_min(x * step_x + (i & (step_x - 1)), job->width - 1);
    const int32_t pixel = JP_AT(const int32_t, job->pixels)[(uint64_t)row * job->width + column];
    sum +=
        (uint32_t)jp_mix(job->weights[0] * (pixel & 0xFF) + job->weights[1] * (pixel >> 8 & 0xFF) +
                             job->weights[2] * (pixel >> 16 & 0xFF),
                         job->weights[3]);
  }
  return (int32_t)jp_downsample(sum, step_x, step_y, x);
}

JP_KERNEL(jp_forward_dct) {
  JP_SHARED ForwardJob job;
  const Tile tile = jp_find_tile(arena, kByForwardTile, JP_GROUP);
  if (JP_ITEM == 0) job = JP_AT(const ForwardJob, JP_MANIFEST->forwards)[tile.job];
  JP_BARRIER();
  const Cell cell = jp_cell(tile.index * kGroupItems + JP_ITEM, job.across);
  if (cell.row >= job.down) return;
  // A block that only fills its MCU takes the DC of the one before it there. Just the first
  // component has such blocks, and its MCUs are at most two blocks high.
  const bool is_below = cell.row >= job.real_down;
  const bool is_real = !is_below && cell.column < job.real_across;
  const uint32_t left =
      8 * jp_min(cell.column | (is_below ? job.luma_h - 1 : 0), job.real_across - 1);
  const uint32_t top = 8 * jp_min(cell.row, job.real_down - 1);

  int32_t rows[8][8];
  JP_UNROLL
  for (uint32_t y = 0; y < 8; ++y) {
    JP_UNROLL
    for (uint32_t x = 0; x < 8; ++x)
      rows[y][x] = jp_forward_sample(arena, &job, left + x, top + y) - 128;
    jp_fdct_line(rows[y], kForwardRowShift);
  }
  uint32_t zigzag[64];
  JP_UNROLL
  for (uint32_t x = 0; x < 8; ++x) {
    int32_t column[8];
    JP_UNROLL
    for (uint32_t y = 0; y < 8; ++y) column[y] = rows[y][x];
    jp_fdct_line(column, kForwardColumnShift);
    JP_UNROLL
    for (uint32_t y = 0; y < 8; ++y) {
      const uint32_t index = kZigzagIndex[y * 8 + x];
      zigzag[index] =
          is_real || index == 0 ? (uint32_t)jp_quantise(column[y], job.quant[index]) & 0xFFFF : 0;
    }
  }

  const Cell x = jp_cell(cell.column, job.h);
  const Cell y = jp_cell(cell.row, job.v);
  const uint32_t block = (y.row * job.mcus_across + x.row) * job.blocks_per_mcu + job.first_in_mcu +
                         y.column * job.h + x.column;
  JP_GLOBAL uint64_t* out = JP_AT(uint64_t, job.blocks) + (uint64_t)block * 16;
  JP_UNROLL
  for (uint32_t i = 0; i < 64; i += 4) {
    out[i / 4] = (zigzag[i] | zigzag[i + 1] << 16) | (uint64_t)(zigzag[i + 2] | zigzag[i + 3] << 16)
                                                         << 32;
  }
}

#endif
