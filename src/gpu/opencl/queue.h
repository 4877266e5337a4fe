// The library's own OpenCL queues, and their order with the caller's.
#pragma once

#include "gpu/opencl/driver.h"
#include "gpu/runtime.h"

namespace jetpeg::gpu::opencl {

std::unique_ptr<Queue> make_queue(cl_context context, cl_device_id device, cl_program program);
cl_command_queue handle_of(const Queue& queue);

// As in Runtime.
std::unique_ptr<Event> follow(cl_context context, const jetpeg_queue& queue);
void hand_back(const jetpeg_queue& queue, const Event& done);

}  // namespace jetpeg::gpu::opencl
