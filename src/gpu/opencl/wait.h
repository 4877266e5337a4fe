// Waiting that sleeps. In some GPU drivers, clWaitForEvents and clFinish keep a core busy.
#pragma once

#include "gpu/opencl/driver.h"

namespace jetpeg::gpu::opencl {

// As clWaitForEvents, for an event whose queue has been flushed.
cl_int wait_for_event(cl_event event) noexcept;

// As clFinish.
cl_int finish(cl_command_queue queue) noexcept;

}  // namespace jetpeg::gpu::opencl
