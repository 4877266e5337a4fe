// Colour conversion, and interleaving into the caller's rows.

template <class V>
struct Color {
  V red, green, blue;
};

// Green's factors are halved and split into bytes, so that all stays within 16 bits. The sum is
// taken away, so halves would round the wrong way, but no pair of Cb and Cr gives one.
HWY_INLINE Color<V16> convert(V16 y, const CentredPairs& chroma) {
  constexpr int kFromCb = -kGreenFromCb / 2;
  constexpr int kFromCr = -kGreenFromCr / 2;
  const V16 green = hn::Add(weigh_centred<kFromCb / 256, kFromCr / 256>(chroma),
                            hn::ShiftRight<8>(weigh_centred<kFromCb % 256, kFromCr % 256>(chroma)));
  const V16 u = weigh_centred<2, 0>(chroma);
  const V16 v = weigh_centred<0, 2>(chroma);
  return {hn::Add(y, hn::MulFixedPoint15(v, hn::Set(D16(), kRedFromDoubledCr))),
          hn::Sub(y, hn::MulFixedPoint15(green, hn::Set(D16(), 256))),
          hn::Add(y, hn::MulFixedPoint15(u, hn::Set(D16(), kBlueFromDoubledCb)))};
}

#if HWY_ARCH_X86
// What one of `store_triples`' vectors adds to a third of each block's sixteen pixels.
constexpr Pick make_triples_pick(size_t third, size_t vector) {
  Pick pick{};
  for (size_t i = 0; i < 16; ++i) {
    const size_t pixel = (16 * third + i) / 3;
    const size_t sample = (16 * third + i) % 3;
    const bool is_here = vector == (sample == 2 ? 2 : pixel / 8);
    pick.bytes[i] = is_here ? static_cast<uint8_t>(sample == 2 ? pixel : 8 * sample + pixel % 8)
                            : uint8_t{0x80};
    pick.is_used = pick.is_used || is_here;
  }
  return pick;
}

// Interleaves the first three channels. Narrowing two channels together does part of the
// interleaving.
HWY_INLINE void store_triples(const std::array<V16, 4>& low, const std::array<V16, 4>& high,
                              uint8_t* out) {
  const std::array<V16, 8> packed = {hn::BitCast(D16(), narrow(low[0], low[1])),
                                     hn::BitCast(D16(), narrow(high[0], high[1])),
                                     hn::BitCast(D16(), narrow(low[2], high[2]))};
  const V8 first = hn::BitCast(D8(), gather<3, make_triples_pick, 0>(packed));
  const V8 second = hn::BitCast(D8(), gather<3, make_triples_pick, 1>(packed));
  const V8 third = hn::BitCast(D8(), gather<3, make_triples_pick, 2>(packed));
  constexpr bool kIsOneBlock = kVectorBytes == 16;
  hn::StoreU(kIsOneBlock ? first : hn::ConcatLowerLower(D8(), second, first), D8(), out);
  hn::StoreU(kIsOneBlock ? second : hn::ConcatUpperLower(D8(), first, third), D8(),
             out + kVectorBytes);
  hn::StoreU(kIsOneBlock ? third : hn::ConcatUpperUpper(D8(), third, second), D8(),
             out + 2 * kVectorBytes);
}
#else
HWY_INLINE void store_triples(const std::array<V16, 4>& low, const std::array<V16, 4>& high,
                              uint8_t* out) {
  hn::StoreInterleaved3(narrow(low[0], high[0]), narrow(low[1], high[1]), narrow(low[2], high[2]),
                        D8(), out);
}
#endif

template <size_t kLayout, bool kFromYcc>
struct PixelWriter {
  static constexpr LayoutTraits kTraits = kLayouts[kLayout];
  Rows in;

  template <class V>
  static HWY_INLINE std::array<V, 4> in_order(const Color<V>& color, V alpha) {
    std::array samples = {alpha, alpha, alpha, alpha};
    samples[kTraits.position[0]] = color.red;
    samples[kTraits.position[1]] = color.green;
    samples[kTraits.position[2]] = color.blue;
    return samples;
  }

  HWY_INLINE void operator()(size_t x, const OutputRows& out) const {
    Color<V8> color = {hn::LoadU(D8(), in[0] + x), hn::LoadU(D8(), in[1] + x),
                       hn::LoadU(D8(), in[2] + x)};
    constexpr bool kIsTriples = kTraits.packing != Packing::kPlanar && !kTraits.has_alpha;
    if constexpr (kIsTriples) prefetch_ahead<3 * kVectorBytes>(out[0] + 3 * x);
    if constexpr (kFromYcc) {
      const auto [y, cb, cr] = color;
      const Color<V16> low = convert(widen_low(y), centre_pairs<false>(cb, cr));
      const Color<V16> high = convert(widen_high(y), centre_pairs<true>(cb, cr));
      if constexpr (kIsTriples)
        return store_triples(in_order(low, hn::Zero(D16())), in_order(high, hn::Zero(D16())),
                             out[0] + 3 * x);
      color = {narrow(low.red, high.red), narrow(low.green, high.green),
               narrow(low.blue, high.blue)};
    }
    const auto samples = in_order(color, hn::Set(D8(), 255));
    if constexpr (kTraits.packing == Packing::kPlanar) {
      for (size_t i = 0; i < 3; ++i) hn::StoreU(samples[i], D8(), out[i] + x);
    } else if constexpr (kTraits.has_alpha) {
      hn::StoreInterleaved4(samples[0], samples[1], samples[2], samples[3], D8(), out[0] + 4 * x);
    } else {
      hn::StoreInterleaved3(samples[0], samples[1], samples[2], D8(), out[0] + 3 * x);
    }
  }
};

template <size_t kLayout, bool kFromYcc>
void write_pixels(const Rows& in, size_t pixels, const OutputRows& out) {
  write_exactly<kLayouts[kLayout].planes, kLayouts[kLayout].element_samples>(
      pixels, out, PixelWriter<kLayout, kFromYcc>{in});
}

struct PairWriter {
  const uint8_t* even;
  const uint8_t* odd;

  HWY_INLINE void operator()(size_t x, const OutputRows& out) const {
    hn::StoreInterleaved2(hn::LoadU(D8(), even + x), hn::LoadU(D8(), odd + x), D8(),
                          out[0] + 2 * x);
  }
};

inline void interleave(const uint8_t* even, const uint8_t* odd, size_t pairs, uint8_t* out) {
  write_exactly<1, 2>(pairs, {out}, PairWriter{even, odd});
}
