// Plain work on the caller's memory: reading pixels, copying, and zeros for an image that failed.
#ifndef JETPEG_GPU_KERNELS_ROWS_H
#define JETPEG_GPU_KERNELS_ROWS_H

#include "gpu/kernels/group.h"

// A work-item takes the same four pixels of several rows. Past a row's end, its last pixel repeats.
JP_KERNEL(jp_read_pixels) {
  const Tile tile = jp_find_tile(arena, kByReadTile, JP_GROUP);
  // A copy is known not to change when pixels are written.
  const ReadJob job = JP_AT(const ReadJob, JP_MANIFEST->reads)[tile.job];
  const uint32_t across = jp_divide_up(job.width, 4);
  const Cell cell = jp_cell(tile.index * kGroupItems + JP_ITEM, across);
  const uint32_t top = cell.row * kReadRows;
  const uint32_t end = jp_min(top + kReadRows, job.rows);
  JP_UNROLL
  for (uint32_t channel = 0; channel < 3; ++channel) {
    if ((job.channels >> channel & 1) == 0) continue;
    uint32_t offsets[4];
    JP_UNROLL
    for (uint32_t i = 0; i < 4; ++i) {
      const uint32_t x = jp_min(4 * cell.column + i, job.width - 1);
      offsets[i] = job.first_bytes[channel] + (x >> job.shifts_x[channel]) * job.strides[channel];
    }
    JP_GLOBAL Quad* out = JP_AT(Quad, job.quads) + ((uint64_t)top * across + cell.column);
    for (uint32_t y = top; y < end; ++y, out += across) {
      const JP_GLOBAL uint8_t* row = target + job.address + (y >> job.shift_y) * job.pitch;
      const uint32_t samples[4] = {row[offsets[0]], row[offsets[1]], row[offsets[2]],
                                   row[offsets[3]]};
      const TwoWords words = {jp_gather_bytes(samples, 0), 0};
      if (channel < 2) ((JP_GLOBAL uint32_t*)out)[channel] = words.low;
      if (channel == 2) ((JP_GLOBAL TwoWords*)out)[1] = words;
    }
  }
}

JP_FUNCTION uint32_t jp_gather_word(const JP_GLOBAL uint8_t* bytes) {
  return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

JP_FUNCTION Quad jp_load_16_bytes(const JP_GLOBAL uint8_t* bytes) {
  if ((size_t)bytes % 16 == 0) return *(const JP_GLOBAL Quad*)bytes;
  const Quad quad = {jp_gather_word(bytes), jp_gather_word(bytes + 4), jp_gather_word(bytes + 8),
                     jp_gather_word(bytes + 12)};
  return quad;
}

// This work-item's share, as number `item` of `items`. All but the ends is stored 16 bytes at once.
JP_FUNCTION void jp_copy_bytes(const JP_GLOBAL uint8_t* from, JP_GLOBAL uint8_t* to, uint64_t bytes,
                               uint32_t item, uint32_t items) {
  const uint64_t to_boundary = (0 - (size_t)to) % 16;
  const uint64_t start = to_boundary < bytes ? to_boundary : bytes;
  const uint64_t end = start + (bytes - start) / 16 * 16;
  JP_ROLLED
  for (uint64_t i = start + item * 16; i < end; i += items * 16) {
    *(JP_GLOBAL Quad*)(to + i) = jp_load_16_bytes(from + i);
  }
  if (item < start) to[item] = from[item];
  if (end + item < bytes) to[end + item] = from[end + item];
}

JP_KERNEL(jp_copy) {
  const Tile tile = jp_find_tile(arena, kByCopyTile, JP_GROUP);
  const CopyJob job = JP_AT(const CopyJob, JP_MANIFEST->copies)[tile.job];
  const JP_GLOBAL uint8_t* from =
      job.to_arena != 0 ? target + job.address : arena + job.arena_offset;
  JP_GLOBAL uint8_t* to = job.to_arena != 0 ? arena + job.arena_offset : target + job.address;
  if (job.rows != 0) {
    for (uint64_t row = tile.index; row < job.rows; row += job.tiles) {
      jp_copy_bytes(from + row * job.bytes, to + row * job.pitch, job.bytes, JP_ITEM, kGroupItems);
    }
    return;
  }
  const uint32_t item = tile.index * kGroupItems + JP_ITEM;
  jp_copy_bytes(from, to, job.bytes, item, job.tiles * kGroupItems);
  // Kernels load the arena's data 16 bytes at a time.
  if (job.to_arena != 0 && item < (0 - job.bytes) % 16) to[job.bytes + item] = 0;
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
