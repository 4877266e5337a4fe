#pragma once

#include <memory>

#include "batch/device.h"

namespace jetpeg {

std::unique_ptr<Device> open_device(const jetpeg_context_options& options);

}  // namespace jetpeg
