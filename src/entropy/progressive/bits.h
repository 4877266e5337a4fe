// A scan's data with its stuffing taken out, so that reading it needs no checks.
#pragma once

#include "base/assert.h"
#include "base/scratch.h"
#include "entropy/bit_reader.h"
#include "entropy/coefficients.h"
#include "entropy/huffman_spec.h"

namespace jetpeg::progressive {

// One restart interval's bits, and enough zeros after them to finish any MCU.
struct Bits {
  // The longest MCU is a block of 63 codes of 32 bits, and a peek reaches 8 bytes further.
  static constexpr size_t kPadding = 272;

  const uint8_t* data = nullptr;
  uint64_t position = 0, end = 0;  // in bits

  [[nodiscard]] uint64_t peek() const {
    JP_ASSERT(position / 8 + 8 <= end / 8 + kPadding);
    return peek_bits(data, position);
  }

  // Takes 0 to kPeekBits bits.
  uint64_t take(uint32_t count) {
    const uint64_t taken = peek() >> 1 >> (63 - count);
    position += count;
    return taken;
  }

  // As jp_is_starved. Once it is true, no further MCU may be begun.
  [[nodiscard]] bool is_starved() const { return position > end; }
};

// Hands out a scan's restart intervals, by the rules of bit_reader.h.
class IntervalReader {
 public:
  IntervalReader() = default;
  // `buffer` has room for the scan's data and Bits::kPadding.
  IntervalReader(Bytes file, size_t position, uint8_t* buffer)
      : file_(file), reader_(jp_start_reading(position, file.size())), buffer_(buffer) {}

  Bits first();
  // `used` is the previous interval, as its decoder left it.
  Bits next(const Bits& used);
  // Whether `next` has reached a marker that it will never pass.
  [[nodiscard]] bool is_exhausted() const { return is_exhausted_; }

  ScanEnd finish(const Bits& used);
  // Ends a scan whose remaining MCUs are not wanted, at the marker where they would have ended.
  ScanEnd abandon(const Bits& used, uint32_t restarts_left);

 private:
  void note_unused(const Bits& used);

  Bytes file_;
  BitReader reader_{};
  uint8_t* buffer_ = nullptr;
  bool is_exhausted_ = false;
};

}  // namespace jetpeg::progressive
