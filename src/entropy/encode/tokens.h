// Sequential Huffman coding (T.81 F.1.2) in two passes, neither of which branches on the data:
// blocks become a flat list of tokens, and tokens become bits. A *token* is a DC difference, a
// non-zero AC coefficient with the zeros before it, an EOB, a restart, or (at some levels) a ZRL.
#pragma once

#include <algorithm>
#include <cstring>

#include "format/syntax.h"

namespace jetpeg {

// A token's symbol is (table * kRowsPerTable + row) * 16 + the size of its value. From
// kFirstRunRow on, the row counts the zeros.
inline constexpr uint32_t kDcRow = 0, kEndRow = 1, kFirstRunRow = 2, kRowsPerTable = 128;
inline constexpr uint16_t kRestartSymbol = kEndRow * 16 + 1;
inline constexpr size_t kTokenSymbols = size_t{kRowsPerTable + kFirstRunRow + 63} * 16;

inline constexpr size_t kMostTokensPerBlock = 65;  // each coefficient, and an EOB
inline constexpr size_t kMostBlocksPerRun = 96;    // in one call of `tokenise`
inline constexpr size_t kTokenSlack = 32;          // that a kernel may write past the last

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

  [[nodiscard]] TokenList from(size_t first) const { return {symbols + first, values + first}; }
};

inline constexpr uint32_t kMostBitsAtOnce = 56;  // BitPacker may hold 7 more
inline constexpr uint8_t kTooLong = 0xFF;

// For each row, how many of its smallest sizes go in `common`, which fits in vector registers.
inline constexpr std::array<uint8_t, kFirstRunRow + 16> kCommonSizes = {
    12, 1, 11, 10, 9, 8, 7, 7, 7, 6, 6, 6, 6, 6, 6, 6, 6, 6};
inline constexpr size_t kCommonTokens = 128;  // for each table
inline constexpr uint32_t kCommonCodeBits = 11;

struct TokenCodes {
  // By symbol: all of a token's codes, with room for its value, and their length. That is kTooLong
  // for a restart, and for a token that does not fit.
  std::array<uint64_t, kTokenSymbols> bits;
  std::array<uint8_t, kTokenSymbols> lengths;
  // By table, row and size: the code's length, above its lowest kCommonCodeBits. Its other bits are
  // ones, as in any complete code of 256 symbols.
  std::array<uint16_t, 2 * kCommonTokens> common;
};

// Writes eight bytes at every flush, so that it need not test how many are whole.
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

// Packs groups of tokens until one is too long, and returns how many tokens that was.
template <size_t kGroup>
[[gnu::always_inline]] inline size_t pack_groups(TokenList tokens, size_t count,
                                                 const TokenCodes& codes, BitPacker& state) {
  BitPacker packer = state;
  size_t i = 0;
  for (; i + kGroup <= count; i += kGroup) {
    uint64_t bits = 0;
    uint32_t length = 0;
#pragma GCC unroll 4
    for (size_t next = i; next < i + kGroup; ++next) {
      const size_t symbol = tokens.symbols[next];
      bits = bits << (codes.lengths[symbol] & 63) | codes.bits[symbol] | tokens.values[next];
      length += codes.lengths[symbol];
    }
    if (length > kMostBitsAtOnce) [[unlikely]]
      break;
    packer.add(bits, length);
    packer.flush();
  }
  state = packer;
  return i;
}

// Stops only at a token that is too long by itself.
[[gnu::always_inline]] inline size_t pack_tokens_inline(TokenList tokens, size_t count,
                                                        const TokenCodes& codes, BitPacker& state) {
  size_t done = 0;
  for (;;) {
    done += pack_groups<4>(tokens.from(done), count - done, codes, state);
    const size_t singles =
        pack_groups<1>(tokens.from(done), std::min<size_t>(4, count - done), codes, state);
    done += singles;
    if (singles < 4) return done;
  }
}

struct TokenKernels {
  // Returns the number of tokens. Levels differ in ZRLs, so only their own `pack` may follow.
  size_t (*tokenise)(const McuRun& run, Predictors& predictors, TokenList out);
  size_t (*pack)(TokenList tokens, size_t count, const TokenCodes& codes, BitPacker& state);
  // For ScanEncoder: in each block, flags the coefficients whose magnitude has more than `shift`
  // bits.
  void (*flag_large)(const int16_t* blocks, size_t count, uint32_t shift, uint64_t* flags);
};

}  // namespace jetpeg
