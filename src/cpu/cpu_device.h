#pragma once

#include <memory>

#include "batch/device.h"
#include "cpu/kernels/kernels.h"

namespace jetpeg {

jetpeg_device_info describe_cpu(const Kernels& kernels, uint32_t threads);

std::unique_ptr<Device> make_cpu_device(const Kernels& kernels, uint32_t threads);

}  // namespace jetpeg
