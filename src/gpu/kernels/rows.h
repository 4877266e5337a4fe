// Plain work on the caller's rows: reading pixels to resize, and zeros for an image that failed.
#ifndef JETPEG_GPU_KERNELS_ROWS_H
#define JETPEG_GPU_KERNELS_ROWS_H

#include "gpu/kernels/group.h"

JP_KERNEL(jp_read_pixels) {
  const Tile tile = jp_find_tile(arena, kByReadTile, JP_GROUP);
  const ReadJob job = JP_AT(const ReadJob, JP_MANIFEST->reads)[tile.job];
  for (uint32_t i = 0; i < kReadTilePixels; i += kGroupItems) {
    const uint32_t number = tile.index * kReadTilePixels + i + JP_ITEM;
    const Cell cell = jp_cell(number, job.width);
    if (cell.row >= job.rows) break;
    const JP_GLOBAL uint8_t* in =
        target + job.address + cell.row * job.pitch + cell.column * job.pixel_bytes;
    JP_GLOBAL uint8_t* out = arena + job.pixels + (uint64_t)number * 4;
    if (job.pixel_bytes > 1) {
      const uint32_t pixel = (uint32_t)(in[0] | in[1] << 8 | in[2] << 16);
      *(JP_GLOBAL uint32_t*)out = job.first_color == 0 ? pixel : jp_swap_red_and_blue(pixel);
    } else if (job.first_color == kAllColors) {
      *(JP_GLOBAL uint32_t*)out = in[0] * 0x010101U;
    } else {
      out[job.first_color] = in[0];
      if (job.first_color == 0) out[3] = 0;
    }
  }
}

JP_KERNEL(jp_blank) {
  const Tile tile = jp_find_tile(arena, kByBlankTile, JP_GROUP);
  const BlankJob job = JP_AT(const BlankJob, JP_MANIFEST->blanks)[tile.job];
  uint32_t has_failed = job.has_failed;
  for (uint32_t i = 0; i < job.scan_count; ++i)
    has_failed |= JP_STATE(job.first_scan + i)->warnings;
  if (has_failed == 0) return;
  const uint32_t end = jp_min((tile.index + 1) * job.rows_per_tile, job.rows);
  for (uint32_t row = tile.index * job.rows_per_tile; row < end; ++row) {
    JP_GLOBAL uint8_t* out = target + job.address + row * job.pitch;
    for (uint64_t i = JP_ITEM; i < job.row_bytes; i += kGroupItems) out[i] = 0;
  }
}

#endif
