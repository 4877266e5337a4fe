// What each arithmetic instruction does in one lane: op_mul_wide<int32_t> is mul.wide.s32. Signed
// overflow wraps, by -fwrapv.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>

namespace jetpeg::emulator {

template <class T, class Signed>
using SignedLike = std::conditional_t<std::is_signed_v<T>, Signed, std::make_unsigned_t<Signed>>;
template <class T>
using Wide = SignedLike<T, std::conditional_t<sizeof(T) == 2, int32_t, int64_t>>;
template <class T>
constexpr uint32_t kBits = 8 * sizeof(T);

// Its lowest bit counts. Compilers vectorise no arithmetic on bool.
using Predicate = uint32_t;

// One line for each reads as a table.
// clang-format off
template <class T> T op_mov(T a) { return a; }
template <class T> T op_selp(T a, T b, Predicate c) { return b ^ ((a ^ b) & -T(c & 1)); }
template <class D, class A> D op_cvt(A a) { return static_cast<D>(a); }
template <class D, class A> D op_cvt_sat(A a) {
  constexpr D kLeast = std::numeric_limits<D>::min(), kMost = std::numeric_limits<D>::max();
  return std::cmp_less(a, kLeast) ? kLeast : std::cmp_greater(a, kMost) ? kMost : static_cast<D>(a);
}

template <class T> T op_add(T a, T b) { return a + b; }
template <class T> T op_sub(T a, T b) { return a - b; }
template <class T> T op_neg(T a) { return -a; }
template <class T> T op_abs(T a) { return a < 0 ? -a : a; }
template <class T> T op_min(T a, T b) { return a < b ? a : b; }
template <class T> T op_max(T a, T b) { return a > b ? a : b; }
template <class T> T op_sad(T a, T b, T c) { return c + (a < b ? b - a : a - b); }
template <class T> T op_mul_lo(T a, T b) { return a * b; }
template <class T> Wide<T> op_mul_wide(T a, T b) { return Wide<T>{a} * b; }
template <class T> T op_mul_hi(T a, T b) {
  return std::conditional_t<sizeof(T) == 8, __int128, Wide<T>>{a} * b >> kBits<T>;
}
template <class T> T op_mad_lo(T a, T b, T c) { return a * b + c; }
template <class T> T op_mad_hi(T a, T b, T c) { return op_mul_hi(a, b) + c; }
template <class T> Wide<T> op_mad_wide(T a, T b, Wide<T> c) { return op_mul_wide(a, b) + c; }
// PTX leaves division by zero unspecified, and traps neither there nor on overflow.
template <class T> T op_div(T a, T b) {
  if (b == 0) return static_cast<T>(-1);
  return std::is_signed_v<T> && b == static_cast<T>(-1) ? -a : a / b;
}
template <class T> T op_rem(T a, T b) { return b == 0 ? static_cast<T>(-1) : a - op_div(a, b) * b; }
template <class A, class B> uint32_t op_dp4a(uint32_t a, uint32_t b, uint32_t c) {
  for (int i = 0; i < 32; i += 8) c += SignedLike<A, int8_t>(a >> i) * SignedLike<B, int8_t>(b >> i);
  return c;
}
template <class A, class B> uint32_t op_dp2a_lo(uint32_t a, uint32_t b, uint32_t c) {
  using Half = SignedLike<A, int16_t>;
  using Byte = SignedLike<B, int8_t>;
  return c + Half(a) * Byte(b) + Half(a >> 16) * Byte(b >> 8);
}
template <class A, class B> uint32_t op_dp2a_hi(uint32_t a, uint32_t b, uint32_t c) {
  return op_dp2a_lo<A, B>(a, b >> 16, c);
}

template <class T> Predicate op_setp_eq(T a, T b) { return a == b; }
template <class T> Predicate op_setp_ne(T a, T b) { return a != b; }
template <class T> Predicate op_setp_lt(T a, T b) { return a < b; }
template <class T> Predicate op_setp_le(T a, T b) { return a <= b; }
template <class T> Predicate op_setp_gt(T a, T b) { return a > b; }
template <class T> Predicate op_setp_ge(T a, T b) { return a >= b; }

template <class T> T op_and(T a, T b) { return a & b; }
template <class T> T op_or(T a, T b) { return a | b; }
template <class T> T op_xor(T a, T b) { return a ^ b; }
template <class T> T op_not(T a) { return a ^ static_cast<T>(-1); }
template <class T> T op_lop3(T a, T b, T c, uint32_t table) {
  T d = 0;
  for (int i = 0; i < 8; ++i) {
    d |= -(table >> i & 1) & (i & 4 ? a : ~a) & (i & 2 ? b : ~b) & (i & 1 ? c : ~c);
  }
  return d;
}

// Shifts clamp their amount, where C++ would wrap it or worse.
template <class T> T op_shl(T a, uint32_t n) { return (n < kBits<T> ? a : 0) << n % kBits<T>; }
template <class T> T op_shr(T a, uint32_t n) {
  return (std::is_signed_v<T> || n < kBits<T> ? a : 0) >> std::min(n, kBits<T> - 1);
}
template <class T> T op_shf_l_clamp(T a, T b, uint32_t n) {
  return n < 32 ? b << n | a >> 1 >> (31 - n) : a;
}
template <class T> T op_shf_r_clamp(T a, T b, uint32_t n) {
  return n < 32 ? a >> n | b << 1 << (31 - n) : b;
}
template <class T> T op_shf_l_wrap(T a, T b, uint32_t n) { return op_shf_l_clamp(a, b, n & 31); }
template <class T> T op_shf_r_wrap(T a, T b, uint32_t n) { return op_shf_r_clamp(a, b, n & 31); }

template <class T> uint32_t op_popc(T a) { return std::popcount(a); }
template <class T> uint32_t op_clz(T a) { return std::countl_zero(a); }
template <class T> uint32_t op_bfind(T a) {
  return std::bit_width(std::make_unsigned_t<T>(a ^ op_shr(a, 64))) - 1;
}
template <class T> uint32_t op_bfind_shiftamt(T a) {
  return op_bfind(a) == ~0U ? ~0U : kBits<T> - 1 - op_bfind(a);
}
template <class T> T op_brev(T a) {
  T d = 0;
  for (uint32_t i = 0; i < kBits<T>; ++i) d = d << 1 | (a >> i & 1);
  return d;
}
template <class T> T op_bfe(T a, uint32_t position, uint32_t length) {
  const uint32_t spare = kBits<T> - std::min(length & 0xFF, kBits<T>);
  return op_shr(op_shl(op_shr(a, position & 0xFF), spare), spare);
}
template <class T> T op_bfi(T a, T b, uint32_t position, uint32_t length) {
  const T field = op_shl<T>(~op_shl(~T{0}, length & 0xFF), position & 0xFF);
  return (b & ~field) | (op_shl(a, position & 0xFF) & field);
}
// A selector with bit 3 set gives eight copies of the byte's sign.
template <class T> T op_prmt(T a, T b, T selectors) {
  T d = 0;
  for (int i = 0; i < 4; ++i, selectors >>= 4) {
    const T byte = (selectors & 4 ? b : a) >> 8 * (selectors & 3) & 0xFF;
    d |= (selectors & 8 ? (byte >> 7) * 0xFF : byte) << 8 * i;
  }
  return d;
}

// Only for atom and red, where `a` is the old value.
template <class T> T op_exch(T /*a*/, T b) { return b; }
template <class T> T op_cas(T a, T b, T c) { return a == b ? c : a; }
template <class T> T op_inc(T a, T b) { return a >= b ? 0 : a + 1; }
template <class T> T op_dec(T a, T b) { return a == 0 || a > b ? b : a - 1; }
// clang-format on

}  // namespace jetpeg::emulator
