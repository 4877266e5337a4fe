// Listing and opening devices.
#include <cstdlib>

#include "api/entry.h"
#include "base/sized_struct.h"
#include "cpu/cpu_device.h"
#include "cpu/machine.h"

using namespace jetpeg;  // NOLINT(google-build-using-namespace): the C API lies outside it

namespace {

constexpr uint32_t kMaxThreads = 1024;

const Kernels& kernels_for(const char* level) {
  if (level == nullptr) level = std::getenv("JETPEG_SIMD");  // NOLINT(concurrency-mt-unsafe)
  return choose_kernels(level != nullptr ? level : "");
}

uint32_t threads_for(uint32_t wanted) {
  if (wanted > kMaxThreads) {
    fail(JETPEG_ERROR_INVALID_ARGUMENT, wanted, " threads are over the limit of ", kMaxThreads);
  }
  return wanted != 0 ? wanted : std::min(usable_processors(), kMaxThreads);
}

std::unique_ptr<Device> open_device(const jetpeg_context_options& options) {
  const std::string_view name = options.device != nullptr ? options.device : "cpu";
  if (name != "cpu" && name != "auto") {
    fail(JETPEG_ERROR_DEVICE_UNAVAILABLE, "there is no device \"", name, "\"; use cpu or auto");
  }
  return make_cpu_device(kernels_for(options.simd), threads_for(options.threads));
}

}  // namespace

size_t jetpeg_device_count() { return 1; }

jetpeg_status jetpeg_get_device(size_t index, jetpeg_device_info* device) {
  return guarded([&] {
    if (index != 0) fail(JETPEG_ERROR_INVALID_ARGUMENT, "there is no device number ", index);
    write_struct(device, describe_cpu(kernels_for(nullptr), threads_for(0)), "device");
  });
}

const char* jetpeg_simd_level(size_t index) {
  const char* level = nullptr;
  guarded([&] {
    if (index < available_kernels().size()) level = available_kernels()[index]->level;
  });
  return level;
}

jetpeg_status jetpeg_context_create(const jetpeg_context_options* options,
                                    jetpeg_context** context) {
  return guarded([&] {
    required(context, "place for the context") = nullptr;
    *context = new jetpeg_context{open_device(read_optional(options, "context options"))};
  });
}

void jetpeg_context_destroy(jetpeg_context* context) {
  if (context == nullptr) return;
  // Callbacks may submit to the context until its device has wound down.
  context->device->finish();
  delete context;
}

jetpeg_status jetpeg_context_get_device(const jetpeg_context* context, jetpeg_device_info* device) {
  return guarded(
      [&] { write_struct(device, required(context, "context").device->info(), "device"); });
}

size_t jetpeg_context_scratch_bytes(const jetpeg_context* context) {
  size_t bytes = 0;
  guarded([&] { bytes = required(context, "context").device->scratch_bytes(); });
  return bytes;
}

void jetpeg_context_trim(jetpeg_context* context) {
  guarded([&] { required(context, "context").device->trim(); });
}
