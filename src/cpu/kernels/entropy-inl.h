// The fast Huffman decoder's inner loops.

inline size_t run_lanes(LaneMemory& memory, LanePoints& points) {
  return run_lanes_inline(memory, points);
}

inline void unstuff(const uint8_t*& from, const uint8_t* end, uint8_t*& to) {
  const uint8_t* in = from;
  uint8_t* out = to;
  while (static_cast<size_t>(end - in) > kVectorBytes) {
    const V8 bytes = hn::LoadU(D8(), in);
    hn::StoreU(bytes, D8(), out);
    const intptr_t ff = hn::FindFirstTrue(D8(), hn::Eq(bytes, hn::Set(D8(), 0xFF)));
    if (ff < 0) {
      in += kVectorBytes;
      out += kVectorBytes;
      continue;
    }
    in += ff;
    out += ff;
    if (in[1] != 0) break;
    in += 2;
    out += 1;
  }
  from = in;
  to = out;
  unstuff_bytewise(from, end, to);
}
