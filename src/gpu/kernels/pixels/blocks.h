// From a block's bits to its samples. A work-item decodes its coefficients into local memory, and
// then transforms them in registers, where the zigzag order and the transposition cost nothing.
// Neighbours take neighbouring blocks of one component, so they write neighbouring bytes of a row.
#pragma once

#include "gpu/kernels/entropy/dc.h"
#include "math/idct.h"

typedef struct BlockMemory {
  Quad coefficients[64 * kGroupItems / 8];  // int16_t[index][work-item], dequantised
  Quad values[kLookUpEntries / 4];
  uint32_t quant[64];
} BlockMemory;

// Where a block's AC coefficients come from.
typedef struct BlockBits {
  const JP_GLOBAL uint32_t* words;
  const JP_GLOBAL TableSet* set;
  const JP_GLOBAL HuffmanCode* codes;
  uint32_t first_bit;
  uint32_t end_bit;  // of the segment, if the block may reach it
} BlockBits;

JP_FUNCTION uint32_t jp_block_word(const BlockBits* source, uint32_t word, bool may_run_out) {
  if (!may_run_out) return source->words[word];
  if (word * 32 >= source->end_bit) return 0;
  return jp_cut_bits(source->words[word], source->end_bit - word * 32);
}

// Decodes as in T.81 F.2.2.2. A symbol without a value stores a harmless zero. As in libjpeg-turbo,
// a run past the block's end lands on its last coefficient.
JP_FUNCTION void jp_decode_ac(const BlockBits* source, const JP_LOCAL BlockMemory* shared,
                              JP_LOCAL int16_t* block, bool may_run_out) {
  uint32_t word = source->first_bit / 32;
  uint32_t high = jp_block_word(source, word, may_run_out);
  uint32_t low = jp_block_word(source, ++word, may_run_out);
  uint32_t ahead = jp_block_word(source, ++word, may_run_out);  // hides the loads' latency
  uint32_t position = source->first_bit % 32;  // with the latest coefficient's index
  uint32_t value = 0;
  for (;;) {
    const uint32_t bits = JP_FUNNEL(high, low, position);
    uint32_t entry = ((const JP_LOCAL uint32_t*)shared->values)[bits >> (32 - kLookUpBits)];
    if (entry == 0) {
      entry = jp_value_entry(jp_long_symbol(source->set, source->codes, false, bits), bits);
    }
    position += entry >> 16;
    value = jp_passed_bits(bits, entry >> 16) + entry;
    if (position >= 63 << kIndexShift) break;
    const uint32_t index = position >> kIndexShift;
    block[index * kGroupItems] = (int16_t)jp_dequantise((int32_t)value, shared->quant[index]);
    if ((position & 32) != 0) {
      position -= 32;
      high = low;
      low = ahead;
      ahead = jp_block_word(source, ++word, may_run_out);
    }
  }
  block[63 * kGroupItems] = (int16_t)jp_dequantise((int32_t)value, shared->quant[63]);
}

JP_FUNCTION void jp_decode_own_block(const JP_GLOBAL uint8_t* arena, const JP_GLOBAL ScanDesc* scan,
                                     uint32_t set, uint32_t mcu, BlockStart start,
                                     const JP_LOCAL BlockMemory* shared, JP_LOCAL int16_t* block) {
  BlockBits source = {JP_AT(const uint32_t, scan->words), JP_AT(const TableSet, scan->tables) + set,
                      JP_AT(const HuffmanCode, scan->codes) + 2 * set, start.ac_bit, 0};
  if ((start.dc & kRunsOutOfData) != 0) {
    source.end_bit = JP_AT(const Segment, scan->segments)[mcu / scan->interval].end_bit;
    jp_decode_ac(&source, shared, block, true);
  } else if (start.ac_bit != 0) {
    jp_decode_ac(&source, shared, block, false);
  }
}

// For coefficients that the host or the repair kernel has decoded.
JP_FUNCTION void jp_fetch_block(const JP_GLOBAL Quad* from, const JP_LOCAL BlockMemory* shared,
                                JP_LOCAL int16_t* block) {
  JP_ROLLED
  for (uint32_t first = 0; first < 64; first += 8) {
    const Quad quad = from[first / 8];
    const uint32_t pairs[4] = {quad.x, quad.y, quad.z, quad.w};
    JP_UNROLL
    for (uint32_t i = 0; i < 8; ++i) {
      block[(first + i) * kGroupItems] =
          (int16_t)jp_dequantise((int32_t)(pairs[i / 2] >> (i % 2 * 16)), shared->quant[first + i]);
    }
  }
}

JP_FUNCTION uint32_t jp_pack_bytes(const int32_t* bytes) {
  return jp_gather_bytes((const uint32_t*)bytes, 0);
}

JP_FUNCTION void jp_write_reduced(const JP_LOCAL int16_t* block, int32_t side,
                                  JP_GLOBAL uint8_t* out, uint32_t pitch) {
  int32_t zigzag[64];
  JP_UNROLL
  for (uint32_t i = 0; i < 64; ++i) zigzag[i] = block[i * kGroupItems];
  int32_t samples[16];
  jp_idct_block(zigzag, side, samples);
  JP_UNROLL
  for (int32_t y = 0; y < side; ++y, out += pitch) {
    if (side == 4) {
      *(JP_GLOBAL uint32_t*)out = jp_pack_bytes(samples + 4 * y);
    } else {
      *(JP_GLOBAL uint16_t*)out = (uint16_t)(samples[2 * y] | samples[2 * y + 1] << 8);
    }
  }
}

JP_FUNCTION void jp_write_samples(const JP_LOCAL int16_t* block, JP_GLOBAL TwoWords* out,
                                  uint32_t across) {
  int32_t columns[8][8];
  JP_UNROLL
  for (uint32_t x = 0; x < 8; ++x) {
    JP_UNROLL
    for (uint32_t y = 0; y < 8; ++y) columns[x][y] = block[kZigzagIndex[y * 8 + x] * kGroupItems];
    jp_idct_column(columns[x]);
  }
  JP_UNROLL
  for (uint32_t y = 0; y < 8; ++y, out += across) {
    int32_t line[8];
    JP_UNROLL
    for (uint32_t x = 0; x < 8; ++x) line[x] = columns[x][y];
    jp_idct_row(line);
    const TwoWords row = {jp_pack_bytes(line), jp_pack_bytes(line + 4)};
    *out = row;
  }
}

JP_KERNEL(jp_decode_blocks, kRegisters80) {
  JP_SHARED BlockMemory shared;
  const Tile tile = jp_find_tile(arena, kByBlockTile, JP_GROUP);
  const JP_GLOBAL ComponentDesc* component =
      JP_AT(const ComponentDesc, JP_MANIFEST->components) + tile.desc;
  const uint32_t across = component->across;
  if (tile.index * kGroupItems >= across * component->down) return;
  const JP_GLOBAL ScanDesc* scan = JP_SCAN(component->scan);
  const bool has_bits = component->scan != kNoScan && JP_STATE(component->scan)->is_repaired == 0;
  const uint32_t set = has_bits ? jp_block_set(scan, component->first_in_mcu) : 0;
  if (has_bits) {
    const Quad zeros = {0, 0, 0, 0};
    const JP_GLOBAL Quad* values =
        (const JP_GLOBAL Quad*)JP_AT(const TableSet, scan->tables)[set].values;
    JP_UNROLL
    for (uint32_t i = 0; i < kLookUpEntries / 4; i += kGroupItems) {
      shared.values[i + JP_ITEM] = values[i + JP_ITEM];
    }
    JP_UNROLL
    for (uint32_t i = 0; i < 8; ++i) shared.coefficients[i * kGroupItems + JP_ITEM] = zeros;
  }
  if (JP_ITEM < 64) shared.quant[JP_ITEM] = component->quant[JP_ITEM];
  JP_BARRIER();

  const Cell cell = jp_cell(tile.index * kGroupItems + JP_ITEM, across);
  if (cell.row < component->down) {
    // Each way, `row` counts MCUs and `column` is the block within its MCU.
    const Cell x = jp_cell(component->left + cell.column, component->h);
    const Cell y = jp_cell(component->top + cell.row, component->v);
    const uint64_t starts = component->row_starts;
    const uint32_t mcu =
        (starts != 0 ? JP_AT(const uint32_t, starts)[y.row] : y.row * component->mcus_across) +
        x.row;
    const uint32_t number = mcu * component->blocks_per_mcu + component->first_in_mcu +
                            y.column * component->h + x.column;
    const uint32_t side = component->side;
    JP_LOCAL int16_t* block = (JP_LOCAL int16_t*)shared.coefficients + jp_own_column();
    if (has_bits) {
      const BlockStart start = JP_AT(const BlockStart, scan->blocks)[number];
      const int16_t dc = jp_dc_value(arena, scan, component->scan_component, mcu, start);
      if (side != 1) jp_decode_own_block(arena, scan, set, mcu, start, &shared, block);
      block[0] = (int16_t)jp_dequantise(dc, shared.quant[0]);
    } else {
      const uint64_t stored = number - component->first_stored;
      jp_fetch_block(JP_AT(const Quad, component->coefficients) + stored * 8, &shared, block);
    }

    JP_GLOBAL uint8_t* corner =
        arena + component->samples + ((uint64_t)cell.row * side * across + cell.column) * side;
    // Constant sides keep the arrays in registers.
    if (side == 8) {
      jp_write_samples(block, (JP_GLOBAL TwoWords*)corner, across);
    } else if (side == 4) {
      jp_write_reduced(block, 4, corner, 4 * across);
    } else if (side == 2) {
      jp_write_reduced(block, 2, corner, 2 * across);
    } else {
      *corner = (uint8_t)jp_block_level(block[0]);
    }
  }
  JP_REJOIN();
}
