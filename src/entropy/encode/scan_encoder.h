#pragma once

#include "entropy/encode/band_encoder.h"
#include "entropy/encode/scan_tokens.h"
#include "format/writer.h"

namespace jetpeg {

// Codes one Huffman scan of any kind, to the same bytes as libjpeg-turbo's jcphuff.c and jchuff.c.
// It takes progressive scans (T.81 G.1.2), and the sequential ones that BandEncoder cannot.
class ScanEncoder {
 public:
  // A scan with more symbols than this is coded twice, first only to count them, and not held.
  static constexpr size_t kMostHeldTokens = size_t{1} << 23;
  explicit ScanEncoder(const TokenKernels& kernels, size_t most_held_tokens = kMostHeldTokens)
      : most_held_tokens_(most_held_tokens), tokens_(kernels) {}

  // The first pass. The scan and the planes stay in place. Throws for a value that is too large for
  // samples of so many bits.
  void count(const Scan& scan, const CoefficientPlanes& planes, uint32_t precision);
  // They point into this object.
  ScanTables optimal_tables();
  // Writes the scan's data. Throws if a table lacks a code.
  void write(const ScanTables& tables, FileSink& sink);

 private:
  // A symbol's code with room for those bits, and the length of both.
  struct Code {
    uint32_t bits, length;
  };

  template <class Take>
  bool make_tokens(const Take& take);
  void make_codes(const ScanTables& tables);
  void write_tokens(std::span<const ScanToken> tokens, FileSink& sink, uint32_t& restarts);

  size_t most_held_tokens_;
  const Scan* scan_ = nullptr;
  const CoefficientPlanes* planes_ = nullptr;
  uint32_t precision_ = 0;
  ScanTokens tokens_;
  bool holds_all_ = false;
  ScratchVector<SymbolCounts> counts_;  // by kind
  ScratchVector<Code> codes_;           // by kind and symbol
  BySlot<HuffmanSpec> optimal_{};
  ScratchVector<uint8_t> bytes_;
};

}  // namespace jetpeg
