// The caller's pixels to the samples that are encoded.

HWY_INLINE V16 weigh_differences(const Paired& differences, V16 factors, int32_t bias) {
  const V32 low = hn::Add(multiply_pairs(differences.low, factors), hn::Set(D32(), bias));
  const V32 high = hn::Add(multiply_pairs(differences.high, factors), hn::Set(D32(), bias));
  return narrow(hn::ShiftRight<16>(low), hn::ShiftRight<16>(high));
}

// `differences` are G - R and G - B.
HWY_INLINE std::array<V16, 3> to_ycc(V16 green, const Paired& differences) {
  return {hn::Add(green, weigh_differences(differences, repeat_pair(kToLuma.red, kToLuma.blue),
                                           kColorHalf)),
          weigh_differences(differences, repeat_pair(kToCb.red, kToCb.blue), kChromaBias),
          weigh_differences(differences, repeat_pair(kToCr.red, kToCr.blue), kChromaBias)};
}

HWY_INLINE std::array<V16, 3> to_ycc(V16 red, V16 green, V16 blue) {
  return to_ycc(green, pair_up(hn::Sub(green, red), hn::Sub(green, blue)));
}

// Four pixels as G R G B, from sixteen bytes of which they start at kSkipped.
template <size_t kLayout, size_t kSkipped>
inline constexpr Pick kAroundGreen = [] {
  constexpr LayoutTraits kTraits = kLayouts[kLayout];
  Pick pick{};
  for (size_t i = 0; i < 16; ++i) {
    const size_t channel = i % 2 == 0 ? 1 : i % 4 - 1;
    pick.bytes[i] = static_cast<uint8_t>(kSkipped + i / 4 * kTraits.element_samples +
                                         kTraits.position[channel]);
  }
  return pick;
}();

// Eight of each block's sixteen interleaved pixels, from number kFirst on.
template <size_t kLayout, size_t kFirst>
HWY_INLINE std::array<V16, 3> interleaved_to_ycc(const uint8_t* pixels) {
  constexpr size_t kStep = kLayouts[kLayout].element_samples;
  // The last load must end with the last pixel.
  constexpr size_t kSkipped = kFirst == 8 ? 16 - 4 * kStep : 0;
  const auto load = [](const uint8_t* from, const Pick& pick) HWY_ATTR {
    return hn::TableLookupBytes(hn::BitCast(D8(), load_parts(from, from + 16 * kStep)),
                                hn::LoadDup128(D8(), pick.bytes));
  };
  const V8 low = load(pixels + kFirst * kStep, kAroundGreen<kLayout, 0>);
  const V8 high = load(pixels + (kFirst + 4) * kStep - kSkipped, kAroundGreen<kLayout, kSkipped>);
  const V32 byte = hn::Set(D32(), 0xFF);
  return to_ycc(
      narrow(hn::And(hn::BitCast(D32(), low), byte), hn::And(hn::BitCast(D32(), high), byte)),
      {weigh_byte_pairs<1, -1>(low), weigh_byte_pairs<1, -1>(high)});
}

template <size_t kLayout, bool kToYcc>
void read_pixels(const Rows& in, size_t pixels, const OutputRows& out) {
  constexpr LayoutTraits kTraits = kLayouts[kLayout];
  if (pixels < kVectorBytes) {
    const LayoutKernels& plain = reference_kernels().layouts[kLayout];
    return (kToYcc ? plain.to_ycc : plain.to_channels)(in, pixels, out);
  }
  const Rows from = in;
  const OutputRows to = out;
  for (size_t next = 0; next < pixels; next += kVectorBytes) {
    const size_t x = HWY_MIN(next, pixels - kVectorBytes);
    for (size_t i = 0; kToYcc && i < kTraits.planes; ++i) {
      prefetch_ahead<kVectorBytes * kTraits.element_samples>(from[i] + x * kTraits.element_samples);
    }
    if constexpr (kToYcc && kTraits.packing == Packing::kInterleaved) {
      const auto low = interleaved_to_ycc<kLayout, 0>(from[0] + x * kTraits.element_samples);
      const auto high = interleaved_to_ycc<kLayout, 8>(from[0] + x * kTraits.element_samples);
      JP_UNROLL
      for (size_t i = 0; i < 3; ++i) hn::StoreU(narrow(low[i], high[i]), D8(), to[i] + x);
      continue;
    }
    std::array<V8, 4> samples{};
    if constexpr (kTraits.packing == Packing::kPlanar) {
      for (size_t i = 0; i < 3; ++i) samples[i] = hn::LoadU(D8(), from[i] + x);
    } else if constexpr (kTraits.has_alpha) {
      hn::LoadInterleaved4(D8(), from[0] + 4 * x, samples[0], samples[1], samples[2], samples[3]);
    } else {
      hn::LoadInterleaved3(D8(), from[0] + 3 * x, samples[0], samples[1], samples[2]);
    }
    const std::array rgb = {samples[kTraits.position[0]], samples[kTraits.position[1]],
                            samples[kTraits.position[2]]};
    const auto low = to_ycc(widen_low(rgb[0]), widen_low(rgb[1]), widen_low(rgb[2]));
    const auto high = to_ycc(widen_high(rgb[0]), widen_high(rgb[1]), widen_high(rgb[2]));
    JP_UNROLL
    for (size_t i = 0; i < 3; ++i)
      hn::StoreU(kToYcc ? narrow(low[i], high[i]) : rgb[i], D8(), to[i] + x);
  }
}
