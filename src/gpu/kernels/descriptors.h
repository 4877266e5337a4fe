// What the host and the kernels tell each other. All of it lies in one buffer, the arena, which
// starts with a Manifest. A uint64_t that names data is an offset in it, except an `address`, which
// counts from the kernel's target. Structs have no padding, so that every compiler lays them out
// alike. The kernels use these terms:
//
// tile     One work-group's share of a descriptor's work.
// segment  The entropy-coded data between two markers: a restart interval, or a whole scan.
// skim     To follow Huffman symbols without reading their values, to find where blocks end.
// chunk    The unstuffed data that a work-item skims at a time, usually 128 bytes.
// range    One work-group's chunks. It skims a few before them too, the lead-in, to synchronise.
// element  What repeats along an output row: a packed pixel, a planar sample, two YUYV pixels.
// quad     Four things handled as one: 32-bit words (a Quad), or neighbouring elements of a row.
// strand   One work-item's output: the same quad of every fourth row in a band of rows.
#pragma once

#include "math/portable.h"

enum {
  kGroupItems = 128,
  kClearTileBytes = kGroupItems * 16 * 8,
  kItemFileBytes = 16,  // that one work-item unstuffs
  kFileTileBytes = kGroupItems * kItemFileBytes,
  kWordsPastData = 12,  // kernels load this far ahead

  kItemChunks = 2,
  kLeadInChunks = 8,
  kRangeChunks = kGroupItems * kItemChunks - kLeadInChunks,
  kMostSkims = 15,  // that a chunk's History keeps

  kMaxTableSets = 3,      // pairs of a DC and an AC table
  kSpecBytes = 16 + 256,  // BITS and HUFFVAL of a DHT segment
  kLookUpBits = 10,
  kLookUpEntries = 1 << kLookUpBits,

  kStrandStride = 4,
  kBandRows = 64,

  kFileUnit = 128,   // new files start at multiples of it
  kResizeLines = 4,  // that one work-item resamples
  kReadRows = 8      // that one work-item reads
};

// The ways in which kernels cut their work into tiles.
enum {
  kByFileTile,
  kByRange,  // its descriptors are the scans
  kByMcuTile,
  kByBlockTile,
  kByPlaneTile,
  kByResizeTile,
  kByReadTile,
  kByBlankTile,
  kByCopyTile,
  kByBuffer,
  kByForwardTile,
  kByCodedTile,
  kByNewFile,
  kByAugment,
  kByAugmentedTile,
  kByProfileTile,
  kTilings
};

// A table names the descriptor of every fourth tile, and a group searches on from there.
enum { kTilesPerEntry = 4 };

typedef struct __attribute__((aligned(8))) TileSpan {
  uint32_t first, end;
} TileSpan;

typedef struct Manifest {
  // Arrays of descriptors.
  uint64_t scans, states, components, planes, resizes, reads, blanks, copies, buffers;
  uint64_t forwards, codings, new_files, augments, augmenteds, profiles;
  uint64_t tile_spans[kTilings];  // TileSpan for each descriptor
  uint64_t tile_descs[kTilings];  // uint32_t for each kTilesPerEntry tiles
  uint64_t cleared, cleared_end;  // what starts as zeros
  uint64_t files;                 // encoded files, packed together for the host
  uint32_t file_units;            // of kFileUnit bytes, that those have taken
  uint32_t unused;
} Manifest;

// What a DC and an AC table become: see tables.h.
typedef struct TableSet {
  uint16_t advances[3][kLookUpEntries];
  uint32_t values[kLookUpEntries];
  uint32_t long_codes[kLookUpEntries];
} TableSet;

// A sequential Huffman scan. Kernels skip one that has no MCUs.
typedef struct ScanDesc {
  uint64_t data;        // the file's bytes, aligned to 16; the scan starts at `first_byte`
  uint64_t specs;       // kSpecBytes for each table: DC and AC, set after set
  uint64_t codes;       // HuffmanCode for each table
  uint64_t tables;      // TableSet
  uint64_t file_tiles;  // FileTile
  uint64_t words;       // the unstuffed data, with the first bit highest in each uint32_t
  uint64_t segments;    // Segment
  uint64_t histories;   // History for each chunk of each range and of its lead-in
  uint64_t chunks;      // each chunk's synchronised Skim
  uint64_t ranges;      // Range
  uint64_t ends;        // uint32_t for each block: the bit after it, or 0 if the data ends earlier
  uint64_t blocks;      // BlockStart
  uint64_t dc_carries;  // one for each tile of MCUs and each of four components
  uint64_t coefficients;  // 0, or for a repair one spare block and then the stored ones
  uint32_t chunk_quads;   // a chunk's size, in 16 bytes
  uint32_t first_byte;
  uint32_t data_bytes;
  uint32_t mcus;           // to decode
  uint32_t is_whole;       // no crop ends the decoding early
  uint32_t interval;       // MCUs in a segment: the restart interval, or else all
  uint32_t segment_count;  // that those MCUs need
  uint32_t blocks_per_mcu;
  uint32_t owners;  // two bits for each block of an MCU: its component in the scan
  uint32_t sets;    // likewise, its table set
  uint32_t period;  // the blocks after which `sets` repeats
  uint32_t set_count;
  uint32_t first_stored, stored_count;  // the blocks that a repair keeps
} ScanDesc;

// What the kernels find in a scan. It starts as zeros, and is read back.
typedef struct ScanState {
  uint32_t last_segment;   // the first that no expected restart marker ends
  uint32_t last_runs_out;  // that segment has too few bits for its MCUs
  uint32_t end_position;   // of its marker, from the scan's start
  uint32_t warnings;       // JETPEG_WARNING_*
  uint32_t is_repaired;
  uint32_t scan_bytes;
  uint32_t decoded_quads;  // this and the next feed jetpeg_counters
  uint32_t most_item_quads;
} ScanState;

typedef struct FileTile {
  uint32_t bytes, markers;  // in the tile; then, once summed, before it
} FileTile;

typedef struct Segment {
  uint32_t end_bit;
  uint32_t marker_position;  // of its FF, from `data`
} Segment;

typedef struct __attribute__((aligned(8))) Skim {
  uint32_t states;  // exit << 16 | entry: see jp_state
  uint32_t blocks;  // that end in the chunk, as a term of a segmented sum: see sums.h
} Skim;

typedef struct History {
  uint32_t count, unused;
  Skim skims[kMostSkims];
} History;

typedef struct Range {
  uint32_t entry;       // the state that its skims start from; kNoState if they have a gap
  uint32_t true_entry;  // the state in which the range before it ends
  uint32_t blocks;      // as in a Skim; then, once summed, those before it
} Range;

typedef struct __attribute__((aligned(8))) BlockStart {
  uint32_t ac_bit;  // 0 if the block has no data
  uint32_t dc;      // summed within its tile of MCUs, perhaps with kRunsOutOfData
} BlockStart;

enum { kRunsOutOfData = 1 << 30, kNoScan = -1 };

// One component's blocks in the plan's window, and the samples that they become.
typedef struct ComponentDesc {
  uint16_t quant[64];
  uint64_t coefficients;  // of block number `first_stored`, from the host or a repair
  uint64_t samples;
  // 0, or for a ScanExcerpt a uint32_t for each MCU row: add a column to get that MCU's number.
  uint64_t row_starts;
  int32_t scan;             // kNoScan if the host has decoded the blocks
  uint32_t scan_component;  // the component's number in that scan
  uint32_t first_stored;
  uint32_t h, v;  // its blocks in an MCU of the scan
  uint32_t first_in_mcu;
  uint32_t blocks_per_mcu, mcus_across;
  uint32_t left, top, across, down;  // in blocks
  uint32_t side;                     // of a decoded block: 8, 4, 2 or 1 samples
  uint32_t unused;
} ComponentDesc;

typedef struct SampleSource {
  uint64_t samples;
  uint32_t pitch;
  uint32_t left, top;              // the first sample that is held
  uint32_t width, height;          // of the whole component
  uint32_t mcu_width, mcu_height;  // in samples
  uint32_t enlarge;
} SampleSource;

// How an output's Y, U or V is subsampled and cropped.
typedef struct ChannelSteps {
  uint32_t step_x, step_y;
  uint32_t is_stored;  // the file has just these samples
  uint32_t left, top;
} ChannelSteps;

// What an output plane's elements are.
enum {
  kElementRgb,  // up to three bytes, or four with alpha
  kElementBgr,
  kElementColor,   // red, green or blue
  kElementYuv,     // Y, U or V
  kElementPacked,  // U V, or Y U V with or without alpha
  kElementYuyv,
  kElementUyvy,
  // For resizing. Four pixels are a Quad, with a word for each of red, green and blue.
  kElementQuads,
  kElementGrayQuads  // Y as all three
};

enum { kSourceGray, kSourceYcc, kSourceRgb, kSourceMixed };

typedef struct PlaneDesc {
  SampleSource sources[3];
  uint64_t address;  // of the first row, from the kernel's target
  uint64_t pitch;
  ChannelSteps channels[3];
  uint32_t element, element_bytes;
  uint32_t channel;           // for an element of one byte
  uint32_t elements, rows;    // no rows if the image has failed
  uint32_t left, top, right;  // the crop
  uint32_t width, height;     // of the picture
  uint32_t mcu_width, mcu_height;
  uint32_t color;  // kSource*
  uint32_t component_count;
  int32_t matrix[12];      // if mixed: a ColorMatrix
  uint32_t missing_bytes;  // of each row's last element, if the row is rounded down
} PlaneDesc;

// One pass of a resize, along lines (rows or columns) that are stored as kElementQuads.
typedef struct __attribute__((aligned(16))) Resampling {
  uint64_t source;
  uint64_t starts, weights;           // as in plan/resize/taps.h: `starts` and `aligned`
  uint32_t quad_stride, line_stride;  // in Quads
  uint32_t taps;                      // none if the size stays
  uint32_t quartets;                  // that `weights` has for each output
  uint32_t outputs, lines;            // no lines if the image has failed
} Resampling;

// A first pass writes Quads of four lines, for a pass the other way, and uses only `addresses[0]`.
typedef struct ResizeDesc {
  Resampling pass;
  uint64_t addresses[3];  // of each channel's first sample, from the kernel's target
  uint64_t pitches[3];
  uint64_t tables;            // as in plan/samples.h; 0 for none
  uint32_t outputs_are_rows;  // of what is written; else they are its columns
  uint32_t fill;
  // Index 0 is along the outputs, and 1 along the lines.
  uint32_t sizes[2];   // of what is written
  uint32_t places[2];  // where the part that is not padding starts
  uint32_t reverses[2];
  uint32_t channels;  // a bit for each that this descriptor writes
  uint32_t is_blue_first;
  uint32_t has_alpha;  // the whole pixel then counts as the first channel's sample
  uint32_t sample_bytes, pixel_bytes;
  uint32_t unused;
} ResizeDesc;

// The part of a picture that is not padding, with a word for each pixel.
typedef struct ProfileDesc {
  uint64_t first;
  uint64_t tables;  // MatrixTables, or a GridNode for each colour of the grid
  uint32_t has_grid;
  uint32_t width, height;  // no height if the image has failed
  uint32_t pitch;          // in pixels
} ProfileDesc;

// A picture and the steps of its augmentation, which read and write the two pictures by turns.
typedef struct AugmentDesc {
  uint64_t pictures[2];
  uint64_t half_blurred;  // TwoWords for each pixel, if a step blurs
  uint64_t steps;         // AugmentStep
  uint32_t step_count;    // none if the image has failed
  uint32_t width, height;
  uint32_t unused;
} AugmentDesc;

// An augmented picture's way to the output. The fields without a comment are as in a ResizeDesc.
typedef struct AugmentedDesc {
  uint64_t picture;   // a word for each pixel
  uint64_t erasures;  // Erasure
  uint64_t tables;
  uint64_t addresses[3], pitches[3];
  uint32_t erasure_count;
  uint32_t width, height;  // no height if the image has failed
  uint32_t channels, is_blue_first;
  uint32_t has_alpha;  // after the third channel
  uint32_t sample_bytes, pixel_bytes;
} AugmentedDesc;

// One plane of the caller's pixels, into Quads as for kElementQuads.
typedef struct ReadDesc {
  uint64_t address, pitch;
  uint64_t quads;
  uint32_t width, rows;
  uint32_t channels;  // a bit for each that the plane holds; the rest is as in a ChannelPlace
  uint32_t first_bytes[3], strides[3], shifts_x[3];
  uint32_t shift_y;
  uint32_t unused;
} ReadDesc;

typedef struct CopyDesc {
  uint64_t arena_offset, address;
  uint64_t bytes;  // an earlier kernel may set it
  uint32_t to_arena;
  uint32_t tiles;
  uint64_t rows, pitch;  // if not 0, the copy is of rows of `bytes` each
} CopyDesc;

// JETPEG_ERROR_*
enum {
  kStatusNotJpeg = 20,
  kStatusBadHeader = 21,
  kStatusUnsupported = 22,
  kStatusDamaged = 23,
  kStatusBufferTooSmall = 31,
  kStatusTooManyPixels = 40
};

typedef struct BufferReport {
  int32_t status;
  uint32_t warnings, width, height;
} BufferReport;

enum { kBufferGray, kBufferYcc, kBufferRgb, kBufferBt601, kBufferBt709, kBufferColors };
enum { kMostBufferPixels = 1 << 28 };

typedef struct BufferColor {
  uint32_t kind;  // kSource*
  int32_t matrix[12];
} BufferColor;

// A file in the caller's device memory, and the blank descriptors that jp_parse fills for it.
typedef struct BufferDesc {
  uint64_t address;  // from the kernel's target
  uint64_t length, report;
  uint64_t standard_specs;     // DC and AC of luma, then of chroma
  uint64_t copies[3];          // a CopyDesc for each scan's data
  uint64_t components, plane;  // three ComponentDescs, and a PlaneDesc
  uint64_t words, histories, ends, blocks, coefficients, samples;  // pools
  uint64_t file_room, most_file_bytes, pixel_room;
  uint32_t first_scan;  // of three
  BufferColor colors[kBufferColors];
} BufferDesc;

typedef struct BlankDesc {
  uint64_t address, pitch, row_bytes;
  uint32_t rows, rows_per_tile;
  uint32_t has_failed;
  uint32_t first_scan, scan_count;  // a warning in any of these fails it too
  uint32_t unused;
} BlankDesc;

// The bytes that a scan needs for its `words`, and the number of its `histories`.
JP_FUNCTION uint32_t jp_word_room(uint32_t data_bytes) {
  return (data_bytes + 4 * kWordsPastData + 15) / 16 * 16;
}

JP_FUNCTION uint32_t jp_history_room(uint32_t data_bytes, uint32_t chunk_quads) {
  const uint32_t chunks = data_bytes / (16 * chunk_quads) + 1;
  return chunks + chunks / kRangeChunks * kLeadInChunks;
}

// The blocks after which a ScanDesc's `sets` repeats.
JP_FUNCTION uint32_t jp_table_period(uint32_t sets, uint32_t blocks) {
  for (uint32_t period = 1; period < blocks; ++period) {
    const uint32_t rest = sets & ((1U << (2 * (blocks - period))) - 1);
    if (blocks % period == 0 && sets >> (2 * period) == rest) return period;
  }
  return blocks;
}

// With room for a row that starts up to three elements into its first quad.
JP_FUNCTION uint32_t jp_quads_across(uint32_t elements) { return (elements + 6) / 4; }
