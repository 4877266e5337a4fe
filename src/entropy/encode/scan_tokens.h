// The symbols of a Huffman scan of any kind, as a list that can be counted and then coded.
#pragma once

#include "entropy/coefficients.h"
#include "entropy/encode/tokens.h"

namespace jetpeg {

// A DC table's slot, kFirstAcKind plus an AC table's, or one of the other two.
enum TokenKind : uint8_t {
  kFirstAcKind = kTableSlots,
  kOnlyBits = 2 * kTableSlots,
  kRestart,
  kKinds
};

// A symbol, and the plain bits that follow its code. With kOnlyBits, the symbol is their number.
class ScanToken {
 public:
  static constexpr uint32_t kMostCorrections = 15;

  ScanToken() = default;
  // `bits` end with `corrections` that the symbol's size does not count.
  ScanToken(uint32_t kind, uint32_t symbol, uint32_t bits = 0, uint32_t corrections = 0)
      : word_(bits << 16 | corrections << 12 | kind << 8 | symbol) {}

  [[nodiscard]] uint32_t key() const { return word_ & 0xFFF; }  // kind * 256 + symbol
  [[nodiscard]] uint32_t corrections() const { return word_ >> 12 & 15; }
  [[nodiscard]] uint32_t bits() const { return word_ >> 16; }

 private:
  uint32_t word_ = 0;
};

class ScanTokens {
 public:
  explicit ScanTokens(const TokenKernels& kernels) : kernels_(kernels) {}

  // The scan and the planes stay in place.
  void start(const Scan& scan, const CoefficientPlanes& planes, uint32_t precision);
  // Throws for a value that is too large for samples of so many bits.
  void add_row(uint32_t y);
  void end_eob_run() { run_ = {}; }

  // All but those of an EOB run that may go on.
  [[nodiscard]] std::span<const ScanToken> settled() const {
    return {tokens_.data(), run_.blocks != 0 ? run_.token : count_};
  }
  void drop_settled();

 private:
  // Blocks whose band has no more codes. Its token comes before their corrections, so that is put
  // down with the first block, and written again with each.
  struct EobRun {
    size_t token = 0;
    uint32_t blocks = 0, corrections = 0;
  };
  class Cursor;

  void add_mcus(uint32_t x, uint32_t y, uint32_t count);
  void add_dc(Cursor& cursor, int32_t value, const ScanComponent& part);
  void add_first_ac(Cursor& cursor, const int16_t* blocks, size_t count, uint32_t kind) const;
  void add_refinements(Cursor& cursor, const int16_t* blocks, size_t count, uint32_t kind) const;

  const TokenKernels& kernels_;
  const Scan* scan_ = nullptr;
  const CoefficientPlanes* planes_ = nullptr;
  uint32_t largest_ac_size_ = 0;  // and a DC difference may have one bit more (T.81 F.1.2.1)
  uint64_t band_ = 0;             // a bit for each of the scan's AC coefficients
  ScratchVector<ScanToken> tokens_;
  size_t count_ = 0;
  EobRun run_;
  std::array<int32_t, kMaxComponents> predictors_{};
};

}  // namespace jetpeg
