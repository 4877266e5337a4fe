// cvt, and the forms of mov that join or split a register.
#include "machine/compute.h"
#include "machine/isa.h"

namespace jetpeg::emulator {
namespace {

// Lane by lane, since its many forms are rare and would take long to vectorise.
template <class To, class From>
void saturate(Warp& warp, uint32_t mask) {
  warp.for_lanes(mask, [&](uint32_t lane) {
    set(warp.operand(0), lane, op_cvt_sat<To>(get<From>(warp.operand(1), lane)));
  });
}

template <class Whole, class Part>
constexpr uint8_t kParts = sizeof(Whole) / sizeof(Part);

template <class Whole, class Part>
void pack(Warp& warp, uint32_t mask) {
  set_result(warp, 0, mask, [&](uint32_t lane) {
    Whole whole = 0;
    for (size_t i = 0; i < kParts<Whole, Part>; ++i) {
      whole |= Whole{get<Part>(warp.operand(1 + i), lane)} << i * kBits<Part>;
    }
    return whole;
  });
}

template <class Whole, class Part>
void unpack(Warp& warp, uint32_t mask) {
  const Register whole = warp.operand(kParts<Whole, Part>);
  for (size_t i = 0; i < kParts<Whole, Part>; ++i) {
    set_result(warp, i, mask, [&](uint32_t lane) {
      return static_cast<Part>(get<Whole>(whole, lane) >> i * kBits<Part>);
    });
  }
}

// PTX marks these by braces alone, so their names here are not opcodes of its own.
template <class Whole, class Part>
void add_packing(Operations& operations) {
  constexpr uint8_t kCount = kParts<Whole, Part>;
  const std::string form = " " + std::to_string(kCount) + suffix<Whole>();
  operations["pack" + form] = {fastest<pack<Whole, Part>>(), 1, kCount};
  operations["unpack" + form] = {fastest<unpack<Whole, Part>>(), kCount, 1};
}

}  // namespace

void add_conversions(Operations& operations) {
  AllIntegers::each([&]<class To>() {
    AllIntegers::each([&]<class From>() {
      const std::string types = suffix<To>() + suffix<From>();
      // Cutting does not depend on the source's type, so those forms share their code.
      using Source = std::conditional_t<sizeof(From) >= sizeof(To), To, From>;
      operations["cvt" + types] = {fastest<compute<op_cvt<To, Source>, true>>(), 1, 1};
      operations["cvt.sat" + types] = {saturate<To, From>, 1, 1};
    });
  });
  add_packing<uint16_t, uint8_t>(operations);
  add_packing<uint32_t, uint8_t>(operations);
  add_packing<uint32_t, uint16_t>(operations);
  add_packing<uint64_t, uint16_t>(operations);
  add_packing<uint64_t, uint32_t>(operations);
}

}  // namespace jetpeg::emulator
