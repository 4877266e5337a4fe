// Reads Huffman symbols from any bit of the unstuffed data. Bad codes, runs past a block's end and
// missing bits mean here what they mean in entropy/careful_block.h.
#ifndef JETPEG_GPU_KERNELS_SYMBOLS_H
#define JETPEG_GPU_KERNELS_SYMBOLS_H

#include "entropy/huffman_code.h"
#include "gpu/kernels/group.h"

// A symbol is its length with its value's bits, that value's size << 5, and the coefficients that
// it passes << 9.
enum { kSizeShift = 5, kAdvanceShift = 9, kSymbolIsBad = 1 << 16 };

// Tables alternate DC and AC.
JP_FUNCTION uint32_t jp_describe_symbol(uint32_t match, uint32_t table) {
  const uint32_t size = match & 15;
  const bool ends_block = size == 0 && (match & 0xFF) != 0xF0;
  const uint32_t advance = table % 2 == 0 ? 1 : (ends_block ? 64 : (match >> 4 & 15) + 1);
  return ((match >> 8) + size) | size << kSizeShift | advance << kAdvanceShift;
}

// Half of a look-up table is for the first 10 bits. Long codes are the highest ones, so the other
// half, for the 1024 highest patterns of 16 bits, holds nearly all of those without a branch.
enum { kHalfLookUp = kLookUpEntries / 2, kFirstHighPattern = 0x10000 - kHalfLookUp };

JP_FUNCTION uint32_t jp_look_up_index(uint32_t pattern) {
  return pattern >= kFirstHighPattern ? pattern - kFirstHighPattern + kHalfLookUp : pattern >> 6;
}

// Zero where the index does not settle the symbol, or there is none.
JP_FUNCTION uint16_t jp_look_up_entry(const JP_GLOBAL HuffmanCode* code, uint32_t table,
                                      uint32_t index) {
  const bool is_high = index >= kHalfLookUp;
  const uint32_t match =
      jp_match_code(code, is_high ? index - kHalfLookUp + kFirstHighPattern : index << 6);
  return (uint16_t)(match >> 8 > (is_high ? 16U : 10U) ? 0 : jp_describe_symbol(match, table));
}

typedef struct LookUps {
  uint32_t pairs[2 * kMaxTableSets * kLookUpEntries / 2];
} LookUps;

JP_FUNCTION void jp_load_look_ups(const JP_GLOBAL uint8_t* arena, const JP_GLOBAL ScanJob* scan,
                                  JP_LOCAL LookUps* look_ups) {
  const uint32_t count = scan->set_count * kLookUpEntries;
  for (uint32_t i = JP_ITEM; i < count; i += kGroupItems) {
    look_ups->pairs[i] = JP_AT(const uint32_t, scan->look_ups)[i];
  }
  JP_BARRIER();
}

// The fields of a scan that decoding needs at every step, held in registers.
typedef struct Stream {
  const JP_GLOBAL uint32_t* words;
  const JP_GLOBAL Segment* segments;
  const JP_GLOBAL HuffmanCode* codes;
  const JP_LOCAL uint16_t* look_ups;
  uint32_t sets, period;
  uint32_t last_segment;
  uint32_t segment_blocks;
  uint32_t chunk_count;
} Stream;

enum { kChunkBits = kChunkBytes * 8 };

JP_FUNCTION Stream jp_open_stream(JP_GLOBAL uint8_t* arena, uint32_t job,
                                  const JP_LOCAL LookUps* look_ups) {
  const JP_GLOBAL ScanJob* scan = JP_SCAN(job);
  Stream stream;
  stream.words = JP_AT(const uint32_t, scan->words);
  stream.segments = JP_AT(const Segment, scan->segments);
  stream.codes = JP_AT(const HuffmanCode, scan->codes);
  stream.look_ups = (const JP_LOCAL uint16_t*)look_ups->pairs;
  stream.sets = scan->sets;
  stream.period = scan->period;
  stream.last_segment = JP_STATE(job)->last_segment;
  stream.segment_blocks = scan->interval * scan->blocks_per_mcu;
  // A segment's end belongs to the chunk that holds the bit after it.
  stream.chunk_count =
      scan->mcus != 0 ? stream.segments[stream.last_segment].end_bit / kChunkBits + 1 : 0;
  return stream;
}

// A place in the data. Its state is the part that one chunk hands to the next.
typedef struct Cursor {
  uint32_t position;  // in bits
  uint32_t index;     // of the next coefficient
  uint32_t phase;     // of the block, in the tables' period
  uint32_t segment, segment_end;
  uint32_t high, low, ahead;  // the word at `position` and the next two, to hide the loads' delay
} Cursor;

JP_FUNCTION uint32_t jp_load_word(const Stream* stream, const Cursor* cursor, uint32_t word) {
  if (word * 32 >= cursor->segment_end) return 0;
  const uint32_t real_bits = cursor->segment_end - word * 32;
  return stream->words[word] & (real_bits < 32 ? ~(0xFFFFFFFFU >> real_bits) : 0xFFFFFFFFU);
}

JP_FUNCTION void jp_place_cursor(const Stream* stream, Cursor* cursor, uint32_t segment,
                                 uint32_t from_bit, uint32_t state) {
  cursor->position = from_bit + (state & 31);
  cursor->index = state >> 5 & 63;
  cursor->phase = state >> 11;
  cursor->segment = segment;
  cursor->segment_end = stream->segments[segment].end_bit;
  cursor->high = jp_load_word(stream, cursor, cursor->position / 32);
  cursor->low = jp_load_word(stream, cursor, cursor->position / 32 + 1);
  cursor->ahead = jp_load_word(stream, cursor, cursor->position / 32 + 2);
}

// State 0 is the start of an MCU at the chunk's first bit.
JP_FUNCTION Cursor jp_enter_chunk(const Stream* stream, uint32_t chunk, uint32_t state) {
  uint32_t low = 0;
  for (uint32_t high = stream->last_segment; low < high;) {
    const uint32_t middle = (low + high) / 2;
    if (stream->segments[middle].end_bit < chunk * kChunkBits) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  Cursor cursor;
  jp_place_cursor(stream, &cursor, low, chunk * kChunkBits, state);
  return cursor;
}

JP_FUNCTION void jp_enter_next_segment(const Stream* stream, Cursor* cursor) {
  jp_place_cursor(stream, cursor, cursor->segment + 1, cursor->segment_end, 0);
}

// Once the cursor has left its chunk, by less than a symbol's 31 bits.
JP_FUNCTION uint32_t jp_exit_state(const Cursor* cursor) {
  return cursor->position % 32 | cursor->index << 5 | cursor->phase << 11;
}

JP_FUNCTION uint32_t jp_peek(const Cursor* cursor) {
  return JP_FUNNEL(cursor->high, cursor->low, cursor->position % 32);
}

JP_FUNCTION uint32_t jp_next_symbol(const Stream* stream, const Cursor* cursor, uint32_t bits) {
  const uint32_t table = (stream->sets >> (2 * cursor->phase) & 3) * 2 + jp_min(cursor->index, 1);
  const uint32_t symbol = stream->look_ups[table * kLookUpEntries + jp_look_up_index(bits >> 16)];
  if (symbol != 0) return symbol;
  const uint32_t match = jp_match_code(stream->codes + table, bits >> 16);
  return jp_describe_symbol(match, table) | (match >> 8 == kBadCodeBits ? kSymbolIsBad : 0);
}

JP_FUNCTION uint32_t jp_symbol_advance(uint32_t symbol) { return symbol >> kAdvanceShift & 127; }

// Returns 1 if the symbol ends a block, else 0.
JP_FUNCTION uint32_t jp_pass_symbol(const Stream* stream, Cursor* cursor, uint32_t symbol) {
  const uint32_t word = cursor->position / 32;
  cursor->position += symbol & 31;
  if (cursor->position / 32 != word) {
    cursor->high = cursor->low;
    cursor->low = cursor->ahead;
    cursor->ahead = jp_load_word(stream, cursor, word + 3);
  }
  cursor->index += jp_symbol_advance(symbol);
  if (cursor->index < 64) return 0;
  cursor->index = 0;
  cursor->phase = cursor->phase + 1 == stream->period ? 0 : cursor->phase + 1;
  return 1;
}

#endif
