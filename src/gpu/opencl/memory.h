// OpenCL buffers: the library's own, those from the caller's allocator, and pinned ones.
#pragma once

#include "gpu/opencl/driver.h"
#include "gpu/runtime.h"

namespace jetpeg::gpu::opencl {

// `spare` is a queue with no long work on it, which outlives the memory.
std::unique_ptr<DeviceMemory> allocate(cl_context context, cl_command_queue spare, size_t bytes);
std::unique_ptr<PinnedMemory> allocate_pinned(cl_context context, cl_command_queue spare,
                                              size_t bytes);

std::unique_ptr<DeviceMemory> borrow(const jetpeg_allocator& allocator, cl_context context,
                                     cl_command_queue first_user, size_t bytes);

// As Runtime::check_memory.
void check_usable(cl_context context, cl_mem memory, size_t bytes, Access access);

}  // namespace jetpeg::gpu::opencl
