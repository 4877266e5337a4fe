// The opcodes and types of the functions in isa.h.
#include "machine/compute.h"
#include "machine/isa.h"

namespace jetpeg::emulator {
namespace {

using Integers = Types<int16_t, uint16_t, int32_t, uint32_t, int64_t, uint64_t>;
using Signed = Types<int16_t, int32_t, int64_t>;
using Unsigned = Types<uint16_t, uint32_t, uint64_t>;
using UpTo32Bits = Types<int16_t, uint16_t, int32_t, uint32_t>;
using From32Bits = Types<int32_t, uint32_t, int64_t, uint64_t>;
using Words = Types<uint32_t, uint64_t>;
using Word = Types<uint32_t>;
using EitherSign = Types<int32_t, uint32_t>;

// Nearly every address takes one.
Halves add_halves(Halves a, Halves b) {
  const uint32_t low = a.low + b.low;
  return {low, a.high + b.high + (low < a.low ? 1 : 0)};
}

// A predicate is the lowest bit of a word, so it takes the word's logic.
void add_predicates(Operations& operations) {
  for (const std::string name : {"mov", "and", "or", "xor", "not"}) {
    operations[name + ".pred"] = operations.at(name + ".u32");
  }
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are templates and types
#define ADD(name, function, List) \
  List::each([&]<class T>() { operations[name + suffix<T>()] = computation<function<T>>(); })
// For a function whose bits do not depend on the sign.
#define ADD_FOR_BOTH_SIGNS(name, function)                                                \
  Unsigned::each([&]<class T>() {                                                         \
    operations[name + suffix<T>()] = operations[name + suffix<std::make_signed_t<T>>()] = \
        computation<function<T>>();                                                       \
  })
// NOLINTEND(bugprone-macro-parentheses)

void add_arithmetic(Operations& operations) {
  ADD_FOR_BOTH_SIGNS("mov", op_mov);
  ADD_FOR_BOTH_SIGNS("selp", op_selp);
  ADD_FOR_BOTH_SIGNS("add", op_add);
  operations["add.u64"] = operations["add.s64"] = computation<add_halves>();
  ADD_FOR_BOTH_SIGNS("sub", op_sub);
  ADD_FOR_BOTH_SIGNS("mul.lo", op_mul_lo);
  ADD_FOR_BOTH_SIGNS("mad.lo", op_mad_lo);
  ADD("neg", op_neg, Signed);
  ADD("abs", op_abs, Signed);
  ADD("min", op_min, Integers);
  ADD("max", op_max, Integers);
  ADD("sad", op_sad, Integers);
  ADD("mul.hi", op_mul_hi, Integers);
  ADD("mad.hi", op_mad_hi, Integers);
  ADD("mul.wide", op_mul_wide, UpTo32Bits);
  ADD("mad.wide", op_mad_wide, UpTo32Bits);
  ADD("div", op_div, Integers);
  ADD("rem", op_rem, Integers);

  ADD_FOR_BOTH_SIGNS("setp.eq", op_setp_eq);
  ADD_FOR_BOTH_SIGNS("setp.ne", op_setp_ne);
  ADD("setp.lt", op_setp_lt, Integers);
  ADD("setp.le", op_setp_le, Integers);
  ADD("setp.gt", op_setp_gt, Integers);
  ADD("setp.ge", op_setp_ge, Integers);

  ADD_FOR_BOTH_SIGNS("and", op_and);
  ADD_FOR_BOTH_SIGNS("or", op_or);
  ADD_FOR_BOTH_SIGNS("xor", op_xor);
  ADD_FOR_BOTH_SIGNS("not", op_not);
  ADD("lop3", op_lop3, Word);
  add_predicates(operations);

  ADD_FOR_BOTH_SIGNS("shl", op_shl);
  ADD("shr", op_shr, Integers);
  ADD("shf.l.clamp", op_shf_l_clamp, Word);
  ADD("shf.r.clamp", op_shf_r_clamp, Word);
  ADD("shf.l.wrap", op_shf_l_wrap, Word);
  ADD("shf.r.wrap", op_shf_r_wrap, Word);
  ADD("popc", op_popc, Words);
  ADD("clz", op_clz, Words);
  ADD("brev", op_brev, Words);
  ADD("bfind", op_bfind, From32Bits);
  ADD("bfind.shiftamt", op_bfind_shiftamt, From32Bits);
  ADD("bfe", op_bfe, From32Bits);
  ADD("bfi", op_bfi, Words);
  ADD("prmt", op_prmt, Word);

  EitherSign::each([&]<class A>() {
    EitherSign::each([&]<class B>() {
      const std::string types = suffix<A>() + suffix<B>();
      operations["dp4a" + types] = computation<op_dp4a<A, B>>();
      operations["dp2a.lo" + types] = computation<op_dp2a_lo<A, B>>();
      operations["dp2a.hi" + types] = computation<op_dp2a_hi<A, B>>();
    });
  });
}

#undef ADD
#undef ADD_FOR_BOTH_SIGNS

}  // namespace jetpeg::emulator
