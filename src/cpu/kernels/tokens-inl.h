// The two parts of tokenise-inl.h, for Highway's levels.

// For each set of eight flags, a shuffle that brings the flagged lanes to the front, and their
// numbers.
struct Packings {
  alignas(16) uint8_t shuffles[256][16];
  uint64_t positions[256];
};

inline constexpr Packings kPackings = [] {
  Packings packings{};
  for (uint32_t flags = 0; flags < 256; ++flags) {
    for (size_t lane = 0, next = 0; lane < 8; ++lane) {
      if ((flags >> lane & 1) == 0) continue;
      packings.shuffles[flags][2 * next] = static_cast<uint8_t>(2 * lane);
      packings.shuffles[flags][2 * next + 1] = static_cast<uint8_t>(2 * lane + 1);
      packings.positions[flags] |= uint64_t{lane} << (8 * next++);
    }
  }
  return packings;
}();

// A bit for each coefficient that is not zero as `load` gives it.
template <class Load>
HWY_INLINE uint64_t non_zero_flags(const int16_t* block, const Load& load) {
  uint64_t zeros = 0;
  JP_UNROLL
  for (size_t i = 0; i < kBlockSize; i += kVectorBytes)
    zeros |= uint64_t{zero_flags(load(block + i), load(block + i + kVectorBytes / 2))} << i;
  return ~zeros;
}

inline void flag_large(const int16_t* blocks, size_t count, uint32_t shift, uint64_t* flags) {
  const hn::RebindToUnsigned<D16> words;
  const V16 high_bits = hn::Set(D16(), static_cast<int16_t>(0xFFFF << shift));
  const auto kept = [&](const int16_t* from) HWY_ATTR {
    const auto large = hn::BitCast(words, hn::And(hn::Abs(hn::Load(D16(), from)), high_bits));
    return hn::BitCast(D16(), hn::Min(large, hn::Set(words, 1)));
  };
  for (size_t block = 0; block < count; ++block)
    flags[block] = non_zero_flags(blocks + block * kBlockSize, kept);
}

template <size_t kFirst, size_t kEnd>
HWY_INLINE size_t pack_non_zeros(const int16_t* block, uint64_t flags, uint64_t table_tags,
                                 int16_t* values, uint8_t* tags, size_t count) {
  const hn::Full128<uint8_t> bytes;
  JP_UNROLL
  for (size_t first = kFirst; first < kEnd; first += 8) {
    const auto own = static_cast<uint8_t>(flags >> first);
    const auto eight = hn::Load(bytes, reinterpret_cast<const uint8_t*>(block + first));
    hn::StoreU(hn::TableLookupBytes(eight, hn::Load(bytes, kPackings.shuffles[own])), bytes,
               reinterpret_cast<uint8_t*>(values + count));
    const uint64_t positions = kPackings.positions[own] + table_tags + first * 0x0101010101010101;
    std::memcpy(tags + count, &positions, sizeof positions);
    count += hwy::PopCount(own);
  }
  return count;
}

HWY_INLINE size_t list_block(const int16_t* block, const McuRun::Block& place, int16_t* values,
                             uint8_t* tags, size_t at) {
  const auto load = [](const int16_t* from) HWY_ATTR { return hn::Load(D16(), from); };
  const uint64_t flags = non_zero_flags(block, load) | 1;
  const uint64_t table_tags = place.table * uint64_t{0x8080808080808080};
  size_t end = pack_non_zeros<0, 32>(block, flags, table_tags, values, tags, at);
  if (flags >> 32 != 0) end = pack_non_zeros<32, 64>(block, flags, table_tags, values, tags, end);
  values[end] = 0;
  tags[end] = static_cast<uint8_t>(table_tags | kEndTag);
  return end - at + (~flags >> 63);
}

HWY_INLINE V16 look_up_nibbles(const uint8_t (&table)[16], V16 nibbles) {
  return hn::BitCast(D16(),
                     hn::TableLookupBytes(hn::LoadDup128(D8(), table), hn::BitCast(D8(), nibbles)));
}

HWY_INLINE size_t write_symbols(const int16_t* values, const uint8_t* tags, TokenList out) {
  // A magnitude's size in bits, by its first, second or third nibble.
  alignas(16) static constexpr uint8_t kSizes[3][16] = {
      {0, 1, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4, 4, 4, 4, 4},
      {0, 5, 6, 6, 7, 7, 7, 7, 8, 8, 8, 8, 8, 8, 8, 8},
      {0, 9, 10, 10, 11, 11, 11, 11}};
  const V16 value = hn::LoadU(D16(), values);
  const V16 amount = hn::Abs(value);
  const V16 nibble = hn::Set(D16(), 15);
  const V16 size =
      hn::Max(hn::Max(look_up_nibbles(kSizes[0], hn::And(amount, nibble)),
                      look_up_nibbles(kSizes[1], hn::And(hn::ShiftRight<4>(amount), nibble))),
              look_up_nibbles(kSizes[2], hn::ShiftRight<8>(amount)));
  V16 ones = hn::Or(amount, hn::ShiftRight<1>(amount));
  ones = hn::Or(ones, hn::ShiftRight<2>(ones));
  ones = hn::Or(ones, hn::ShiftRight<4>(ones));
  ones = hn::Or(ones, hn::ShiftRight<8>(ones));

  const V16 tag = load_widened(tags);
  const V16 run_row =
      hn::Add(hn::Sub(tag, load_widened(tags - 1)), hn::Set(D16(), kFirstRunRow - 1));
  const V16 other_row = hn::And(hn::ShiftRight<6>(tag), hn::Set(D16(), kEndRow));
  const auto has_no_run = hn::Eq(hn::And(tag, hn::Set(D16(), kEndTag - 1)), hn::Zero(D16()));
  const V16 row = hn::Or(hn::IfThenElse(has_no_run, other_row, run_row),
                         hn::And(tag, hn::Set(D16(), kRowsPerTable)));
  const hn::RebindToUnsigned<D16> words;
  hn::StoreU(hn::BitCast(words, hn::Or(hn::ShiftLeft<4>(row), size)), words, out.symbols);
  hn::StoreU(hn::BitCast(words, hn::And(hn::Add(value, hn::ShiftRight<15>(value)), ones)), words,
             out.values);
  return hn::MaxLanes(words);
}
