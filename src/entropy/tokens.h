// Sequential Huffman coding in two steps, neither of which branches on the data: blocks become a
// flat list of tokens, and tokens become bits. A token is a DC difference, a non-zero AC
// coefficient with the zeros before it, the end of a block, or a restart.
#pragma once

#include <cstring>

#include "format/syntax.h"

namespace jetpeg {

// A token's symbol is (table * kRowsPerTable + row) * 16 + the size of its value. From
// kFirstRunRow on, the row counts the zeros.
inline constexpr uint32_t kDcRow = 0, kEndRow = 1, kFirstRunRow = 2, kRowsPerTable = 128;
inline constexpr uint16_t kRestartSymbol = kEndRow * 16 + 1;
inline constexpr size_t kTokenSymbols = size_t{kRowsPerTable + kFirstRunRow + 63} * 16;

inline constexpr size_t kMostTokensPerBlock = 65;
inline constexpr size_t kMostBlocksPerRun = 96;
inline constexpr size_t kTokenSlack = 32;  // that a kernel may write past the last

// Where the blocks of a run of MCUs are.
struct McuRun {
  struct Block {
    const int16_t* first;  // zigzag order, 64-byte aligned
    uint32_t stride;       // to the next MCU's, in coefficients
    uint8_t component, table;
  };
  std::array<Block, kMaxBlocksPerMcu> blocks;
  size_t blocks_per_mcu;
  size_t mcus;
};

using Predictors = std::array<int16_t, kMaxComponents>;

struct TokenList {
  uint16_t* symbols;
  uint16_t* values;  // the bits that follow the code
};

// By symbol: all of a token's codes, with room for its value, << 8 | their length. A length of
// kTooLong is for a restart, and for a token that does not fit.
using TokenCodes = std::array<uint64_t, kTokenSymbols>;
inline constexpr uint32_t kMostBitsAtOnce = 56;
inline constexpr uint8_t kTooLong = 0xFF;

// Writes eight bytes at every step, so that it need not test how many are whole.
struct BitPacker {
  [[gnu::always_inline]] void add(uint64_t bits, uint32_t length) {
    held = held << (length & 63) | bits;
    count += length;
  }
  [[gnu::always_inline]] void flush() {
    const uint64_t bytes = __builtin_bswap64(held << (-count & 63));
    std::memcpy(out, &bytes, sizeof bytes);
    out += count / 8;
    count %= 8;
  }

  uint8_t* out;
  uint64_t held = 0;
  uint32_t count = 0;
};

// Packs pairs of tokens until one is too long, and returns how many tokens that was.
[[gnu::always_inline]] inline size_t pack_tokens_inline(TokenList tokens, size_t count,
                                                        const TokenCodes& codes, BitPacker& state) {
  BitPacker packer = state;
  size_t i = 0;
  for (; i + 2 <= count; i += 2) {
    const uint64_t first = codes[tokens.symbols[i]];
    const uint64_t second = codes[tokens.symbols[i + 1]];
    const uint32_t length = uint32_t{static_cast<uint8_t>(first)} + static_cast<uint8_t>(second);
    if (length > kMostBitsAtOnce) [[unlikely]]
      break;
    packer.add(
        (first >> 8 | tokens.values[i]) << (second & 63) | second >> 8 | tokens.values[i + 1],
        length);
    packer.flush();
  }
  state = packer;
  return i;
}

struct TokenKernels {
  // Returns the number of tokens.
  size_t (*tokenise)(const McuRun& run, Predictors& predictors, TokenList out);
  size_t (*pack)(TokenList tokens, size_t count, const TokenCodes& codes, BitPacker& state);
};

}  // namespace jetpeg
