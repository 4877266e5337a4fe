// Loops that the compiler vectorises well by itself, once for each level and for the reference.

inline void mix(const Rows& in, size_t count, const std::array<int32_t, 4>& weights,
                uint8_t* __restrict out) {
  const auto [first, second, third] = in;
  const auto [a, b, c, bias] = weights;
  for (size_t x = 0; x < count; ++x) {
    out[x] = static_cast<uint8_t>(jp_mix(a * first[x] + b * second[x] + c * third[x], bias));
  }
}

template <size_t kStride>
void pick_every(const uint8_t* __restrict in, size_t count, uint8_t* __restrict out) {
  for (size_t x = 0; x < count; ++x) out[x] = in[x * kStride];
}

inline void pick(const uint8_t* in, size_t stride, size_t count, uint8_t* out) {
  constexpr std::array kByStride = {pick_every<1>, pick_every<2>, pick_every<3>, pick_every<4>};
  kByStride[stride - 1](in, count, out);
}

template <uint32_t kStepX, uint32_t kStepY>
void downsample_plainly(const uint8_t* __restrict upper, const uint8_t* __restrict lower,
                        size_t count, uint8_t* __restrict out) {
  for (size_t x = 0; x < count; ++x) {
    uint32_t sum = 0;
    for (size_t i = x * kStepX; i < (x + 1) * kStepX; ++i)
      sum += upper[i] + (kStepY == 2 ? lower[i] : 0);
    out[x] = static_cast<uint8_t>(jp_downsample(sum, kStepX, kStepY, static_cast<uint32_t>(x)));
  }
}

inline size_t pack_tokens(TokenList tokens, size_t count, const TokenCodes& codes,
                          BitPacker& state) {
  return pack_tokens_inline(tokens, count, codes, state);
}
