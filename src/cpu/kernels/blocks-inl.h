// Kernels::move_blocks, with one block in each 128 bits of a vector.

// What one eighth of a block adds to another eighth of the result.
constexpr Pick make_move_pick(size_t order, size_t to, size_t from) {
  Pick result{};
  for (size_t byte = 0; byte < 16; ++byte) {
    const size_t source = kBlockSources[order][to * 8 + byte / 2];
    result.bytes[byte] =
        source / 8 == from ? static_cast<uint8_t>(source % 8 * 2 + byte % 2) : 0x80;
    result.is_used = result.is_used || source / 8 == from;
  }
  return result;
}

// Stores one eighth of the result, and returns its magnitudes.
template <size_t kOrder, size_t kPart>
HWY_INLINE V16 move_eighths(const std::array<V16, 8>& in, const BlockSigns& signs, int16_t* first,
                            [[maybe_unused]] int16_t* second) {
  const V16 sign = hn::LoadDup128(D16(), &signs[8 * kPart]);
  const V16 moved = hn::Sub(hn::Xor(gather<8, make_move_pick, kOrder, kPart>(in), sign), sign);
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  const hn::Half<D16> half;
  hn::StoreU(hn::UpperHalf(half, moved), half, second + 8 * kPart);
  hn::StoreU(hn::LowerHalf(half, moved), half, first + 8 * kPart);
#else
  hn::StoreU(moved, D16(), first + 8 * kPart);
#endif
  if constexpr (kPart != 0) return hn::Abs(moved);
  // A negative DC value counts as one less.
  alignas(16) static constexpr int16_t kOnlyDc[8] = {-1};
  return hn::Add(hn::Abs(moved),
                 hn::And(hn::ShiftRight<15>(moved), hn::LoadDup128(D16(), kOnlyDc)));
}

template <size_t kOrder, size_t... kPart>
HWY_INLINE bool move_in_parts(const BlockMove move, const BlockSigns& signs,
                              std::index_sequence<kPart...> /*parts*/) {
  V16 all_bits = hn::Zero(D16());
  const auto count = static_cast<ptrdiff_t>(move.count);
  for (ptrdiff_t block = 0; block < count; block += kBlocksAtOnce) {
    const ptrdiff_t next = HWY_MIN(block + 1, count - 1);  // an odd last block goes twice
    std::array<V16, 8> in{};
    JP_UNROLL
    for (size_t i = 0; i < 8; ++i)
      in[i] =
          load_parts(move.in + block * move.in_step + 8 * i, move.in + next * move.in_step + 8 * i);
    ((all_bits =
          hn::Or(all_bits, move_eighths<kOrder, kPart>(in, signs, move.out + block * move.out_step,
                                                       move.out + next * move.out_step))),
     ...);
  }
  return hn::AllTrue(
      D16(), hn::Eq(hn::And(all_bits, hn::Set(D16(), ~kLargestUsualValue)), hn::Zero(D16())));
}

template <size_t kOrder>
bool move_blocks(const BlockMove& move, const BlockSigns& signs) {
  return move_in_parts<kOrder>(move, signs, std::make_index_sequence<8>());
}
