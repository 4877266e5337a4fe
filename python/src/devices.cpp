// Contexts and their memory.
#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "binding.h"

namespace jetpeg::python {
namespace {

using Unlocked = nb::call_guard<nb::gil_scoped_release>;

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
  void* handle = nb::cast<const Memory&>(memory).get();
  // Consumers of CUDA tensors ignore the offset, and a cl_mem cannot be added to.
  if (device_type == nb::device::cuda::value)
    handle = as_pointer(reinterpret_cast<uintptr_t>(handle) + std::exchange(offset, 0));
  return nb::cast(nb::ndarray<nb::array_api>(handle, shape.size(), shape.data(), memory, nullptr,
                                             {type_code, bits, 1}, device_type, device_number, 'C',
                                             offset));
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
  nb::class_<Memory>(module, "Memory")
      .def_prop_ro("address",
                   [](const Memory& memory) { return reinterpret_cast<uintptr_t>(memory.get()); })
      .def_prop_ro("kind", &Memory::kind)
      .def(
          "read",
          [](const Memory& memory, size_t offset, size_t bytes, uintptr_t to) {
            memory.read(offset, {static_cast<uint8_t*>(as_pointer(to)), bytes});
          },
          Unlocked())
      .def("as_dlpack", as_dlpack);
  nb::class_<OwnedContext>(module, "Context")
      .def(nb::init<const std::string&, uint32_t, const std::string&, size_t, nb::object,
                    nb::object>(),
           "device"_a, "threads"_a, "simd"_a, "max_scratch_bytes"_a, "allocate"_a.none(),
           "release"_a.none())
      .def("device", [](const OwnedContext& context) { return describe(context.get().device()); })
      .def(
          "allocate",
          [](const OwnedContext& context, size_t bytes) { return context.get().allocate(bytes); },
          nb::keep_alive<0, 1>(), Unlocked())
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
