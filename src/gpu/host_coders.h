#pragma once

#include "base/reusable.h"
#include "cpu/encode/image_encoder.h"
#include "entropy/scan_decoder.h"

namespace jetpeg::gpu {

// For the entropy coding that the device does not do.
struct HostCoders {
  const Kernels& kernels;
  Reusable<ScanDecoder> decoders;
  Reusable<ImageEncoder> encoders;
};

}  // namespace jetpeg::gpu
