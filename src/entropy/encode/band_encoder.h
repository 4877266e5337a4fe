// A sequential scan is coded in bands of MCU rows, which need nothing from each other. Their bits
// are joined afterwards, so threads can share an image that has no restart markers.
#pragma once

#include "base/scratch.h"
#include "entropy/coefficients.h"
#include "entropy/encode/file_sink.h"
#include "entropy/encode/huffman_encoding.h"
#include "entropy/encode/tokens.h"

namespace jetpeg {

// DC, then AC; in each, the table of luma, then of chroma.
template <class Table>
using ByTable = std::array<std::array<Table, 2>, 2>;

struct SequentialCodes {
  explicit SequentialCodes(const ByTable<HuffmanSpec>& specs);
  static const SequentialCodes& standard();

  ByTable<CodeWords> words;
  TokenCodes tokens{};
};

class BandEncoder {
 public:
  explicit BandEncoder(const TokenKernels& kernels) : kernels_(kernels) {}

  // With null `codes` it keeps the tokens until `pack`, so that they can be counted first.
  void start(const Scan& scan, uint32_t first_mcu, const SequentialCodes* codes);
  // `x` and `y` count the scan's MCUs in `planes`. `follow` takes the MCU before the band, whose DC
  // values predict the band's.
  void follow(const CoefficientPlanes& planes, uint32_t x, uint32_t y);
  void add(const CoefficientPlanes& planes, uint32_t x, uint32_t y, uint32_t count);

  void count_symbols(ByTable<SymbolCounts>& counts) const;
  void pack(const SequentialCodes& codes);

  [[nodiscard]] size_t bit_position() const;
  void append_to(FileSink& sink, uint32_t& restarts) const;
  // The same for its whole bytes so far, which it then forgets.
  void move_bytes_to(FileSink& sink, uint32_t& restarts);

 private:
  [[nodiscard]] McuRun locate(const CoefficientPlanes& planes, uint32_t x, uint32_t y,
                              uint32_t count) const;
  TokenList room_for(size_t tokens);
  void pack_slowly(uint32_t symbol, uint32_t value, const SequentialCodes& codes);

  const TokenKernels& kernels_;
  const Scan* scan_ = nullptr;
  const SequentialCodes* codes_ = nullptr;
  uint32_t next_mcu_ = 0;
  Predictors predictors_{};
  ScratchVector<uint16_t> symbols_, values_;
  size_t token_count_ = 0;
  ScratchVector<uint8_t> bytes_;  // not yet stuffed; each segment starts at a whole byte
  BitPacker packer_{};
  ScratchVector<size_t> ends_;  // in bits, of each segment that a restart follows
};

}  // namespace jetpeg
