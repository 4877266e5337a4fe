// The inverse DCT. Each work-item keeps a whole block in registers, so the zigzag order and the
// transposition cost nothing, and neighbours write neighbouring bytes of a row.
#ifndef JETPEG_GPU_KERNELS_TRANSFORM_H
#define JETPEG_GPU_KERNELS_TRANSFORM_H

#include "gpu/kernels/dc.h"
#include "math/idct.h"

JP_FUNCTION void jp_dequantise_pair(uint32_t coefficients, uint32_t quantisers, int32_t* out) {
  out[0] = jp_dequantise((int32_t)(coefficients & 0xFFFF), quantisers & 0xFFFF);
  out[1] = jp_dequantise((int32_t)(coefficients >> 16), quantisers >> 16);
}

JP_FUNCTION uint32_t jp_pack_bytes(const int32_t* bytes) {
  return (uint32_t)bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 |
         (uint32_t)bytes[3] << 24;
}

JP_FUNCTION void jp_write_reduced(const int32_t* zigzag, int32_t side, JP_GLOBAL uint8_t* out,
                                  uint32_t pitch) {
  int32_t samples[16];
  jp_reduced_idct(zigzag, side, samples);
  JP_UNROLL
  for (int32_t y = 0; y < side; ++y, out += pitch) {
    if (side == 4) {
      *(JP_GLOBAL uint32_t*)out = jp_pack_bytes(samples + 4 * y);
    } else {
      *(JP_GLOBAL uint16_t*)out = (uint16_t)(samples[2 * y] | samples[2 * y + 1] << 8);
    }
  }
}

JP_KERNEL(jp_idct) {
  const Tile tile = jp_find_tile(arena, kByBlockTile, JP_GROUP);
  const JP_GLOBAL ComponentJob* job = JP_AT(const ComponentJob, JP_MANIFEST->components) + tile.job;
  const uint32_t across = job->across;
  const Cell cell = jp_cell(tile.index * kGroupItems + JP_ITEM, across);
  if (cell.row >= job->down) return;
  // The MCU is the `row` of these, and the block's place in it their `column`.
  const Cell x = jp_cell(job->left + cell.column, job->h);
  const Cell y = jp_cell(job->top + cell.row, job->v);
  const uint32_t mcu = y.row * job->mcus_across + x.row;
  const uint32_t block =
      mcu * job->blocks_per_mcu + job->first_in_mcu + y.column * job->h + x.column;

  const JP_GLOBAL uint4* parts =
      JP_AT(const uint4, job->coefficients) + (uint64_t)(block - job->first_stored) * 8;
  int32_t zigzag[64];
  JP_UNROLL
  for (uint32_t i = 0; i < 8; ++i) {
    const uint4 part = parts[i];
    const uint4 quant = ((const JP_GLOBAL uint4*)job->quant)[i];
    jp_dequantise_pair(part.x, quant.x, zigzag + 8 * i);
    jp_dequantise_pair(part.y, quant.y, zigzag + 8 * i + 2);
    jp_dequantise_pair(part.z, quant.z, zigzag + 8 * i + 4);
    jp_dequantise_pair(part.w, quant.w, zigzag + 8 * i + 6);
  }
  if (job->scan != kNoScan) {
    zigzag[0] = jp_dequantise(jp_dc_value(arena, JP_SCAN(job->scan), job->scan_part, mcu, block),
                              job->quant[0]);
  }

  const uint32_t side = job->side;
  JP_GLOBAL uint8_t* corner =
      arena + job->samples + ((uint64_t)cell.row * side * across + cell.column) * side;
  // Constant sides keep the arrays in registers.
  if (side == 1) *corner = (uint8_t)jp_block_level(zigzag[0]);
  if (side == 2) jp_write_reduced(zigzag, 2, corner, 2 * across);
  if (side == 4) jp_write_reduced(zigzag, 4, corner, 4 * across);
  if (side != 8) return;

  int32_t columns[8][8];
  JP_UNROLL
  for (uint32_t i = 0; i < 8; ++i) {
    JP_UNROLL
    for (uint32_t j = 0; j < 8; ++j) columns[i][j] = zigzag[kZigzagIndex[j * 8 + i]];
    jp_idct_column(columns[i]);
  }
  JP_GLOBAL uint64_t* out = (JP_GLOBAL uint64_t*)corner;
  JP_UNROLL
  for (uint32_t j = 0; j < 8; ++j) {
    int32_t line[8];
    JP_UNROLL
    for (uint32_t i = 0; i < 8; ++i) line[i] = columns[i][j];
    jp_idct_row(line);
    out[j * across] = jp_pack_bytes(line) | (uint64_t)jp_pack_bytes(line + 4) << 32;
  }
}

#endif
