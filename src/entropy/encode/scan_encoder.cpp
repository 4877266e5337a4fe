#include "entropy/encode/scan_encoder.h"

#include "base/cancellation.h"
#include "base/failure.h"
#include "format/markers.h"

namespace jetpeg {

// Calls `take` whenever many tokens are held, and at the end. True if all are still held then.
template <class Take>
bool ScanEncoder::make_tokens(const Take& take) {
  bool holds_all = true;
  tokens_.start(*scan_, *planes_, precision_);
  for (uint32_t y = 0; y < scan_->mcus_down; ++y) {
    stop_if_cancelled();
    if (tokens_.settled().size() > most_held_tokens_) {
      take(tokens_.settled());
      tokens_.drop_settled();
      holds_all = false;
    }
    tokens_.add_row(y);
  }
  tokens_.end_eob_run();
  take(tokens_.settled());
  return holds_all;
}

void ScanEncoder::count(const Scan& scan, const CoefficientPlanes& planes, uint32_t precision) {
  scan_ = &scan;
  planes_ = &planes;
  precision_ = precision;
  counts_.assign(kKinds, {});
  holds_all_ = make_tokens([counts = counts_.data()](std::span<const ScanToken> tokens) {
    for (const ScanToken token : tokens) ++counts[token.key() / 256][token.key() % 256];
  });
}

ScanTables ScanEncoder::optimal_tables() {
  ScanTables tables{};
  for (size_t kind = 0; kind < kOnlyBits; ++kind) {
    if (std::ranges::max(counts_[kind]) == 0) continue;
    tables[kind / kTableSlots][kind % kTableSlots] =
        &(optimal_[kind / kTableSlots][kind % kTableSlots] = optimal_table(counts_[kind]));
  }
  return tables;
}

void ScanEncoder::make_codes(const ScanTables& tables) {
  codes_.resize(size_t{kKinds} * 256);
  for (uint32_t length = 1; length <= 16; ++length) codes_[kOnlyBits * 256 + length] = {0, length};
  for (size_t kind = 0; kind < kOnlyBits; ++kind) {
    if (std::ranges::max(counts_[kind]) == 0) continue;
    const CodeWords words = make_code_words(*tables[kind / kTableSlots][kind % kTableSlots]);
    for (uint32_t symbol = 0; symbol < words.size(); ++symbol) {
      if (counts_[kind][symbol] == 0) continue;
      if (words[symbol] == 0) {
        fail(JETPEG_ERROR_BAD_COEFFICIENT, kind < kFirstAcKind ? "DC" : "AC", " Huffman table ",
             kind % kTableSlots, " has no code for the symbol ", symbol);
      }
      // A value's size is in the low half of its symbol, and that of an EOB run in the high half.
      const uint32_t size = symbol % 16 != 0 || symbol == kZrl ? symbol % 16 : symbol / 16;
      codes_[kind * 256 + symbol] = {words[symbol] >> 5 << size, (words[symbol] & 31) + size};
    }
  }
}

void ScanEncoder::write(const ScanTables& tables, FileSink& sink) {
  make_codes(tables);
  uint32_t restarts = 0;
  if (holds_all_) {
    write_tokens(tokens_.settled(), sink, restarts);
  } else {
    make_tokens([&](std::span<const ScanToken> tokens) { write_tokens(tokens, sink, restarts); });
  }
  sink.end_segment();
}

void ScanEncoder::write_tokens(std::span<const ScanToken> tokens, FileSink& sink,
                               uint32_t& restarts) {
  const auto* codes = codes_.data();
  // A token takes at most four bytes, and the packer writes eight at a time.
  constexpr size_t kAtOnce = 16 << 10;
  bytes_.resize(kAtOnce * 4 + 16);
  BitPacker packer = {bytes_.data()};
  const auto hand_over = [&] {
    sink.put_bits(bytes_.data(),
                  static_cast<size_t>(packer.out - bytes_.data()) * 8 + packer.count);
    packer = {bytes_.data()};
  };
  for (size_t first = 0; first < tokens.size(); first += kAtOnce) {
    stop_if_cancelled();
    for (const ScanToken token : tokens.subspan(first, std::min(kAtOnce, tokens.size() - first))) {
      if (token.key() == kRestart * 256) [[unlikely]] {
        hand_over();
        sink.put_marker(static_cast<uint8_t>(marker::kFirstRestart + restarts++ % 8));
      }
      const Code code = codes[token.key()];
      packer.add(code.bits << token.corrections() | token.bits(),
                 code.length + token.corrections());
      packer.flush();
    }
    hand_over();
  }
}

}  // namespace jetpeg
