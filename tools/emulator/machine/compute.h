// Makes an operation of a function in isa.h.
#pragma once

#include <tuple>
#include <utility>

#include "machine/dispatch.h"
#include "machine/operations.h"
#include "machine/warp.h"

namespace jetpeg::emulator {

template <class Result, class... Sources>
std::tuple<Sources...> sources_of(Result (*)(Sources...));
template <auto kFunction>
using SourcesOf = decltype(sources_of(kFunction));
template <auto kFunction>
constexpr uint8_t kSourceCount = std::tuple_size_v<SourcesOf<kFunction>>;

template <auto kFunction, bool kMayExtend = false>
void compute(Warp& warp, uint32_t mask) {
  [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
    const Register* sources[] = {&warp.operand(1 + kIndex)...};
    const auto value = [&](uint32_t lane) {
      return kFunction(
          get<std::tuple_element_t<kIndex, SourcesOf<kFunction>>>(*sources[kIndex], lane)...);
    };
    if constexpr (kMayExtend) {
      set_extended_result(warp, 0, mask, value);
    } else {
      set_result(warp, 0, mask, value);
    }
  }
  (std::make_index_sequence<kSourceCount<kFunction>>());
}

template <auto kFunction>
Operation computation() {
  return {fastest<compute<kFunction>>(), 1, kSourceCount<kFunction>};
}

}  // namespace jetpeg::emulator
