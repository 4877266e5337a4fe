// math/idct.h, with one block in each 128 bits of a vector. Both passes multiply pairs of
// frequencies, for four columns or four rows at a time.

inline constexpr size_t kBlocksAtOnce = kVectorBytes / 16;
using BlockParts = std::array<V16, 8>;  // eight coefficients of each block, in zigzag order
using Line = std::array<V32, 8>;

// Frequencies (0, 2), (1, 3), (6, 4) and (5, 7), in this order for rows and for columns.
struct Pairs {
  V16 low_even, low_odd, high_even, high_odd;
};
inline constexpr uint8_t kPairedFrequencies[8] = {0, 2, 1, 3, 6, 4, 5, 7};

// What `part` adds to the vector that holds one pair of rows for one half of the columns.
constexpr Pick make_pick(size_t pair, size_t half, size_t part) {
  Pick pick{};
  for (size_t byte = 0; byte < 16; ++byte) {
    const size_t row = kPairedFrequencies[pair * 2 + byte / 2 % 2];
    const size_t index = kZigzagIndex[row * 8 + kPairedFrequencies[half * 4 + byte / 4]];
    pick.bytes[byte] = index / 8 == part ? static_cast<uint8_t>(index % 8 * 2 + byte % 2) : 0x80;
    pick.is_used = pick.is_used || index / 8 == part;
  }
  return pick;
}

// Only the first `kParts` parts can hold anything but zeros.
template <size_t kHalf, size_t kParts>
HWY_INLINE Pairs gather_columns(const BlockParts& parts) {
  return {gather<kParts, make_pick, 0, kHalf>(parts), gather<kParts, make_pick, 1, kHalf>(parts),
          gather<kParts, make_pick, 2, kHalf>(parts), gather<kParts, make_pick, 3, kHalf>(parts)};
}

template <size_t kFirst, size_t kSecond, size_t kPosition>
HWY_INLINE V32 weigh(V16 pairs) {
  return multiply_pairs(pairs,
                        repeat_pair(kIdctBasis[kFirst][kPosition], kIdctBasis[kSecond][kPosition]));
}

template <bool kLowOnly, int kShift, size_t kPosition>
HWY_INLINE void add_odd(const Pairs& in, V32 even, Line& out) {
  V32 odd = weigh<1, 3, kPosition>(in.low_odd);
  if constexpr (!kLowOnly) odd = hn::Add(odd, weigh<5, 7, kPosition>(in.high_odd));
  out[kPosition] = hn::ShiftRight<kShift>(hn::Add(even, odd));
  out[7 - kPosition] = hn::ShiftRight<kShift>(hn::Sub(even, odd));
}

// Positions kPosition and 3 - kPosition, and their mirror images.
template <bool kLowOnly, int kBias, int kShift, size_t kPosition>
HWY_INLINE void transform_positions(const Pairs& in, Line& out) {
  const V32 bias = hn::Set(D32(), kBias);
  V32 shared;
  V32 opposed;
  if constexpr (kLowOnly) {
    shared = hn::Add(bias, multiply_pairs(in.low_even, repeat_pair(kIdctBasis[0][0], 0)));
    opposed = multiply_pairs(in.low_even, repeat_pair(0, kIdctBasis[2][kPosition]));
  } else {
    shared = hn::Add(bias, weigh<0, 4, kPosition>(hn::OddEven(in.high_even, in.low_even)));
    opposed = weigh<6, 2, kPosition>(hn::OddEven(in.low_even, in.high_even));
  }
  add_odd<kLowOnly, kShift, kPosition>(in, hn::Add(shared, opposed), out);
  add_odd<kLowOnly, kShift, 3 - kPosition>(in, hn::Sub(shared, opposed), out);
}

// Position kPosition of a reduced block, and its mirror image.
template <size_t kSide, bool kLowOnly, int kBias, int kShift, size_t kPosition>
HWY_INLINE void transform_reduced(const Pairs& in, Line& out) {
  constexpr int kExtra = kSide == 4 ? 1 : 2;
  // Negated, since a factor of 32768 fits 16 bits only so.
  const auto weigh_negated = [](V16 pairs, size_t first, size_t second) HWY_ATTR {
    const auto factor = [](size_t f) {
      return kSide == 4 ? -kIdctBasisOf4[f][kPosition] : -kIdctBasisOf2[f];
    };
    return multiply_pairs(pairs, repeat_pair(factor(first), factor(second)));
  };
  V32 even = hn::Sub(hn::Set(D32(), kBias << kExtra), weigh_negated(in.low_even, 0, 2));
  if constexpr (!kLowOnly && kSide == 4) even = hn::Sub(even, weigh_negated(in.high_even, 6, 4));
  V32 odd = weigh_negated(in.low_odd, 1, 3);
  if constexpr (!kLowOnly) odd = hn::Add(odd, weigh_negated(in.high_odd, 5, 7));
  out[kPosition] = hn::ShiftRight<kShift + kExtra>(hn::Sub(even, odd));
  out[kSide - 1 - kPosition] = hn::ShiftRight<kShift + kExtra>(hn::Add(even, odd));
}

// Positions from kSide on are zero.
template <size_t kSide, bool kLowOnly, int kBias, int kShift>
HWY_INLINE Line transform(const Pairs& in) {
  Line out{};
  if constexpr (kSide == kBlockSide) {
    transform_positions<kLowOnly, kBias, kShift, 0>(in, out);
    transform_positions<kLowOnly, kBias, kShift, 1>(in, out);
  } else {
    out.fill(hn::Zero(D32()));
    transform_reduced<kSide, kLowOnly, kBias, kShift, 0>(in, out);
    if constexpr (kSide == 4) transform_reduced<kSide, kLowOnly, kBias, kShift, 1>(in, out);
  }
  return out;
}

// Transforms four columns, and leaves them as two pairs of frequencies for the upper and lower
// rows.
template <size_t kSide, bool kLowOnly>
HWY_INLINE void transform_columns(const Pairs& in, V16 Pairs::*even, V16 Pairs::*odd,
                                  std::array<Pairs, 2>& rows) {
  const Line line = transform<kSide, kLowOnly, kColumnBias, kColumnShift>(in);
  JP_UNROLL
  for (size_t half = 0; half < 2; ++half) {
    const V16 first = narrow(line[4 * half], line[4 * half + 1]);
    const V16 second = narrow(line[4 * half + 2], line[4 * half + 3]);
    rows[half].*even = alternate_pairs<false>(first, second);
    rows[half].*odd = alternate_pairs<true>(first, second);
  }
}

// Each block holds eight bytes of one row, then eight of the next.
HWY_INLINE void store_two_rows(V8 rows, uint8_t* out, size_t pitch) {
  const hn::Half<D8> half;
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  rows = V8{_mm256_permute4x64_epi64(rows.raw, 0xD8)};
#endif
  hn::StoreU(hn::LowerHalf(half, rows), half, out);
  hn::StoreU(hn::UpperHalf(half, rows), half, out + pitch);
}

// Each block holds four rows of four bytes.
template <size_t kSide>
HWY_INLINE void store_reduced(V8 samples, uint8_t* out, size_t pitch) {
  HWY_ALIGN uint8_t bytes[kVectorBytes];
  hn::Store(samples, D8(), bytes);
  JP_UNROLL
  for (size_t i = 0; i < kBlocksAtOnce * kSide; ++i) {
    const size_t block = i / kSide;
    const size_t y = i % kSide;
    std::memcpy(out + y * pitch + block * kSide, bytes + block * 16 + y * 4, kSide);
  }
}

template <size_t kSide, bool kLowOnly>
HWY_INLINE void transform_four_rows(const Pairs& in, uint8_t* out, size_t pitch) {
  alignas(16) static constexpr uint8_t kTranspose[16] = {0, 4, 8,  12, 1, 5, 9,  13,
                                                         2, 6, 10, 14, 3, 7, 11, 15};
  const V8 transpose = hn::LoadDup128(D8(), kTranspose);
  const Line x = transform<kSide, kLowOnly, kRowBias, kRowShift>(in);
  const V32 left = hn::BitCast(
      D32(), hn::TableLookupBytes(narrow(narrow(x[0], x[1]), narrow(x[2], x[3])), transpose));
  if constexpr (kSide < kBlockSide)
    return store_reduced<kSide>(hn::BitCast(D8(), left), out, pitch);
  const V32 right = hn::BitCast(
      D32(), hn::TableLookupBytes(narrow(narrow(x[4], x[5]), narrow(x[6], x[7])), transpose));
  store_two_rows(hn::BitCast(D8(), hn::InterleaveLower(D32(), left, right)), out, pitch);
  store_two_rows(hn::BitCast(D8(), hn::InterleaveUpper(D32(), left, right)), out + 2 * pitch,
                 pitch);
}

// With `kLowOnly`, frequencies 4 to 7 are zero in both directions.
template <size_t kSide, size_t kParts, bool kLowOnly>
HWY_INLINE void transform_blocks(BlockParts parts, const BlockParts& quant, uint8_t* out,
                                 size_t pitch) {
  JP_UNROLL
  for (size_t part = 0; part < kParts; ++part) parts[part] = hn::Mul(parts[part], quant[part]);
  std::array<Pairs, 2> rows{};
  transform_columns<kSide, kLowOnly>(gather_columns<0, kParts>(parts), &Pairs::low_even,
                                     &Pairs::low_odd, rows);
  if constexpr (!kLowOnly) {
    transform_columns<kSide, false>(gather_columns<1, kParts>(parts), &Pairs::high_even,
                                    &Pairs::high_odd, rows);
  }
  transform_four_rows<kSide, kLowOnly>(rows[0], out, pitch);
  if constexpr (kSide == kBlockSide)
    transform_four_rows<kSide, kLowOnly>(rows[1], out + 4 * pitch, pitch);
}

// With only a DC value, both passes come to jp_block_level. Where the first would saturate, so does
// the byte.
template <size_t kSide>
HWY_INLINE void fill_flat_blocks(V16 dequantised, uint8_t* out, size_t pitch) {
  const V16 dc = hn::Broadcast<0>(dequantised);
  const V16 level = hn::ShiftRight<3>(hn::SaturatedAdd(dc, hn::Set(D16(), 4 + 128 * 8)));
  const V8 bytes = narrow(level, level);
  if constexpr (kSide < kBlockSide) return store_reduced<kSide>(bytes, out, pitch);
  for (size_t y = 0; y < kBlockSide; y += 2) store_two_rows(bytes, out + y * pitch, pitch);
}

HWY_INLINE bool is_zero(V16 values) { return hn::AllTrue(D16(), hn::Eq(values, hn::Zero(D16()))); }

template <size_t kSide>
HWY_INLINE void idct_blocks(const int16_t* first, const int16_t* second, const BlockParts& quant,
                            uint8_t* out, size_t pitch) {
  if constexpr (kSide == 1) {
    return fill_flat_blocks<1>(hn::Mul(load_parts(first, second), quant[0]), out, pitch);
  }
  BlockParts parts{};
  JP_UNROLL
  for (size_t part = 0; part < 8; ++part)
    parts[part] = load_parts(first + 8 * part, second + 8 * part);
  // Only the first ten coefficients in zigzag order all have frequencies below 4.
  const V16 high = hn::Or(hn::Or3(hn::ShiftRightLanes<2>(D16(), parts[1]), parts[2], parts[3]),
                          hn::Or(hn::Or(parts[4], parts[5]), hn::Or(parts[6], parts[7])));
  if (!is_zero(high)) {
    transform_blocks<kSide, 8, false>(parts, quant, out, pitch);
  } else if (!is_zero(hn::Or(hn::ShiftRightLanes<1>(D16(), parts[0]), parts[1]))) {
    transform_blocks<kSide, 2, true>(parts, quant, out, pitch);
  } else {
    fill_flat_blocks<kSide>(hn::Mul(parts[0], quant[0]), out, pitch);
  }
}

template <size_t kSide>
void idct(const BlockRow& blocks, const uint16_t* quant, uint8_t* out, size_t pitch) {
  BlockParts quant_parts{};
  for (size_t part = 0; part < 8; ++part) {
    quant_parts[part] =
        hn::BitCast(D16(), hn::LoadDup128(hn::RebindToUnsigned<D16>(), quant + 8 * part));
  }
  BlockWalk walk(blocks);
  const size_t count = blocks.count;
  for (size_t done = 0; done < count; done += kBlocksAtOnce) {
    const int16_t* first = walk.next();
    const bool is_short = count - done < kBlocksAtOnce;
    const int16_t* second = kBlocksAtOnce == 1 || is_short ? first : walk.next();
    HWY_ALIGN uint8_t spare[kSide][16];
    idct_blocks<kSide>(first, second, quant_parts, is_short ? spare[0] : out + done * kSide,
                       is_short ? sizeof spare[0] : pitch);
    for (size_t y = 0; is_short && y < kSide; ++y) {
      std::memcpy(out + done * kSide + y * pitch, spare[y], kSide);
    }
  }
}
