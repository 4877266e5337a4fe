#pragma once

#include <cstddef>

#include "jetpeg/jetpeg.h"

namespace jetpeg {

template <size_t kLayout>
struct RgbLayout {
  static constexpr bool kIsPlanar =
      kLayout == JETPEG_LAYOUT_RGB_PLANAR || kLayout == JETPEG_LAYOUT_BGR_PLANAR;
  static constexpr bool kHasAlpha = kLayout == JETPEG_LAYOUT_RGBA || kLayout == JETPEG_LAYOUT_BGRA;
  static constexpr bool kBlueFirst = kLayout == JETPEG_LAYOUT_BGR ||
                                     kLayout == JETPEG_LAYOUT_BGRA ||
                                     kLayout == JETPEG_LAYOUT_BGR_PLANAR;
  static constexpr size_t kPlanes = kIsPlanar ? 3 : 1;
  static constexpr size_t kPixelBytes = (kHasAlpha ? 4 : 3) / kPlanes;  // in one plane
};

}  // namespace jetpeg
