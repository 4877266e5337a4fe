// Turns DC differences into values, by running sums within tiles of MCUs and then over the tiles.
// Only their low 16 bits count.
#ifndef JETPEG_GPU_KERNELS_DC_H
#define JETPEG_GPU_KERNELS_DC_H

#include "gpu/kernels/group.h"

JP_FUNCTION uint32_t jp_block_owner(const JP_GLOBAL ScanJob* scan, uint32_t block) {
  return scan->owners >> (2 * block) & 3;
}

JP_FUNCTION uint32_t jp_scan_parts(const JP_GLOBAL ScanJob* scan) {
  return jp_block_owner(scan, scan->blocks_per_mcu - 1) + 1;
}

JP_FUNCTION uint32_t jp_wrap_dc(uint32_t sum) { return sum & (JP_FRESH | 0xFFFF); }

// An MCU without data has DC values of zero, whatever came before it.
JP_FUNCTION bool jp_resets_dc(JP_GLOBAL uint8_t* arena, uint32_t job, uint32_t mcu) {
  const JP_GLOBAL ScanJob* scan = JP_SCAN(job);
  const uint32_t segment = mcu / scan->interval;
  return mcu == segment * scan->interval || segment > JP_STATE(job)->last_segment ||
         mcu >= JP_AT(const Segment, scan->segments)[segment].end_mcu;
}

JP_KERNEL(jp_sum_dc) {
  JP_SHARED SumSpace space;
  const Tile tile = jp_find_tile(arena, kByMcuTile, JP_GROUP);
  const JP_GLOBAL ScanJob* scan = JP_SCAN(tile.job);
  if (tile.index * kGroupItems >= scan->mcus) return;
  const uint32_t mcu = tile.index * kGroupItems + JP_ITEM;
  const uint32_t blocks = mcu < scan->mcus ? scan->blocks_per_mcu : 0;
  const uint32_t start = blocks != 0 && jp_resets_dc(arena, tile.job, mcu) ? JP_FRESH : 0;
  JP_GLOBAL uint32_t* dc = JP_AT(uint32_t, scan->dc) + mcu * blocks;
  const uint32_t parts = jp_scan_parts(scan);
  uint32_t first = 0;
  for (uint32_t part = 0; part < parts; ++part) {
    uint32_t end = first;
    uint32_t term = start;
    for (; end < blocks && jp_block_owner(scan, end) == part; ++end) term += dc[end];
    const Sums sums = jp_sum_group(&space, jp_wrap_dc(term));
    for (uint32_t sum = jp_accumulate(sums.before, start); first < end; ++first) {
      sum += dc[first];
      dc[first] = sum;
    }
    if (JP_ITEM == 0) {
      JP_AT(uint32_t, scan->dc_carries)[tile.index * 4 + part] = jp_wrap_dc(sums.total);
    }
  }
  JP_REJOIN();
}

// One group for each scan.
JP_KERNEL(jp_carry_dc) {
  JP_SHARED SumSpace space;
  const JP_GLOBAL ScanJob* scan = JP_SCAN(JP_GROUP);
  if (scan->mcus == 0) return;
  const uint32_t tiles = jp_divide_up(scan->mcus, kGroupItems);
  const uint32_t parts = jp_scan_parts(scan);
  for (uint32_t part = 0; part < parts; ++part) {
    JP_GLOBAL uint32_t* carries = JP_AT(uint32_t, scan->dc_carries) + part;
    uint32_t carry = 0;
    for (uint32_t first = 0; first < tiles; first += kGroupItems) {
      const uint32_t i = first + JP_ITEM;
      const Sums sums = jp_sum_group(&space, i < tiles ? carries[i * 4] : 0);
      if (i < tiles) carries[i * 4] = jp_accumulate(carry, sums.before);
      carry = jp_wrap_dc(jp_accumulate(carry, sums.total));
    }
  }
  JP_REJOIN();
}

JP_FUNCTION int16_t jp_dc_value(const JP_GLOBAL uint8_t* arena, const JP_GLOBAL ScanJob* scan,
                                uint32_t part, uint32_t mcu, uint32_t block) {
  const uint32_t carry = JP_AT(const uint32_t, scan->dc_carries)[mcu / kGroupItems * 4 + part];
  return (int16_t)jp_accumulate(carry, JP_AT(const uint32_t, scan->dc)[block]);
}

#endif
