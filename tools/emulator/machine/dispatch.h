// Lets one build use AVX2 where the processor has it.
#pragma once

namespace jetpeg::emulator {

#if defined(__x86_64__) && !defined(JETPEG_WITHOUT_AVX2)
template <auto kFunction, class Result, class... Arguments>
[[gnu::target("avx2,bmi,bmi2,popcnt"), gnu::flatten]] Result with_avx2(Arguments... arguments) {
  return kFunction(arguments...);
}

inline bool has_avx2() {
  __builtin_cpu_init();
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
}

// The function, compiled with all that it calls for the best instructions that are at hand.
template <auto kFunction>
auto fastest() {
  return []<class Result, class... Arguments>(Result (*plain)(Arguments...)) {
    return has_avx2() ? &with_avx2<kFunction, Result, Arguments...> : plain;
  }(kFunction);
}
#else
template <auto kFunction>
auto fastest() {
  return kFunction;
}
#endif

}  // namespace jetpeg::emulator
