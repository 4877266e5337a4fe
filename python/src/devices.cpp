// Contexts and their memory.
#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/vector.h>

#include "binding.h"

namespace jetpeg::python {
namespace {

using Unlocked = nb::call_guard<nb::gil_scoped_release>;

// A context's own device memory, or memory that a Python object owns.
class DeviceMemory {
 public:
  DeviceMemory(const Context& context, size_t bytes)
      : context_(context), own_(context.allocate(bytes)), handle_(own_.get()) {}
  DeviceMemory(const Context& context, void* handle) : context_(context), handle_(handle) {}
  DeviceMemory(const DeviceMemory&) = delete;
  DeviceMemory& operator=(const DeviceMemory&) = delete;
  // A driver may wait for all work on the device before it frees anything.
  ~DeviceMemory() {
    if (own_.get() == nullptr) return;
    const nb::gil_scoped_release unlocked;
    own_ = {};
  }

  [[nodiscard]] uintptr_t address() const { return reinterpret_cast<uintptr_t>(handle_); }
  [[nodiscard]] uint32_t kind() const { return context_.device().backend; }
  void read(size_t offset, size_t bytes, uintptr_t to) const {
    check(jetpeg_memory_read(context_.get(), handle_, offset, bytes, as_pointer(to)));
  }

 private:
  const Context& context_;
  Memory own_;
  void* handle_;
};

nb::tuple describe(const jetpeg_device_info& device) {
  return nb::make_tuple(as_str(device.id), as_str(device.name), as_str(device.driver),
                        device.is_gpu != 0, device.compute_units, device.memory_bytes);
}

nb::list list_devices() {
  std::vector<jetpeg_device_info> found;
  {
    const nb::gil_scoped_release unlocked;
    found = devices();
  }
  nb::list list;
  for (const jetpeg_device_info& device : found) list.append(describe(device));
  return list;
}

// nanobind makes the capsule, in either version of DLPack.
nb::object as_dlpack(nb::handle memory, size_t offset, const std::vector<size_t>& shape,
                     uint8_t type_code, uint8_t bits, int device_type, int device_number) {
  uintptr_t address = nb::cast<const DeviceMemory&>(memory).address();
  // Consumers of CUDA tensors ignore the offset, and a cl_mem cannot be added to.
  if (device_type == nb::device::cuda::value) address += std::exchange(offset, 0);
  return nb::cast(nb::ndarray<nb::array_api>(as_pointer(address), shape.size(), shape.data(),
                                             memory, nullptr, {type_code, bits, 1}, device_type,
                                             device_number, 'C', offset));
}

}  // namespace

OwnedContext::OwnedContext(const std::string& device, uint32_t threads, const std::string& simd,
                           size_t max_scratch_bytes, nb::object allocate, nb::object release)
    : allocate_(std::move(allocate)), release_(std::move(release)) {
  auto options = make<jetpeg_context_options>();
  options.device = device.c_str();
  options.threads = threads;
  options.simd = simd.empty() ? nullptr : simd.c_str();
  options.max_scratch_bytes = max_scratch_bytes;
  if (!allocate_.is_none()) {
    options.allocator.user_data = this;
    options.allocator.allocate = [](void* self, size_t bytes, void* queue) -> void* {
      const nb::gil_scoped_acquire locked;
      try {
        return as_pointer(nb::cast<uintptr_t>(static_cast<OwnedContext*>(self)->allocate_(
            bytes, reinterpret_cast<uintptr_t>(queue))));
      } catch (const std::exception&) {
        return nullptr;  // the batch fails as out of memory
      }
    };
    options.allocator.release = [](void* self, void* memory) {
      const nb::gil_scoped_acquire locked;
      try {
        static_cast<OwnedContext*>(self)->release_(reinterpret_cast<uintptr_t>(memory));
      } catch (nb::python_error& error) {
        error.discard_as_unraisable("jetpeg's scratch memory");
      }
    };
  }
  const nb::gil_scoped_release unlocked;
  context_ = std::make_unique<Context>(options);
}

// Its threads may be waiting to call the allocator.
OwnedContext::~OwnedContext() {
  const nb::gil_scoped_release unlocked;
  context_.reset();
}

void bind_devices(nb::module_& module) {
  using namespace nb::literals;  // NOLINT(google-build-using-namespace): for "name"_a
  nb::class_<DeviceMemory>(module, "Memory")
      .def_prop_ro("address", &DeviceMemory::address)
      .def_prop_ro("kind", &DeviceMemory::kind)
      .def("read", &DeviceMemory::read, Unlocked())
      .def("as_dlpack", as_dlpack);
  nb::class_<OwnedContext>(module, "Context")
      .def(nb::init<const std::string&, uint32_t, const std::string&, size_t, nb::object,
                    nb::object>(),
           "device"_a, "threads"_a, "simd"_a, "max_scratch_bytes"_a, "allocate"_a.none(),
           "release"_a.none())
      .def("device", [](const OwnedContext& context) { return describe(context.get().device()); })
      .def(
          "allocate",
          [](const OwnedContext& context, size_t bytes) {
            return std::make_unique<DeviceMemory>(context.get(), bytes);
          },
          nb::keep_alive<0, 1>(), Unlocked())
      .def(
          "borrow",
          [](const OwnedContext& context, uintptr_t address, nb::handle /*owner*/) {
            return std::make_unique<DeviceMemory>(context.get(), as_pointer(address));
          },
          nb::keep_alive<0, 1>(), nb::keep_alive<0, 3>())
      .def(
          "scratch_bytes",
          [](const OwnedContext& context) {
            return jetpeg_context_scratch_bytes(context.get().get());
          },
          Unlocked())
      .def(
          "trim", [](const OwnedContext& context) { jetpeg_context_trim(context.get().get()); },
          Unlocked());
  module.def("devices", list_devices);
}

}  // namespace jetpeg::python
