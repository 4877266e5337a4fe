#include "entropy/encode/scan_tokens.h"

#include <cstdlib>

#include "base/assert.h"
#include "base/failure.h"
#include "entropy/huffman_spec.h"

namespace jetpeg {
namespace {

// An EOB run ends at the most that EOB14 can count, or where libjpeg-turbo's buffer of 1000
// correction bits (MAX_CORR_BITS) may have no room for the 63 of another block.
constexpr uint32_t kLongestEobRun = 0x7FFF;
constexpr uint32_t kMostWaitingCorrections = 937;

constexpr uint32_t kMcusAtOnce = 64;
// One for each coefficient at most, and a few for an EOB, a restart and long corrections.
constexpr size_t kRoomPerBlock = kBlockSize + 8;

// A table, since counting leading zeros is slow on AMD's processors without LZCNT.
uint32_t size_of(uint32_t amount) {
  static constexpr auto kSizes = [] {
    std::array<uint8_t, 1024> sizes{};
    for (uint32_t i = 0; i < sizes.size(); ++i) sizes[i] = static_cast<uint8_t>(std::bit_width(i));
    return sizes;
  }();
  return amount < kSizes.size() ? kSizes[amount] : static_cast<uint32_t>(std::bit_width(amount));
}

// `sign` is -1 or 0.
[[gnu::always_inline]] inline ScanToken value_token(uint32_t kind, uint32_t zeros, uint32_t amount,
                                                    int32_t sign, uint32_t largest_size) {
  const uint32_t size = size_of(amount);
  if (size > largest_size) [[unlikely]] {
    fail(JETPEG_ERROR_BAD_COEFFICIENT,
         kind < kFirstAcKind ? "a DC difference of " : "an AC coefficient of ",
         sign != 0 ? "-" : "", amount, " is more than JPEG can code");
  }
  return {kind, zeros << 4 | size, amount ^ (static_cast<uint32_t>(sign) & ((1U << size) - 1))};
}

}  // namespace

// The end of the list, as a local value that can stay in registers. Where a block ends cannot be
// predicted, so what follows from that takes no branch.
class ScanTokens::Cursor {
 public:
  ScanToken* tokens;
  size_t count;
  EobRun run;

  void put(ScanToken token, bool is_wanted = true) {
    tokens[count] = token;
    count += is_wanted ? 1 : 0;
  }

  // `bits` has no others.
  void put_corrections(uint64_t bits, uint32_t length) {
    for (; length > 16; length -= 16)
      put({kOnlyBits, 16, static_cast<uint32_t>(bits >> (length - 16) & 0xFFFF)});
    put({kOnlyBits, length, static_cast<uint32_t>(bits & ((1U << length) - 1))}, length != 0);
  }

  void end_run_if(bool has_codes) {
    const uint32_t kept = has_codes ? 0 : UINT32_MAX;
    run.blocks &= kept;
    run.corrections &= kept;
  }

  void extend_run(uint32_t kind, uint32_t corrections = 0) {
    run.token = run.blocks == 0 ? count : run.token;
    count += run.blocks == 0 ? 1 : 0;
    const uint32_t size = size_of(++run.blocks / 2);
    tokens[run.token] = {kind, size << 4, run.blocks - (1U << size)};
    run.corrections += corrections;
    if (run.blocks == kLongestEobRun || run.corrections > kMostWaitingCorrections) run = {};
  }
};

void ScanTokens::start(const Scan& scan, const CoefficientPlanes& planes, uint32_t precision) {
  scan_ = &scan;
  planes_ = &planes;
  largest_ac_size_ = precision + 2;
  band_ = UINT64_MAX << std::max(scan.band_first, 1U) & UINT64_MAX >> (63 - scan.band_last);
  count_ = 0;
  run_ = {};
  predictors_ = {};
}

void ScanTokens::drop_settled() {
  const size_t dropped = settled().size();
  std::shift_left(tokens_.data(), tokens_.data() + count_, static_cast<ptrdiff_t>(dropped));
  count_ -= dropped;
  run_.token = 0;
}

void ScanTokens::add_row(uint32_t y) {
  const uint32_t interval = mcus_per_interval(*scan_);
  for (uint32_t x = 0; x < scan_->mcus_across;) {
    const uint32_t mcu = y * scan_->mcus_across + x;
    const uint32_t count =
        std::min({scan_->mcus_across - x, interval - mcu % interval, kMcusAtOnce});
    const size_t needed = count_ + size_t{count} * scan_->blocks_per_mcu * kRoomPerBlock;
    if (needed > tokens_.size()) tokens_.resize(needed + needed / 4);
    if (mcu != 0 && mcu % interval == 0) {
      end_eob_run();
      tokens_[count_++] = {kRestart, 0};
      predictors_ = {};
    }
    add_mcus(x, y, count);
    JP_ASSERT(count_ < needed);
    x += count;
  }
}

[[gnu::flatten]] void ScanTokens::add_mcus(uint32_t x, uint32_t y, uint32_t count) {
  const Scan& scan = *scan_;
  Cursor cursor = {tokens_.data(), count_, run_};
  if (scan.band_first != 0) {
    const int16_t* blocks = (*planes_)[scan.components[0].index].block(x, y);
    const uint32_t kind = kFirstAcKind + scan.components[0].ac_slot;
    scan.previous_shift == 0 ? add_first_ac(cursor, blocks, count, kind)
                             : add_refinements(cursor, blocks, count, kind);
  } else {
    struct Place {
      const int16_t* first;
      const ScanComponent* part;
    };
    std::array<Place, kMaxBlocksPerMcu> places{};
    Place* end = places.data();
    for_each_block(scan, x, y,
                   [&](uint32_t, const ScanComponent& part, uint32_t column, uint32_t row) {
                     *end++ = {(*planes_)[part.index].block(column, row), &part};
                   });
    for (size_t mcu = 0; mcu < count; ++mcu) {
      for (const auto [first, part] : std::span(places.data(), end)) {
        const int16_t* block = first + mcu * part->h * kBlockSize;
        add_dc(cursor, block[0] >> scan.shift, *part);
        if (scan.band_last == 0) continue;
        // A sequential block's AC values are those of a first scan whose runs have only one block.
        add_first_ac(cursor, block, 1, kFirstAcKind + part->ac_slot);
        cursor.run = {};
      }
    }
  }
  count_ = cursor.count;
  run_ = cursor.run;
}

void ScanTokens::add_dc(Cursor& cursor, int32_t value, const ScanComponent& part) {
  if (scan_->previous_shift != 0)
    return cursor.put({kOnlyBits, 1, static_cast<uint32_t>(value) & 1});
  const int32_t difference = value - std::exchange(predictors_[part.index], value);
  cursor.put(
      value_token(part.dc_slot, 0, std::abs(difference), difference >> 31, largest_ac_size_ + 1));
}

// Figure G.3.
void ScanTokens::add_first_ac(Cursor& cursor, const int16_t* blocks, size_t count,
                              uint32_t kind) const {
  const uint32_t shift = scan_->shift;
  const uint32_t first = std::max(scan_->band_first, 1U);
  const uint32_t last = scan_->band_last;
  const uint32_t largest_size = largest_ac_size_;
  std::array<uint64_t, kMcusAtOnce> nonzero;
  kernels_.flag_large(blocks, count, shift, nonzero.data());
  for (size_t i = 0; i < count; ++i, blocks += kBlockSize) {
    uint64_t left = nonzero[i] & band_;
    cursor.end_run_if(left != 0);
    uint32_t next = first;
    for (; left != 0; left &= left - 1) {
      const auto index = static_cast<uint32_t>(std::countr_zero(left));
      uint32_t zeros = index - std::exchange(next, index + 1);
      for (; zeros >= 16; zeros -= 16) cursor.put({kind, kZrl});
      const int32_t value = blocks[index];
      cursor.put(value_token(kind, zeros, std::abs(value) >> shift, value >> 31, largest_size));
    }
    if (next <= last) cursor.extend_run(kind);
  }
}

// Figure G.7. A coefficient that earlier scans have made non-zero is *known*, and gets a correction
// bit after the next symbol.
void ScanTokens::add_refinements(Cursor& cursor, const int16_t* blocks, size_t count,
                                 uint32_t kind) const {
  const uint32_t shift = scan_->shift;
  const uint32_t first = scan_->band_first;
  const uint32_t last = scan_->band_last;
  std::array<uint64_t, kMcusAtOnce> nonzero;
  std::array<uint64_t, kMcusAtOnce> known;
  kernels_.flag_large(blocks, count, shift, nonzero.data());
  kernels_.flag_large(blocks, count, shift + 1, known.data());
  for (size_t i = 0; i < count; ++i, blocks += kBlockSize) {
    uint64_t left = nonzero[i] & band_;
    const uint64_t fresh = left & ~known[i];
    cursor.end_run_if(fresh != 0);
    uint32_t next = first;
    uint32_t zeros = 0;
    uint32_t waiting = 0;
    uint64_t corrections = 0;
    for (; left != 0; left &= left - 1) {
      const auto index = static_cast<uint32_t>(std::countr_zero(left));
      zeros += index - std::exchange(next, index + 1);
      const int32_t value = blocks[index];
      const uint32_t amount = std::abs(value) >> shift;
      const uint32_t sign = value > 0 ? 1 : 0;
      if ((zeros | waiting) > ScanToken::kMostCorrections) [[unlikely]] {
        // Zeros after the last new coefficient are left to the end of the band.
        for (; zeros >= 16 && (left & fresh) != 0; zeros -= 16) {
          cursor.put({kind, kZrl});
          cursor.put_corrections(std::exchange(corrections, 0), std::exchange(waiting, 0));
        }
        if (amount == 1) {
          cursor.put({kind, std::exchange(zeros, 0) << 4 | 1, sign});
          cursor.put_corrections(std::exchange(corrections, 0), std::exchange(waiting, 0));
          continue;
        }
      }
      const auto bits = static_cast<uint32_t>(uint64_t{sign} << waiting | corrections);
      cursor.put({kind, zeros << 4 | 1, bits, waiting}, amount == 1);
      const uint64_t kept = static_cast<uint64_t>(amount == 1) - 1;
      zeros &= kept;
      waiting = (waiting + 1) & kept;
      corrections = (corrections << 1 | (amount & 1)) & kept;
    }
    if (next > last && waiting == 0) continue;
    cursor.extend_run(kind, waiting);
    cursor.put_corrections(corrections, waiting);
  }
}

}  // namespace jetpeg
