#pragma once

#include <algorithm>

#include "entropy/coefficients.h"

namespace jetpeg {

// Takes a sequential scan's MCUs in order, each at most once.
class McuSink {
 public:
  // `count` MCUs from number `first` on: zigzag blocks in the scan's order, 64-byte aligned, with
  // absolute DC values.
  virtual void take(const int16_t* blocks, uint32_t first, uint32_t count) = 0;

  // Whether a scan's values are laid over those of an earlier one, as libjpeg-turbo does with a
  // component that comes twice. Then `recall` fills the blocks before they are decoded.
  [[nodiscard]] virtual bool overlays() const { return false; }
  virtual void recall(int16_t* /*blocks*/, uint32_t /*first*/, uint32_t /*count*/) const {}

 protected:
  ~McuSink() = default;
};

// Decoders hand over about this many blocks at a time, so that they are still in the L1 cache.
inline constexpr uint32_t kBlocksPerHandover = 96;

// An even number, since the inverse DCT takes blocks in pairs.
inline uint32_t mcus_per_handover(uint32_t blocks_per_mcu) {
  return kBlocksPerHandover / blocks_per_mcu & ~1U;
}

// Gives `sink` the MCUs from `first` up to `end`. `decode_mcu` fills the blocks of one, or returns
// false to stop before it. Returns the MCU that is next.
template <class Decode>
uint32_t decode_mcus(const Scan& scan, uint32_t first, uint32_t end, McuSink& sink,
                     Decode decode_mcu) {
  const uint32_t at_once = mcus_per_handover(scan.blocks_per_mcu);
  const size_t mcu_size = scan.blocks_per_mcu * kBlockSize;
  while (first < end) {
    alignas(64) std::array<int16_t, kBlocksPerHandover * kBlockSize> blocks;
    const uint32_t count = std::min(at_once, end - first);
    std::fill_n(blocks.begin(), count * mcu_size, 0);
    if (sink.overlays()) sink.recall(blocks.data(), first, count);
    uint32_t done = 0;
    while (done < count && decode_mcu(&blocks[done * mcu_size])) ++done;
    if (done != 0) sink.take(blocks.data(), first, done);
    first += done;
    if (done < count) break;
  }
  return first;
}

// For MCUs that have to be decoded but are not wanted.
struct NullSink final : McuSink {
  void take(const int16_t* /*blocks*/, uint32_t /*first*/, uint32_t /*count*/) override {}
};

}  // namespace jetpeg
