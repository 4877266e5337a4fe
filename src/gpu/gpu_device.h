#pragma once

#include <memory>

#include "batch/device.h"
#include "cpu/kernels/kernels.h"
#include "gpu/runtime.h"

namespace jetpeg::gpu {

// `kernels` and `threads` are for the host's share of the work.
std::unique_ptr<Device> make_gpu_device(std::unique_ptr<Runtime> runtime, size_t max_scratch_bytes,
                                        const Kernels& kernels, uint32_t threads);

}  // namespace jetpeg::gpu
