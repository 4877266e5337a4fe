// libjpeg-turbo's "fancy" upsampling. `near` is the sample under the output pixel and `far` its
// neighbour on that pixel's side; `odd` is the output position's lowest bit.
#ifndef JETPEG_MATH_CHROMA_H
#define JETPEG_MATH_CHROMA_H

#include "math/portable.h"

// How a component's samples become one per pixel.
enum {
  kEnlargeNone = 0,
  kEnlargeAcross = 1,  // 2 x 1, interpolated
  kEnlargeDown = 2,    // 1 x 2, interpolated
  kEnlargeBoth = kEnlargeAcross | kEnlargeDown,
  kEnlargeRepeat = 4  // any other ratio: the sample under the pixel
};

JP_FUNCTION int32_t jp_weigh(int32_t near, int32_t far) { return 3 * near + far; }

JP_FUNCTION int32_t jp_enlarge_one_way(int32_t near, int32_t far, int32_t odd) {
  return (jp_weigh(near, far) + 1 + odd) >> 2;
}

// Takes two columns that jp_weigh has blended downwards.
JP_FUNCTION int32_t jp_enlarge_both_ways(int32_t near, int32_t far, int32_t odd) {
  return (jp_weigh(near, far) + 8 - odd) >> 4;
}

// The neighbour for output position `position`. At an edge that is the sample itself.
JP_FUNCTION int32_t jp_far_sample(int32_t position, int32_t samples) {
  return jp_clamp((position >> 1) + ((position & 1) != 0 ? 1 : -1), 0, samples - 1);
}

JP_FUNCTION uint32_t jp_box_average(uint32_t sum, uint32_t count) {
  return (sum + count / 2) / count;
}

#endif
