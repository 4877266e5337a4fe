// Decodes every chunk from its true state, into zeroed blocks. Only now can damage be told from a
// wrong guess.
#ifndef JETPEG_GPU_KERNELS_COEFFICIENTS_H
#define JETPEG_GPU_KERNELS_COEFFICIENTS_H

#include "entropy/bit_reader.h"
#include "gpu/kernels/synchronise.h"

typedef struct BlockWriter {
  JP_GLOBAL uint32_t* dc;
  JP_GLOBAL int16_t* coefficients;
  uint32_t first_stored, stored_count;
  uint32_t block;  // in the scan
  uint32_t warnings;
} BlockWriter;

JP_FUNCTION void jp_write_symbol(const Stream* stream, Cursor* cursor, BlockWriter* writer) {
  const uint32_t bits = jp_peek(cursor);
  const uint32_t symbol = jp_next_symbol(stream, cursor, bits);
  const uint32_t size = symbol >> kSizeShift & 15;
  const uint32_t stored = writer->block - writer->first_stored;
  if ((symbol & kSymbolIsBad) != 0) writer->warnings |= kWarnBadCode;
  if (size != 0) {
    const int32_t value = jp_extend(bits >> (32 - (symbol & 31)) & ((1U << size) - 1), size);
    if (cursor->index == 0) {
      writer->dc[writer->block] = (uint32_t)value & 0xFFFF;
    } else if (stored < writer->stored_count) {
      const uint32_t index = jp_min(cursor->index + jp_symbol_advance(symbol) - 1, 63);
      writer->coefficients[(uint64_t)stored * 64 + index] = (int16_t)value;
    }
  }
  writer->block += jp_pass_symbol(stream, cursor, symbol);
}

// For the one work-item that decodes a segment's last block.
JP_FUNCTION uint32_t jp_judge_segment(JP_GLOBAL uint8_t* arena, uint32_t job, const Stream* stream,
                                      const Cursor* cursor, uint32_t end_block) {
  const JP_GLOBAL ScanJob* scan = JP_SCAN(job);
  JP_GLOBAL Segment* segment = JP_AT(Segment, scan->segments) + cursor->segment;
  if (cursor->position > cursor->segment_end) {
    segment->end_mcu = end_block / scan->blocks_per_mcu;
    if (cursor->segment == stream->last_segment) JP_STATE(job)->last_starved = 1;
    return segment->marker_position == scan->data_bytes ? kWarnTruncated : kWarnScanEndsEarly;
  }
  const bool looks_for_marker = scan->is_whole != 0 || cursor->segment + 1 < scan->segment_count;
  const uint32_t stray_bytes = (cursor->segment_end - cursor->position) / 8;
  return looks_for_marker && stray_bytes >= kStrayBytesToWarn ? kWarnStrayBytes : 0;
}

JP_FUNCTION void jp_write_chunk(JP_GLOBAL uint8_t* arena, uint32_t job, const Stream* stream,
                                uint32_t chunk, uint32_t first_block) {
  const JP_GLOBAL ScanJob* scan = JP_SCAN(job);
  const uint32_t blocks_per_mcu = scan->blocks_per_mcu;
  const uint32_t end = (chunk + 1) * kChunkBits;
  Cursor cursor =
      jp_enter_chunk(stream, chunk, chunk != 0 ? JP_AT(Chunk, scan->chunks)[chunk - 1].exit : 0);
  BlockWriter writer = {JP_AT(uint32_t, scan->dc),
                        JP_AT(int16_t, scan->coefficients) + 64,
                        scan->first_stored,
                        scan->stored_count,
                        first_block,
                        0};
  for (;;) {
    const uint32_t end_block =
        jp_min((cursor.segment + 1) * stream->segment_blocks, scan->mcus * blocks_per_mcu);
    const bool holds_segment_end = cursor.segment_end < end;
    if (writer.block < end_block) {
      // Where the data runs out, the MCU that notices is finished on zeros.
      const uint32_t limit = holds_segment_end ? cursor.segment_end + 1 : end;
      while (writer.block < end_block &&
             (cursor.position < limit ||
              (holds_segment_end && (cursor.index != 0 || writer.block % blocks_per_mcu != 0)))) {
        jp_write_symbol(stream, &cursor, &writer);
      }
      if (holds_segment_end || writer.block == end_block) {
        writer.warnings |= jp_judge_segment(arena, job, stream, &cursor, writer.block);
      }
    }
    if (!holds_segment_end || cursor.segment == stream->last_segment) break;
    jp_enter_next_segment(stream, &cursor);
    writer.block = cursor.segment * stream->segment_blocks;
  }
  if (writer.warnings != 0) JP_ATOMIC_OR(&JP_STATE(job)->warnings, writer.warnings);
}

JP_KERNEL(jp_write_coefficients) {
  JP_SHARED LookUps look_ups;
  JP_SHARED SumSpace space;
  const Tile tile = jp_find_tile(arena, kByRange, JP_GROUP);
  const JP_GLOBAL ScanJob* scan = JP_SCAN(tile.job);
  const Stream stream = jp_open_stream(arena, tile.job, &look_ups);
  const uint32_t first_chunk = tile.index * kRangeChunks;
  if (first_chunk >= stream.chunk_count) return;
  jp_load_look_ups(arena, scan, &look_ups);
  const uint32_t places = jp_min(kRangeChunks, stream.chunk_count - first_chunk);
  const uint32_t chunk = first_chunk + JP_ITEM;
  const Sums sums =
      jp_sum_group(&space, JP_ITEM < places ? JP_AT(Chunk, scan->chunks)[chunk].blocks : 0);
  const uint32_t block = jp_accumulate(JP_AT(Range, scan->ranges)[tile.index].blocks, sums.before);
  if (JP_ITEM < places) jp_write_chunk(arena, tile.job, &stream, chunk, block & ~JP_FRESH);
  if (JP_ITEM == 0) jp_count_work(JP_STATE(tile.job), places, 1);
  JP_REJOIN();
}

#endif
