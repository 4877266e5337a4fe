// Makes files of the coded bits: stuffing, restart markers and headers. Each work-item takes the
// bytes that end inside its block.
#ifndef JETPEG_GPU_KERNELS_ASSEMBLE_H
#define JETPEG_GPU_KERNELS_ASSEMBLE_H

#include "entropy/bit_reader.h"
#include "gpu/kernels/code_bits.h"

// Returns how many bytes that is.
JP_FUNCTION uint32_t jp_stuff_block(const JP_GLOBAL uint8_t* arena, const JP_GLOBAL CodingJob* job,
                                    uint32_t tile, JP_GLOBAL uint8_t* out, bool writes) {
  const CodedBlock block = jp_own_block(job, tile);
  if (!block.exists) return 0;
  const uint64_t first_bit = JP_AT(const CodedTile, job->tiles)[tile].first_bit;
  const JP_GLOBAL uint8_t* in = arena + job->words + first_bit / 32 * 4;
  const JP_GLOBAL uint32_t* ends = JP_AT(const uint32_t, job->ends) + block.number;
  const uint32_t skipped = (uint32_t)first_bit % 32;
  const uint32_t end = (skipped + ends[0]) / 8;
  uint32_t count = 0;
  for (uint32_t i = (skipped + (JP_ITEM != 0 ? ends[-1] : 0)) / 8; i < end; ++i) {
    const uint8_t byte = in[i ^ 3];
    if (writes) out[count] = byte;
    if (writes && byte == 0xFF) out[count + 1] = 0;
    count += byte == 0xFF ? 2 : 1;
  }
  const bool ends_scan = block.number + 1 == job->block_count;
  if (!block.ends_segment || (ends_scan && job->is_last == 0)) return count;
  if (writes) {
    const uint32_t restart =
        kFirstRestartMarker + jp_cell(block.number, job->segment_blocks).row % 8;
    out[count] = 0xFF;
    out[count + 1] = (uint8_t)(ends_scan ? (uint32_t)kEndMarker : restart);
  }
  return count + 2;
}

JP_KERNEL(jp_count_stuffing) {
  JP_SHARED SumSpace space;
  const Tile tile = jp_find_tile(arena, kByCodedTile, JP_GROUP);
  const JP_GLOBAL CodingJob* job = JP_CODING(tile.job);
  const uint32_t bytes =
      jp_sum_group(&space, jp_stuff_block(arena, job, tile.index, arena, false)).total;
  if (JP_ITEM == 0) JP_AT(CodedTile, job->tiles)[tile.index].bytes = bytes;
}

JP_FUNCTION void jp_find_room(JP_GLOBAL uint8_t* arena, const JP_GLOBAL FileJob* file,
                              uint64_t size) {
  uint64_t place = size <= file->room ? file->place : 0;
  if (size <= file->room && file->copy != 0) JP_AT(CopyJob, file->copy)->bytes = size;
  if (size <= file->room && file->place == 0) {
    const uint32_t units = (uint32_t)((size + kFileUnit - 1) / kFileUnit);
    place = JP_MANIFEST->files +
            (uint64_t)JP_ATOMIC_ADD(&JP_AT(Manifest, 0)->file_units, units) * kFileUnit;
  }
  JP_AT(FileState, file->state)->size = size;
  JP_AT(FileState, file->state)->place = place;
}

// One group for each file.
JP_KERNEL(jp_place_bytes) {
  JP_SHARED SumSpace space;
  const JP_GLOBAL FileJob* file = JP_AT(const FileJob, JP_MANIFEST->new_files) + JP_GROUP;
  uint64_t size = 0;
  for (uint32_t scan = 0; scan < file->scan_count; ++scan) {
    const JP_GLOBAL CodingJob* job = JP_CODING(file->first_scan + scan);
    JP_GLOBAL CodedTile* tiles = JP_AT(CodedTile, job->tiles);
    const uint32_t count = jp_divide_up(job->block_count, kGroupItems);
    size += job->header_bytes;
    for (uint32_t first = 0; first < count; first += kGroupItems) {
      const uint32_t i = first + JP_ITEM;
      const Sums sums = jp_sum_group(&space, i < count ? tiles[i].bytes : 0);
      if (i < count) tiles[i].first_byte = size + sums.before;
      size += sums.total;
    }
  }
  if (JP_ITEM == 0) jp_find_room(arena, file, size);
}

JP_KERNEL(jp_write_file) {
  JP_SHARED SumSpace space;
  const Tile tile = jp_find_tile(arena, kByCodedTile, JP_GROUP);
  const JP_GLOBAL CodingJob* job = JP_CODING(tile.job);
  const uint32_t before =
      jp_sum_group(&space, jp_stuff_block(arena, job, tile.index, arena, false)).before;
  const uint64_t place = JP_AT(const FileState, job->file)->place;
  if (place == 0) return;
  JP_GLOBAL uint8_t* out =
      arena + place + JP_AT(const CodedTile, job->tiles)[tile.index].first_byte;
  const uint32_t header_bytes = tile.index == 0 ? job->header_bytes : 0;
  for (uint32_t i = JP_ITEM; i < header_bytes; i += kGroupItems)
    (out - header_bytes)[i] = arena[job->header + i];
  jp_stuff_block(arena, job, tile.index, out + before, true);
}

#endif
