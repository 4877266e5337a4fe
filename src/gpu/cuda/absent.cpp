// The CUDA back end of a build that has none. JETPEG_WHY_NO_CUDA comes from cmake/cuda.cmake.
#include "base/failure.h"
#include "gpu/runtime.h"

namespace jetpeg::gpu {

const Inventory& cuda_inventory() {
  static const Inventory inventory{{}, "this build of jetpeg has no CUDA: " JETPEG_WHY_NO_CUDA};
  return inventory;
}

std::unique_ptr<Runtime> open_cuda(size_t /*index*/, const jetpeg_context_options& /*options*/) {
  fail(JETPEG_ERROR_DEVICE_UNAVAILABLE, cuda_inventory().problem);
}

}  // namespace jetpeg::gpu
