// math/fdct.h, with one block in each 128 bits of a vector.

using Square = std::array<V16, 8>;

// For frequencies kFirst to kFirst + 3, the factors of fold_samples, or of that with its halves
// swapped.
template <size_t kFirst, bool kSwapped>
alignas(16) inline constexpr auto kRowFactors = [] {
  std::array<int16_t, 8> factors{};
  for (size_t i = 0; i < 8; ++i)
    factors[i] =
        static_cast<int16_t>(kIdctBasis[kFirst + i / 2][((i >= 4) != kSwapped ? 2 : 0) + i % 2]);
  return factors;
}();

template <size_t kFirst>
HWY_INLINE V32 weigh_row(V16 folded, V16 swapped) {
  constexpr int32_t kHalf = 1 << (kForwardRowShift - 1);
  // Taking 128 from each sample changes only frequency 0.
  alignas(16) static constexpr int32_t kBiases[4] = {
      kHalf - (kFirst == 0 ? 8 * 128 * kIdctBasis[0][0] : 0), kHalf, kHalf, kHalf};
  const V32 sum =
      hn::Add(multiply_pairs(folded, hn::LoadDup128(D16(), kRowFactors<kFirst, false>.data())),
              multiply_pairs(swapped, hn::LoadDup128(D16(), kRowFactors<kFirst, true>.data())));
  return hn::ShiftRight<kForwardRowShift>(hn::Add(sum, hn::LoadDup128(D32(), kBiases)));
}

// A row's frequencies come out side by side, as the columns' pass needs them, with no transposing.
HWY_INLINE V16 transform_row(const uint8_t* samples) {
  const V16 folded = fold_samples(samples);
  const V16 swapped = hn::BitCast(D16(), hn::Shuffle1032(hn::BitCast(D32(), folded)));
  return narrow(weigh_row<0>(folded, swapped), weigh_row<4>(folded, swapped));
}

// Two vectors' lanes as pairs, the first four and the last four of each block.
struct Paired {
  V16 low, high;
};

HWY_INLINE Paired pair_up(V16 a, V16 b) {
  return {hn::InterleaveLower(D16(), a, b), hn::InterleaveUpper(D16(), a, b)};
}

// An odd frequency weighs all four positions, and an even one only the first two.
template <size_t kFrequency>
HWY_INLINE V16 weigh_positions(const Paired& first, const Paired& last) {
  constexpr int kShift = kForwardColumnShift;
  constexpr const auto& kBasis = kIdctBasis[kFrequency];
  const V32 bias = hn::Set(D32(), 1 << (kShift - 1));
  V32 low = hn::Add(bias, multiply_pairs(first.low, repeat_pair(kBasis[0], kBasis[1])));
  V32 high = hn::Add(bias, multiply_pairs(first.high, repeat_pair(kBasis[0], kBasis[1])));
  if constexpr (kFrequency % 2 == 1) {
    low = hn::Add(low, multiply_pairs(last.low, repeat_pair(kBasis[2], kBasis[3])));
    high = hn::Add(high, multiply_pairs(last.high, repeat_pair(kBasis[2], kBasis[3])));
  }
  return narrow(hn::ShiftRight<kShift>(low), hn::ShiftRight<kShift>(high));
}

HWY_INLINE Square transform_columns(const Square& in) {
  Square out{};
  const Paired first = pair_up(hn::Sub(in[0], in[7]), hn::Sub(in[1], in[6]));
  const Paired last = pair_up(hn::Sub(in[2], in[5]), hn::Sub(in[3], in[4]));
  const V16 outer = hn::Add(in[0], in[7]);
  const V16 second = hn::Add(in[1], in[6]);
  const V16 third = hn::Add(in[2], in[5]);
  const V16 inner = hn::Add(in[3], in[4]);
  const Paired even = pair_up(hn::Sub(outer, inner), hn::Sub(second, third));
  const V16 all = hn::Add(hn::Add(outer, inner), hn::Add(second, third));
  const V16 opposed = hn::Sub(hn::Add(outer, inner), hn::Add(second, third));
  // Frequencies 0 and 4 have factors of 2^13, so a shift by kDctPassBits does for them.
  out[0] = hn::ShiftRight<2>(hn::Add(all, hn::Set(D16(), 2)));
  out[4] = hn::ShiftRight<2>(hn::Add(opposed, hn::Set(D16(), 2)));
  out[2] = weigh_positions<2>(even, even);
  out[6] = weigh_positions<6>(even, even);
  out[1] = weigh_positions<1>(first, last);
  out[3] = weigh_positions<3>(first, last);
  out[5] = weigh_positions<5>(first, last);
  out[7] = weigh_positions<7>(first, last);
  return out;
}

HWY_INLINE V16 quantise_row(V16 row, const Divisors& divisors, size_t first) {
  const hn::RebindToUnsigned<D16> words;
  const auto rounded =
      hn::Add(hn::BitCast(words, hn::Abs(row)), hn::LoadDup128(words, &divisors.halves[first]));
  const auto scaled = hn::MulHigh(rounded, hn::LoadDup128(words, &divisors.reciprocals[first]));
  return with_sign_of(
      hn::BitCast(D16(), hn::MulHigh(scaled, hn::LoadDup128(words, &divisors.scales[first]))), row);
}

// What a row adds to eight coefficients in zigzag order.
constexpr Pick make_zigzag_pick(size_t part, size_t row) {
  Pick result{};
  for (uint8_t& byte : result.bytes) byte = 0x80;
  for (size_t byte = 0; byte < 16; ++byte) {
    const size_t index = kZigzagIndex[row * 8 + byte / 2];
    if (index / 8 != part) continue;
    result.bytes[index % 8 * 2 + byte % 2] = static_cast<uint8_t>(byte);
    result.is_used = true;
  }
  return result;
}

// Two neighbouring parts of each block.
template <size_t kPart>
HWY_INLINE void store_zigzag(const Square& rows, int16_t* out,
                             [[maybe_unused]] int16_t* next_block) {
  const V16 first = gather<8, make_zigzag_pick, kPart>(rows);
  const V16 second = gather<8, make_zigzag_pick, kPart + 1>(rows);
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  hn::Store(hn::ConcatUpperUpper(D16(), second, first), D16(), next_block + 8 * kPart);
  hn::Store(hn::ConcatLowerLower(D16(), second, first), D16(), out + 8 * kPart);
#else
  hn::Store(first, D16(), out + 8 * kPart);
  hn::Store(second, D16(), out + 8 * kPart + 8);
#endif
}

inline void fdct(ConstRows in, size_t blocks, const Divisors& divisors, int16_t* out) {
  for (size_t done = 0; done < blocks; done += kBlocksAtOnce) {
    Square rows{};
    JP_UNROLL
    for (size_t y = 0; y < 8; ++y) rows[y] = transform_row(in.row(y) + done * kBlockSide);
    rows = transform_columns(rows);
    JP_UNROLL
    for (size_t y = 0; y < 8; ++y) rows[y] = quantise_row(rows[y], divisors, 8 * y);
    int16_t* block = out + done * kBlockSize;
    // If the second block is not wanted, the first overwrites it.
    int16_t* next_block = done + 1 < blocks ? block + kBlockSize : block;
    store_zigzag<0>(rows, block, next_block);
    store_zigzag<2>(rows, block, next_block);
    store_zigzag<4>(rows, block, next_block);
    store_zigzag<6>(rows, block, next_block);
  }
}
