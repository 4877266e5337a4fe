// Vector types, and the operations that work inside each 128-bit block, which Highway 1.0 lacks.
// Like every -inl.h file here, simd.cpp includes this once for each level. Arrays of vectors
// are declared with {}: on Arm, GCC cannot inline Highway's constructors into std::array's.

// No wider than 256 bits: the inverse DCT takes one block of coefficients for each 128.
using D8 = hn::CappedTag<uint8_t, 32>;
using D16 = hn::Repartition<int16_t, D8>;
using D32 = hn::Repartition<int32_t, D8>;
using V8 = hn::Vec<D8>;
using V16 = hn::Vec<D16>;
using V32 = hn::Vec<D32>;
inline constexpr size_t kVectorBytes = hn::MaxLanes(D8());

#if HWY_ARCH_X86

#if HWY_TARGET <= HWY_AVX2
#define JETPEG_X86(operation) _mm256_##operation
#else
#define JETPEG_X86(operation) _mm_##operation
#endif

HWY_INLINE V32 multiply_pairs(V16 a, V16 b) { return V32{JETPEG_X86(madd_epi16)(a.raw, b.raw)}; }
HWY_INLINE V16 narrow(V32 low, V32 high) { return V16{JETPEG_X86(packs_epi32)(low.raw, high.raw)}; }
HWY_INLINE V8 narrow(V16 low, V16 high) { return V8{JETPEG_X86(packus_epi16)(low.raw, high.raw)}; }

// Each two neighbouring bytes, weighed and added.
template <int kFirst, int kSecond>
HWY_INLINE V16 weigh_byte_pairs(V8 bytes) {
  return V16{JETPEG_X86(maddubs_epi16)(bytes.raw, hn::Set(D16(), kSecond * 256 + kFirst).raw)};
}

// The first or last eight of each block's samples from two vectors, less 128.
struct CentredPairs {
  V8 bytes;
};

template <bool kHigh>
HWY_INLINE CentredPairs centre_pairs(V8 first, V8 second) {
  first = hn::Xor(first, hn::Set(D8(), 128));
  second = hn::Xor(second, hn::Set(D8(), 128));
  return {kHigh ? hn::InterleaveUpper(D8(), first, second)
                : hn::InterleaveLower(D8(), first, second)};
}

template <uint8_t kFirst, uint8_t kSecond>
HWY_INLINE V16 weigh_centred(const CentredPairs& pairs) {
  return V16{
      JETPEG_X86(maddubs_epi16)(hn::Set(D16(), kSecond * 256 + kFirst).raw, pairs.bytes.raw)};
}

// Of each block's eight samples, the sums s and differences d of those opposite each other, from
// the outside in: s0 s1 d0 d1 s2 s3 d2 d3.
HWY_INLINE V16 fold_samples(const uint8_t* samples) {
  alignas(32) static constexpr uint8_t kOpposites[32] = {0, 7,  1,  6,  0,  7,  1,  6,  2,  5, 3,
                                                         4, 2,  5,  3,  4,  8,  15, 9,  14, 8, 15,
                                                         9, 14, 10, 13, 11, 12, 10, 13, 11, 12};
  alignas(16) static constexpr uint8_t kSigns[16] = {1, 1, 1, 1, 1, 255, 1, 255,
                                                     1, 1, 1, 1, 1, 255, 1, 255};
#if HWY_TARGET <= HWY_AVX2
  const V8 bytes{
      _mm256_broadcastsi128_si256(_mm_loadu_si128(reinterpret_cast<const __m128i*>(samples)))};
#else
  const V8 bytes = hn::LoadU(D8(), samples);
#endif
  return V16{JETPEG_X86(maddubs_epi16)(hn::TableLookupBytes(bytes, hn::Load(D8(), kOpposites)).raw,
                                       hn::LoadDup128(D8(), kSigns).raw)};
}

// The even or the odd pairs of `low`, then those of `high`.
template <bool kOdd>
HWY_INLINE V16 alternate_pairs(V16 low, V16 high) {
  const hn::Repartition<float, D8> floats;
  return hn::BitCast(
      D16(), hn::Vec<decltype(floats)>{JETPEG_X86(shuffle_ps)(
                 hn::BitCast(floats, low).raw, hn::BitCast(floats, high).raw, kOdd ? 0xDD : 0x88)});
}

// Zero where `sign` is.
HWY_INLINE V16 with_sign_of(V16 size, V16 sign) {
  return V16{JETPEG_X86(sign_epi16)(size.raw, sign.raw)};
}

// A bit for each lane that is zero, those of `first` lowest.
HWY_INLINE uint32_t zero_flags(V16 first, V16 second) {
  auto bytes = JETPEG_X86(packs_epi16)(first.raw, second.raw);
#if HWY_TARGET <= HWY_AVX2
  bytes = _mm256_permute4x64_epi64(bytes, 0xD8);
#endif
  return static_cast<uint32_t>(
      JETPEG_X86(movemask_epi8)(JETPEG_X86(cmpeq_epi8)(bytes, hn::Zero(D8()).raw)));
}

#undef JETPEG_X86

#else

HWY_INLINE V32 multiply_pairs(V16 a, V16 b) {
  return V32(vpaddq_s32(vmull_s16(vget_low_s16(a.raw), vget_low_s16(b.raw)),
                        vmull_high_s16(a.raw, b.raw)));
}
HWY_INLINE V16 narrow(V32 low, V32 high) {
  return V16(vqmovn_high_s32(vqmovn_s32(low.raw), high.raw));
}
HWY_INLINE V8 narrow(V16 low, V16 high) {
  return V8(vqmovun_high_s16(vqmovun_s16(low.raw), high.raw));
}

template <int kFirst, int kSecond>
HWY_INLINE V16 weigh_byte_pairs(V8 bytes) {
  const uint16x8_t pairs = vreinterpretq_u16_u8(bytes.raw);
  const uint16x8_t firsts = vmulq_n_u16(vandq_u16(pairs, vdupq_n_u16(0xFF)), kFirst);
  return V16(vreinterpretq_s16_u16(
      vmlaq_n_u16(firsts, vshrq_n_u16(pairs, 8), static_cast<uint16_t>(kSecond))));
}

struct CentredPairs {
  int16x8_t first, second;
};

template <bool kHigh>
HWY_INLINE CentredPairs centre_pairs(V8 first, V8 second) {
  const uint8x16_t centre = vdupq_n_u8(128);
  if constexpr (kHigh) {
    return {vreinterpretq_s16_u16(vsubl_high_u8(first.raw, centre)),
            vreinterpretq_s16_u16(vsubl_high_u8(second.raw, centre))};
  }
  return {vreinterpretq_s16_u16(vsubl_u8(vget_low_u8(first.raw), vget_low_u8(centre))),
          vreinterpretq_s16_u16(vsubl_u8(vget_low_u8(second.raw), vget_low_u8(centre)))};
}

template <uint8_t kFirst, uint8_t kSecond>
HWY_INLINE V16 weigh_centred(const CentredPairs& pairs) {
  return V16(vmlaq_n_s16(vmulq_n_s16(pairs.first, kFirst), pairs.second, kSecond));
}

HWY_INLINE V16 fold_samples(const uint8_t* samples) {
  const uint8x8_t row = vld1_u8(samples);
  const uint8x8_t mirrored = vrev64_u8(row);
  return V16(vreinterpretq_s16_u32(vzip1q_u32(vreinterpretq_u32_u16(vaddl_u8(row, mirrored)),
                                              vreinterpretq_u32_u16(vsubl_u8(row, mirrored)))));
}

template <bool kOdd>
HWY_INLINE V16 alternate_pairs(V16 low, V16 high) {
  const V32 a = hn::BitCast(D32(), low);
  const V32 b = hn::BitCast(D32(), high);
  return hn::BitCast(D16(), kOdd ? hn::ConcatOdd(D32(), b, a) : hn::ConcatEven(D32(), b, a));
}

HWY_INLINE V16 with_sign_of(V16 size, V16 sign) {
  return hn::IfThenElse(hn::Lt(sign, hn::Zero(D16())), hn::Neg(size), size);
}

HWY_INLINE uint32_t zero_flags(V16 first, V16 second) {
  uint8_t bits[8] = {};
  hn::StoreMaskBits(D8(), hn::Eq(narrow(hn::Abs(first), hn::Abs(second)), hn::Zero(D8())), bits);
  return bits[0] | uint32_t{bits[1]} << 8;
}

#endif

HWY_INLINE V16 repeat_pair(int32_t first, int32_t second) {
  return hn::BitCast(D16(), hn::Set(D32(), second * 65536 + static_cast<uint16_t>(first)));
}

// Each block's first or last eight bytes, which `narrow` puts back in order.
HWY_INLINE V16 widen_low(V8 bytes) {
  return hn::BitCast(D16(), hn::InterleaveLower(D8(), bytes, hn::Zero(D8())));
}
HWY_INLINE V16 widen_high(V8 bytes) {
  return hn::BitCast(D16(), hn::InterleaveUpper(D8(), bytes, hn::Zero(D8())));
}

// Sixteen bytes for each 128 bits, from anywhere.
HWY_INLINE V16 load_parts(const void* first, [[maybe_unused]] const void* second) {
  const auto load = [](auto lanes, const void* from)
                        HWY_ATTR { return hn::LoadU(lanes, static_cast<const uint8_t*>(from)); };
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  return hn::BitCast(D16(),
                     hn::Combine(D8(), load(hn::Half<D8>(), second), load(hn::Half<D8>(), first)));
#else
  return hn::BitCast(D16(), load(D8(), first));
#endif
}

// A shuffle of the bytes in each 128 bits, in which 0x80 gives zero.
struct Pick {
  alignas(16) uint8_t bytes[16];
  bool is_used;
};

// Joins what `kMakePick(kWhich..., i)` picks from each vector `i` of the first `kCount`.
template <size_t kCount, auto kMakePick, size_t... kWhich>
HWY_INLINE V16 gather(const std::array<V16, 8>& from) {
  if constexpr (kCount == 0) {
    return hn::Zero(D16());
  } else {
    static constexpr Pick kPick = kMakePick(kWhich..., kCount - 1);
    const V16 earlier = gather<kCount - 1, kMakePick, kWhich...>(from);
    if constexpr (!kPick.is_used) return earlier;
    const V8 picked = hn::TableLookupBytesOr0(hn::BitCast(D8(), from[kCount - 1]),
                                              hn::LoadDup128(D8(), kPick.bytes));
    return hn::Or(earlier, hn::BitCast(D16(), picked));
  }
}

// Calls `write(x, out)` for vector after vector, where it writes `kItemBytes` for each of a
// vector's items from number `x` on, to each of `kPlanes` rows. Nothing lands past item `count`.
template <size_t kPlanes, size_t kItemBytes, class Write>
HWY_INLINE void write_exactly(size_t count, const OutputRows& rows, const Write& write) {
  HWY_ALIGN uint8_t spare[kPlanes][kVectorBytes * kItemBytes];
  const bool is_short = count < kVectorBytes;
  OutputRows out{};
  for (size_t plane = 0; plane < kPlanes; ++plane)
    out[plane] = is_short ? spare[plane] : rows[plane];
  // The last vector overlaps the one before.
  const size_t last = is_short ? 0 : count - kVectorBytes;
  for (size_t x = 0;; x = HWY_MIN(x + kVectorBytes, last)) {
    write(x, out);
    if (x == last) break;
  }
  if (!is_short) return;
  for (size_t plane = 0; plane < kPlanes; ++plane)
    std::memcpy(rows[plane], spare[plane], count * kItemBytes);
}
