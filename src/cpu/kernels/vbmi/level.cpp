#include "cpu/kernels/vbmi/level.h"

#ifdef __x86_64__

#include <hwy/base.h>
#include <immintrin.h>

#include <numeric>
#include <utility>

#include "cpu/kernels/color_factors.h"
#include "math/fdct.h"

// GCC 12 finds fault with the undefined vectors in its own intrinsics.
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

HWY_PUSH_ATTRIBUTES(
    "avx512f,avx512vl,avx512bw,avx512dq,avx512vbmi,avx512vbmi2,avx512vnni,bmi,bmi2,popcnt")
namespace jetpeg::vbmi::kernels {

#include "cpu/kernels/profile-inl.h"
#include "cpu/kernels/tokenise-inl.h"
#include "cpu/kernels/vbmi/ops-inl.h"

#include "cpu/kernels/vbmi/color-inl.h"
#include "cpu/kernels/vbmi/fdct-inl.h"
#include "cpu/kernels/vbmi/idct-inl.h"
#include "cpu/kernels/vbmi/resize-inl.h"
#include "cpu/kernels/vbmi/stuffing-inl.h"
#include "cpu/kernels/vbmi/tokens-inl.h"

}  // namespace jetpeg::vbmi::kernels
HWY_POP_ATTRIBUTES

namespace jetpeg::vbmi {
namespace {

template <size_t kLayout>
void improve_layout(Kernels& level) {
  constexpr LayoutTraits kTraits = kLayouts[kLayout];
  if constexpr (kTraits.is_rgb() && !kTraits.has_alpha && kTraits.position[1] == 1)
    level.layouts[kLayout].from_ycc = kernels::rgb_from_ycc<kLayout>;
  if constexpr (kTraits.is_rgb() && kTraits.packing == Packing::kInterleaved)
    level.layouts[kLayout].to_ycc = kernels::ycc_from_rgb<kLayout>;
}

}  // namespace

bool is_supported() {
  return __builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("avx512vbmi2") &&
         __builtin_cpu_supports("avx512vnni");
}

Kernels improve(Kernels level) {
  level.level = "avx512vbmi";
  level.entropy.unstuff = kernels::unstuff;
  level.idct.back() = kernels::idct;
  [&level]<size_t... kLayout>(std::index_sequence<kLayout...>) {
    (improve_layout<kLayout>(level), ...);
  }
  (kAllLayouts);
  level.convert_by_matrix = kernels::convert_by_matrix<kernels::look_up_words>;
  level.blend = kernels::blend;
  level.fdct = kernels::fdct;
  level.tokens.tokenise = kernels::tokenise;
  level.tokens.pack = kernels::pack_tokens;
  level.stuff = kernels::stuff;
  return level;
}

}  // namespace jetpeg::vbmi

#endif
