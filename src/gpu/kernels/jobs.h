// What the host and the kernels tell each other. All of it lies in one buffer, the arena, which
// starts with a Manifest; a uint64_t field is an offset in it. Such fields come first, and structs
// have no padding, so that every compiler lays them out alike.
#ifndef JETPEG_GPU_KERNELS_JOBS_H
#define JETPEG_GPU_KERNELS_JOBS_H

#include "math/portable.h"

enum {
  kGroupItems = 256,
  kClearTileBytes = kGroupItems * 16 * 8,
  kItemFileBytes = 16,  // that one work-item unstuffs
  kFileTileBytes = kGroupItems * kItemFileBytes,

  // A chunk is the stretch of unstuffed data that one work-item decodes, and a range is the chunks
  // of one group. The group also decodes the last chunks before its range, to fall into step.
  kChunkBytes = 128,
  kLeadInChunks = 8,
  kRangeChunks = kGroupItems - kLeadInChunks,

  kMaxTableSets = 3,  // pairs of a DC and an AC table
  kLookUpEntries = 2048,

  kQuadsPerItem = 4,  // a quad is four elements of an output row
  kPlaneTileQuads = kGroupItems * kQuadsPerItem,
  kResizeTileSide = 32,
  kReadTilePixels = kGroupItems * 4
};

// Work that is cut into tiles, one for each group.
enum {
  kByFileTile,
  kByRange,
  kByMcuTile,
  kByBlockTile,
  kByPlaneTile,
  kByResizeTile,
  kByReadTile,
  kByBlankTile,
  kTilings
};

typedef struct Manifest {
  uint64_t scans, states, components, planes, resizes, reads,
      blanks;                      // arrays of the structs below
  uint64_t first_tiles[kTilings];  // uint32_t for each job of the tiling
  uint64_t cleared, cleared_end;   // what starts as zeros
  uint32_t job_counts[kTilings];
} Manifest;

typedef struct ScanJob {
  uint64_t data;        // the file's bytes from the scan's header on; readable to a multiple of 16
  uint64_t specs;       // 16 counts and 256 symbols for each table: DC and AC, set after set
  uint64_t codes;       // HuffmanCode for each table
  uint64_t look_ups;    // uint16_t[kLookUpEntries] for each table
  uint64_t file_tiles;  // FileTile
  uint64_t words;       // the unstuffed data, with the first bit highest in each uint32_t
  uint64_t segments;    // Segment
  uint64_t chunks;      // Chunk
  uint64_t ranges;      // Range
  uint64_t dc;          // a running sum for each block, within its tile of MCUs
  uint64_t dc_carries;  // one for each tile of MCUs and each of four components
  uint64_t coefficients;  // the stored blocks in the scan's order, after one spare block
  uint32_t data_bytes;
  uint32_t mcus;           // to decode
  uint32_t is_whole;       // those are all that the scan has
  uint32_t interval;       // MCUs in a segment: the restart interval, or else all
  uint32_t segment_count;  // that those MCUs need
  uint32_t blocks_per_mcu;
  uint32_t owners;  // two bits for each block of an MCU: its component in the scan
  uint32_t sets;    // likewise, its table set
  uint32_t period;  // the blocks after which `sets` repeats
  uint32_t set_count;
  uint32_t first_stored, stored_count;  // blocks
} ScanJob;

// What the kernels find. It starts as zeros, and is read back.
typedef struct ScanState {
  uint32_t last_segment;  // the first whose marker is not a restart that the MCUs need
  uint32_t last_starved;  // that segment has too few bits for its MCUs
  uint32_t end_position;  // of its marker, from `data`
  uint32_t warnings;      // JETPEG_WARNING_*
  uint32_t is_repaired;
  uint32_t scan_bytes;
  uint32_t decoded_chunks;
  uint32_t most_item_chunks;
} ScanState;

typedef struct FileTile {
  uint32_t bytes, markers;  // in the tile; then, once summed, before it
} FileTile;

// The data before a marker or the file's end.
typedef struct Segment {
  uint32_t end_bit;
  uint32_t marker_position;  // of its FF, from `data`
  uint32_t end_mcu;          // MCUs from this one on got no data
} Segment;

typedef struct Chunk {
  uint32_t exit;    // the decoder's state as it leaves
  uint32_t blocks;  // a running sum's term: the blocks that end in it
} Chunk;

typedef struct Range {
  uint32_t entry;       // the state that its first chunk was decoded from
  uint32_t true_entry;  // the one in which the range before it ends
  uint32_t blocks;      // as for a chunk; then, once summed, those before it
} Range;

enum { kNoScan = -1 };

// One component's blocks in the plan's window, and the samples that they become.
typedef struct ComponentJob {
  uint16_t quant[64];
  uint64_t coefficients;  // of block number `first_stored`
  uint64_t samples;
  int32_t scan;        // whose DC sums apply; kNoScan if the host has decoded the blocks
  uint32_t scan_part;  // the component's number in that scan
  uint32_t first_stored;
  uint32_t h, v;  // its blocks in an MCU of the scan
  uint32_t first_in_mcu;
  uint32_t blocks_per_mcu, mcus_across;
  uint32_t left, top, across, down;  // in blocks
  uint32_t side;                     // the samples that a block becomes, each way
  uint32_t unused[3];
} ComponentJob;

typedef struct SampleSource {
  uint64_t samples;
  uint32_t pitch;
  uint32_t left, top;              // the first sample that is held
  uint32_t width, height;          // of the whole component
  uint32_t mcu_width, mcu_height;  // in samples
  uint32_t enlarge;
} SampleSource;

// The part of a channel of Y, U and V that is written.
typedef struct ChannelSteps {
  uint32_t step_x, step_y;
  uint32_t is_stored;
  uint32_t left, top;
} ChannelSteps;

// What an output plane's elements are.
enum {
  kElementRgb,  // three bytes, or four with alpha
  kElementBgr,
  kElementColor,  // red, green or blue
  kElementYuv,    // Y, U or V
  kElementUv,
  kElementYuyv,
  kElementGray  // Y as red, green and blue
};

enum { kSourceGray, kSourceYcc, kSourceRgb };

typedef struct PlaneJob {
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
} PlaneJob;

typedef struct ResizeJob {
  uint64_t source;           // a word for each pixel, with red lowest
  uint64_t starts, weights;  // as in plan/taps.h
  uint64_t tables;           // as in plan/samples.h; 0 for none
  uint64_t addresses[3];     // of each channel's first sample, from the kernel's target
  uint64_t pitches[3];
  uint32_t source_width;
  uint32_t taps, outputs, is_down;   // no taps if the size stays
  uint32_t width, height;            // of what is written; no height if the image has failed
  uint32_t left, top, across, down;  // the part of that which is not padding
  uint32_t reverses_across, reverses_down, transposes;
  uint32_t fill;
  uint32_t channels;  // a bit for each that this job writes
  uint32_t is_blue_first;
  uint32_t has_alpha;  // the whole pixel then counts as the first channel's sample
  uint32_t sample_bytes, pixel_bytes;
  uint32_t unused;
} ResizeJob;

enum { kAllColors = 3 };

// One plane of the caller's pixels, into the source of a resize.
typedef struct ReadJob {
  uint64_t address, pitch;
  uint64_t pixels;
  uint32_t width, rows;
  uint32_t pixel_bytes;
  uint32_t first_color;  // of a pixel's first byte: 0 for red, or kAllColors
} ReadJob;

typedef struct BlankJob {
  uint64_t address, pitch, row_bytes;
  uint32_t rows, rows_per_tile;
  uint32_t has_failed;
  uint32_t first_scan, scan_count;  // a warning in any of these fails it too
  uint32_t unused;
} BlankJob;

// With room for a row that starts up to three elements into its first quad.
JP_FUNCTION uint32_t jp_quads_across(uint32_t elements) { return (elements + 6) / 4; }

#endif
