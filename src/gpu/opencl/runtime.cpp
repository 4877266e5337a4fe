// The GPU runtime on OpenCL 1.2.
#include "gpu/runtime.h"

#include <algorithm>

#include "base/failure.h"
#include "gpu/opencl/devices.h"
#include "gpu/opencl/memory.h"
#include "gpu/opencl/program.h"
#include "gpu/opencl/queue.h"

namespace jetpeg::gpu::opencl {
namespace {

class OpenclRuntime final : public Runtime {
 public:
  OpenclRuntime(Owned<cl_context> context, cl_device_id device, const jetpeg_allocator& allocator)
      : context_(std::move(context)),
        device_(device),
        allocator_(allocator),
        info_(info_of(device)),
        largest_allocation_(
            JETPEG_CL_GET(cl_ulong, clGetDeviceInfo, device, CL_DEVICE_MAX_MEM_ALLOC_SIZE)),
        program_(load_program(context_.get(), device)),
        spare_(JETPEG_CL_MAKE(clCreateCommandQueue, context_.get(), device, 0)) {}

  [[nodiscard]] jetpeg_device_info info() const override { return info_; }
  [[nodiscard]] size_t largest_allocation() const override { return largest_allocation_; }
  [[nodiscard]] bool has_flat_addresses() const override { return false; }

  std::unique_ptr<Queue> make_queue() override {
    return opencl::make_queue(context_.get(), device_, program_.get());
  }

  std::unique_ptr<DeviceMemory> allocate(size_t bytes, Queue* scratch_queue) override {
    if (scratch_queue != nullptr && allocator_.allocate != nullptr) {
      return borrow(allocator_, context_.get(), handle_of(*scratch_queue), bytes);
    }
    return opencl::allocate(context_.get(), spare_.get(), bytes);
  }

  std::unique_ptr<PinnedMemory> allocate_pinned(size_t bytes) override {
    return opencl::allocate_pinned(context_.get(), spare_.get(), bytes);
  }

  void check_memory(MemoryHandle memory, size_t bytes, Access access) const override {
    check_usable(context_.get(), static_cast<cl_mem>(memory), bytes, access);
  }

  std::unique_ptr<Event> follow(const jetpeg_queue& queue) override {
    return opencl::follow(context_.get(), queue);
  }

  void hand_back(const jetpeg_queue& queue, const Event& done) override {
    opencl::hand_back(queue, done);
  }

 private:
  Owned<cl_context> context_;
  cl_device_id device_;
  jetpeg_allocator allocator_;
  jetpeg_device_info info_;
  size_t largest_allocation_;
  Owned<cl_program> program_;
  Owned<cl_command_queue> spare_;  // for allocating, which must not wait behind a batch
};

Owned<cl_context> make_context(cl_device_id device) {
  auto* platform = JETPEG_CL_GET(cl_platform_id, clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
  const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                              reinterpret_cast<cl_context_properties>(platform), 0};
  return Owned<cl_context>(
      JETPEG_CL_MAKE(clCreateContext, properties, 1, &device, nullptr, nullptr));
}

Owned<cl_context> retain(cl_context context) {
  if (driver().clRetainContext(context) != CL_SUCCESS) {
    fail(JETPEG_ERROR_INVALID_ARGUMENT, "opencl_context is not a valid cl_context");
  }
  return Owned<cl_context>(context);
}

cl_device_id choose_device(cl_context context, cl_device_id wanted) {
  const auto devices = JETPEG_CL_LIST(cl_device_id, clGetContextInfo, context, CL_CONTEXT_DEVICES);
  if (wanted == nullptr) {
    if (devices.size() == 1) return devices[0];
    fail(JETPEG_ERROR_INVALID_ARGUMENT, "opencl_context has ", devices.size(),
         " devices; choose one with opencl_device");
  }
  if (std::find(devices.begin(), devices.end(), wanted) == devices.end()) {
    fail(JETPEG_ERROR_INVALID_ARGUMENT, "opencl_device is not a device of opencl_context");
  }
  return wanted;
}

}  // namespace
}  // namespace jetpeg::gpu::opencl

namespace jetpeg::gpu {

std::unique_ptr<Runtime> open_opencl(size_t index, const jetpeg_context_options& options) {
  using opencl::OpenclRuntime;
  if (options.opencl_context == nullptr) {
    cl_device_id device = opencl::device_at(index);
    return std::make_unique<OpenclRuntime>(opencl::make_context(device), device, options.allocator);
  }
  auto context = opencl::retain(static_cast<cl_context>(options.opencl_context));
  cl_device_id device =
      opencl::choose_device(context.get(), static_cast<cl_device_id>(options.opencl_device));
  opencl::require_suitable(device);
  return std::make_unique<OpenclRuntime>(std::move(context), device, options.allocator);
}

}  // namespace jetpeg::gpu
