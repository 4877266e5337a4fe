// The inner loop of the fast decoder (fast_decoder.h), and the memory that it works in.
//
// Huffman decoding (T.81 F.2.2) is a chain: a look-up has to finish before the next code's start is
// known. So the loop interleaves four *lanes*, which are independent decoders at different places
// in one scan, and the processor overlaps their look-ups. One call runs a *burst* of look-ups.
//
// A lane's state is a bit position and a *cursor*, the index of the last coefficient that it passed
// in its own array of zeroed blocks. The *selector*, an array of the same shape, names the table to
// use after each cursor. A table entry says what to store and how far to move. So runs, ends of
// blocks and changes of component need no branch.
#pragma once

#include <utility>

#include "base/scratch.h"
#include "entropy/huffman_spec.h"

namespace jetpeg {

inline constexpr size_t kLanes = 4;
// In a table's index. One more would give more pairs, but the tables would leave the L1 cache.
inline constexpr uint32_t kLookupBits = 10;
// A refill reloads a lane's bit buffer.
inline constexpr uint32_t kLookupsPerRefill = 4, kRefillsPerBurst = 12;
inline constexpr uint32_t kLookupsPerBurst = kLookupsPerRefill * kRefillsPerBurst;
// Longer codes, and entries that take more bits than this, go in subtables, which refill first.
inline constexpr uint32_t kMaxEntryLength = kPeekBits / kLookupsPerRefill;
inline constexpr uint32_t kMaxValueBits = 11;  // for 8-bit samples (T.81 F.1.2.1)

// Lanes add this *tag* to DC differences, which lifts them above every AC value. A run that
// overshoots its block leaves the next one untagged, so DcRestorer can check for that afterwards.
inline constexpr int32_t kDcTag = 0x1800;
inline constexpr int32_t kRestartTag = 0x1000;  // added as well, after a restart marker

// Decodes one or two symbols. The last one's value may reach past the index, if its sign is inside.
struct alignas(8) LaneEntry {
  uint8_t length;        // in bits; 0 marks a link to a subtable
  uint8_t first_offset;  // bytes from the cursor to the first coefficient; in a link, a shift
  uint8_t last_offset;   // and to the last one, where the cursor goes
  uint8_t skip;          // or'ed into the cursor: an end of block moves it to index 63
  int16_t first_value;   // in a link, the subtable's start
  uint16_t last_bias;    // add all `length` bits to get the last value; in a link, an index mask
};

inline constexpr size_t kTableEntries = size_t{1} << kLookupBits;
// Three tables for each of three sets of Huffman tables, and room for subtables.
inline constexpr size_t kMaxEntries = 9 * kTableEntries + 4096;

// A lane's first cursor. It leaves room in front for the start of an MCU that another lane began.
inline constexpr uint32_t kLaneStart = (kMaxBlocksPerMcu + 1) * kBlockSize - 1;
// Only a lane whose blocks are kept for later needs more than the usual number.
inline constexpr uint32_t kLaneBlocks = 2048, kUsualLaneBlocks = 768;
// A lane can pass its limit by a block for each look-up, and by the MCUs that a marker skips.
inline constexpr uint32_t kOvershootBlocks = kLookupsPerBurst + 2 * kMaxBlocksPerMcu + 2;
// Cache sets repeat every 32 blocks (4 KiB), so 7 more put the five arrays in different sets.
inline constexpr size_t kLaneSize =
    (round_up(kLaneStart / kBlockSize + 1 + kLaneBlocks + kOvershootBlocks, 32) + 7) * kBlockSize;

inline constexpr size_t kWindowBytes = size_t{64} << 10;
inline constexpr size_t kBurstBytes = 256;  // more than a burst can read
static_assert(kLookupsPerBurst * (16 + kMaxValueBits) / 8 + 16 <= kBurstBytes);

// One struct, so that one register and constant offsets reach all of it.
struct alignas(128) LaneMemory {
  // The selector, which holds indices into `entries`, and then each lane's coefficients.
  std::array<int16_t, (1 + kLanes) * kLaneSize> cells;
  std::array<LaneEntry, kMaxEntries> entries;
  std::array<uint8_t, kWindowBytes> bits;  // filled by BitWindow

  int16_t* selector() { return cells.data(); }
  int16_t* coefficients(size_t lane) { return cells.data() + (1 + lane) * kLaneSize; }
};

struct LanePoint {
  uint32_t position;  // a bit of LaneMemory::bits
  uint32_t cursor;
};
using LanePoints = std::array<LanePoint, kLanes>;

// A lane without work still runs, from here. Cursor 0 selects an entry that leaves the cursor in
// place, and `bits` starts with enough zeros for a burst.
inline constexpr LanePoint kIdlePoint = {0, 0};
inline constexpr size_t kIdleBytes = 64;
inline constexpr size_t kIdleEntry = kMaxEntries - 1;

[[gnu::always_inline]] inline const LaneEntry& find_entry(const LaneMemory& memory,
                                                          const void* selector, uint64_t bits) {
  return memory.entries[*static_cast<const uint16_t*>(selector) + (bits >> (64 - kLookupBits))];
}

namespace lane_loop {

struct Lane {
  uint64_t bits;  // a refill sets bit 0, so the trailing zeros count the bits used since
  char* cursor;   // into the selector; the coefficient is a constant distance away
};

[[gnu::always_inline]] inline void update_position(const Lane& lane, LanePoint& point) {
  point.position += static_cast<uint32_t>(__builtin_ctzll(lane.bits));
}

[[gnu::always_inline]] inline void refill(const LaneMemory& memory, Lane& lane, LanePoint& point) {
  update_position(lane, point);
  lane.bits = peek_bits(memory.bits.data(), point.position) | 1;
}

template <size_t kIndex>
inline constexpr size_t kDistance = (1 + kIndex) * kLaneSize * sizeof(int16_t);

// The zeroed blocks have left the L1 cache, and a store that misses it holds up those after it.
template <size_t kIndex>
[[gnu::always_inline]] inline void prefetch_block(const Lane& lane) {
  __builtin_prefetch(lane.cursor + kDistance<kIndex> + 256, 1);
  __builtin_prefetch(lane.cursor + kDistance<kIndex> + 320, 1);
}

template <size_t kIndex>
[[gnu::always_inline]] inline void apply(Lane& lane, const LaneEntry& entry, uint64_t length) {
  *reinterpret_cast<int16_t*>(lane.cursor + entry.first_offset + kDistance<kIndex>) =
      entry.first_value;
  lane.cursor += entry.last_offset;
  *reinterpret_cast<int16_t*>(lane.cursor + kDistance<kIndex>) =
      static_cast<int16_t>((lane.bits >> (-length & 63)) + entry.last_bias);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): blocks are aligned, so an or reaches their end
  lane.cursor = reinterpret_cast<char*>(reinterpret_cast<uintptr_t>(lane.cursor) | entry.skip);
  lane.bits <<= length;
}

// False if no table has an entry for the lane's next bits.
template <size_t kIndex>
[[gnu::always_inline]] inline bool advance(const LaneMemory& memory, Lane& lane, LanePoint& point) {
  const LaneEntry& entry = find_entry(memory, lane.cursor, lane.bits);
  if (const uint64_t length = entry.length; __builtin_expect(length != 0, 1)) {
    apply<kIndex>(lane, entry, length);
    return true;
  }
  refill(memory, lane, point);
  const LaneEntry& inner = memory.entries[static_cast<uint16_t>(entry.first_value) +
                                          (lane.bits >> entry.first_offset & entry.last_bias)];
  if (inner.length == 0) return false;
  apply<kIndex>(lane, inner, inner.length);
  refill(memory, lane, point);
  return true;
}

// The folds over `kIndex` unroll the lanes, so that their state stays in registers.
template <size_t... kIndex>
[[gnu::always_inline]] inline size_t run(LaneMemory& memory, LanePoints& points,
                                         std::index_sequence<kIndex...> /*lanes*/) {
  char* const selector = reinterpret_cast<char*>(memory.selector());
  Lane lanes[kLanes] = {};
  ((lanes[kIndex] = {1, selector + points[kIndex].cursor * sizeof(int16_t)}), ...);
  size_t stuck = kLanes;
  for (uint32_t refills = kRefillsPerBurst; refills != 0 && stuck == kLanes; --refills) {
    (refill(memory, lanes[kIndex], points[kIndex]), ...);
    (prefetch_block<kIndex>(lanes[kIndex]), ...);
#pragma GCC unroll 8
    for (uint32_t i = 0; i < kLookupsPerRefill; ++i) {
      if (!((advance<kIndex>(memory, lanes[kIndex], points[kIndex]) || (stuck = kIndex, false)) &&
            ...)) {
        break;
      }
    }
  }
  (update_position(lanes[kIndex], points[kIndex]), ...);
  ((points[kIndex].cursor = static_cast<uint32_t>(lanes[kIndex].cursor - selector) / 2), ...);
  return stuck;
}

}  // namespace lane_loop

// Runs a burst and returns kLanes, or stops early and returns the lane that met a marker or a bad
// code. Each SIMD level inlines it, so that it gets that level's shift instructions.
[[gnu::always_inline]] inline size_t run_lanes_inline(LaneMemory& memory, LanePoints& points) {
  // A short scan keeps only the first lane busy, which runs faster without idle ones beside it.
  static_assert(kLanes == 4 && kIdlePoint.cursor == 0);
  if ((points[1].cursor | points[2].cursor | points[3].cursor) == 0)
    return lane_loop::run(memory, points, std::index_sequence<0>());
  return lane_loop::run(memory, points, std::make_index_sequence<kLanes>());
}

// The parts of the fast decoder that depend on the instruction set.
struct EntropyKernels {
  size_t (*decode_huffman_lanes)(LaneMemory& memory, LanePoints& points);
  // Copies data, with each FF 00 as FF (T.81 F.1.2.3), and moves both pointers on. It stops at any
  // other FF or at `end`, and may write up to kUnstuffSlack bytes more than it reads.
  void (*unstuff)(const uint8_t*& from, const uint8_t* end, uint8_t*& to);
};
inline constexpr size_t kUnstuffSlack = 64;

inline void unstuff_bytewise(const uint8_t*& from, const uint8_t* end, uint8_t*& to) {
  const uint8_t* in = from;
  uint8_t* out = to;
  while (in != end && (in[0] != 0xFF || (end - in > 1 && in[1] == 0))) {
    const uint8_t byte = *in;
    in += byte == 0xFF ? 2 : 1;
    *out++ = byte;
  }
  from = in;
  to = out;
}

}  // namespace jetpeg
