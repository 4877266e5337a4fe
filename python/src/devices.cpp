// Contexts and their memory.
#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "binding.h"

namespace jetpeg::python {
namespace {

using WithoutGil = nb::call_guard<Unlocked>;

// A context's own device memory, or memory that a Python object owns.
class DeviceMemory {
 public:
  DeviceMemory(const Context& context, size_t bytes)
      : context_(context), own_(context.allocate(bytes)), handle_(own_.get()) {}
  DeviceMemory(const Context& context, void* handle, nb::object owner)
      : context_(context), owner_(std::move(owner)), handle_(handle) {}
  DeviceMemory(const DeviceMemory&) = delete;
  DeviceMemory& operator=(const DeviceMemory&) = delete;
  // A driver may wait for all work on the device before it frees anything.
  ~DeviceMemory() {
    drop(owner_);
    if (own_.get() == nullptr) return;
    const Unlocked unlocked;
    own_ = {};
  }

  [[nodiscard]] uintptr_t address() const { return reinterpret_cast<uintptr_t>(handle_); }
  void read(size_t offset, size_t bytes, uintptr_t to) const {
    check(jetpeg_memory_read(context_.get(), handle_, offset, bytes, as_pointer(to)));
  }

 private:
  const Context& context_;
  Memory own_;
  nb::object owner_;
  void* handle_;
};

// The fields of the package's Device, in their order.
using Device = std::tuple<nb::str, nb::str, nb::str, bool, uint32_t, uint64_t>;

Device describe(const jetpeg_device_info& device) {
  return {as_str(device.id),  as_str(device.name),  as_str(device.driver),
          device.is_gpu != 0, device.compute_units, device.memory_bytes};
}

std::vector<Device> list_devices() {
  std::vector<jetpeg_device_info> found;
  {
    const Unlocked unlocked;
    found = devices();
  }
  std::vector<Device> list(found.size());
  std::ranges::transform(found, list.begin(), describe);
  return list;
}

// Gives an object whose __dlpack__ makes the capsule, in either version of DLPack. It keeps `owner`
// alive.
nb::any as_dlpack(nb::handle owner, uintptr_t address, size_t offset,
                  const std::vector<size_t>& shape, uint8_t type_code, uint8_t bits,
                  int device_type, int device_number) {
  return nb::borrow<nb::any>(nb::cast(
      nb::ndarray<nb::array_api>(as_pointer(address), shape.size(), shape.data(), owner, nullptr,
                                 {type_code, bits, 1}, device_type, device_number, 'C', offset)));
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
      // If Python raises, this gives null, and the batch fails as out of memory.
      return as_pointer(call_back(static_cast<OwnedContext*>(self)->allocate_,
                                  {bytes, reinterpret_cast<uintptr_t>(queue)}, false));
    };
    options.allocator.release = [](void* self, void* memory) {
      call_back(static_cast<OwnedContext*>(self)->release_, {reinterpret_cast<uintptr_t>(memory)},
                true);
    };
  }
  const Unlocked unlocked;
  context_ = std::make_unique<Context>(options);
}

OwnedContext::~OwnedContext() {
  {
    // Its threads may be waiting to call the allocator.
    const Unlocked unlocked;
    context_.reset();
  }
  drop(allocate_);
  drop(release_);
}

bool OwnedContext::is_interrupted() const {
  return get().device().backend != JETPEG_BACKEND_CPU && is_main_thread() && running_handlers_ != 0;
}

const Context& OwnedContext::for_work() const {
  if (is_interrupted()) {
    throw std::runtime_error(
        "a signal handler cannot use the GPU Context whose call it interrupts");
  }
  return get();
}

void bind_devices(nb::module_& module) {
  using namespace nb::literals;  // NOLINT(google-build-using-namespace): for "name"_a
  nb::class_<DeviceMemory>(module, "Memory")
      .def_prop_ro("address", &DeviceMemory::address)
      .def("read", &DeviceMemory::read, WithoutGil());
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
          nb::keep_alive<0, 1>(), WithoutGil())
      .def(
          "borrow",
          [](const OwnedContext& context, uintptr_t address, nb::object owner) {
            return std::make_unique<DeviceMemory>(context.get(), as_pointer(address),
                                                  std::move(owner));
          },
          nb::keep_alive<0, 1>())
      .def("is_interrupted", &OwnedContext::is_interrupted)
      .def("scratch_bytes",
           [](const OwnedContext& context) {
             jetpeg_context* usable = context.for_work().get();
             const Unlocked unlocked;
             return jetpeg_context_scratch_bytes(usable);
           })
      .def("trim", [](const OwnedContext& context) {
        if (context.is_interrupted()) return;  // its scratch is in use
        const Unlocked unlocked;
        jetpeg_context_trim(context.get().get());
      });
  module.def("devices", list_devices);
  module.def("as_dlpack", as_dlpack);
}

}  // namespace jetpeg::python
