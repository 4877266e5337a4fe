// Enlarging and halving rows of chroma.

HWY_INLINE V16 load_widened(const uint8_t* samples) {
  return hn::PromoteTo(D16(), hn::LoadU(hn::Rebind<uint8_t, D16>(), samples));
}

HWY_INLINE V16 weigh_samples(V16 near, V16 far) {
  return hn::Add(hn::Add(near, near), hn::Add(near, far));
}

// Each pair of output pixels is the two bytes of one 16-bit lane.
template <int kShift, int kEvenBias, int kOddBias>
HWY_INLINE void store_enlarged(V16 left, V16 own, V16 right, uint8_t* out) {
  const V16 tripled = hn::Add(hn::Add(own, own), own);
  const V16 even =
      hn::ShiftRight<kShift>(hn::Add(tripled, hn::Add(left, hn::Set(D16(), kEvenBias))));
  const V16 odd =
      hn::ShiftRight<kShift>(hn::Add(tripled, hn::Add(right, hn::Set(D16(), kOddBias))));
  hn::StoreU(hn::BitCast(D8(), hn::Or(even, hn::ShiftLeft<8>(odd))), D8(), out);
}

inline void enlarge_across(const uint8_t* in, size_t count, uint8_t* out) {
  for (size_t x = 0; x < count; x += kVectorBytes / 2) {
    store_enlarged<2, 1, 2>(load_widened(in + x - 1), load_widened(in + x),
                            load_widened(in + x + 1), out + 2 * x);
  }
}

inline void enlarge_down(const uint8_t* near, const uint8_t* far, size_t count, int odd,
                         uint8_t* out) {
  const V16 bias = hn::Set(D16(), static_cast<int16_t>(1 + odd));
  for (size_t x = 0; x < count; x += kVectorBytes) {
    const V8 a = hn::LoadU(D8(), near + x);
    const V8 b = hn::LoadU(D8(), far + x);
    const V16 low = hn::Add(weigh_samples(widen_low(a), widen_low(b)), bias);
    const V16 high = hn::Add(weigh_samples(widen_high(a), widen_high(b)), bias);
    hn::StoreU(narrow(hn::ShiftRight<2>(low), hn::ShiftRight<2>(high)), D8(), out + x);
  }
}

inline void enlarge_both(const uint8_t* near, const uint8_t* far, size_t count, uint8_t* out) {
  for (size_t x = 0; x < count; x += kVectorBytes / 2) {
    const uint8_t* a = near + x;
    const uint8_t* b = far + x;
    store_enlarged<4, 8, 7>(weigh_samples(load_widened(a - 1), load_widened(b - 1)),
                            weigh_samples(load_widened(a), load_widened(b)),
                            weigh_samples(load_widened(a + 1), load_widened(b + 1)), out + 2 * x);
  }
}

HWY_INLINE V16 add_neighbours(const uint8_t* samples) {
  const hn::RebindToUnsigned<D16> words;
  const auto pairs = hn::BitCast(words, hn::LoadU(D8(), samples));
  return hn::BitCast(D16(),
                     hn::Add(hn::And(pairs, hn::Set(words, 0xFF)), hn::ShiftRight<8>(pairs)));
}

inline void halve(const uint8_t* upper, const uint8_t* lower, size_t boxes, uint8_t* out) {
  const hn::Rebind<uint8_t, D16> bytes;
  for (size_t x = 0; x < boxes; x += kVectorBytes / 2) {
    const V16 sum = hn::Add(add_neighbours(upper + 2 * x), add_neighbours(lower + 2 * x));
    hn::StoreU(hn::DemoteTo(bytes, hn::ShiftRight<2>(hn::Add(sum, hn::Set(D16(), 2)))), bytes,
               out + x);
  }
}
