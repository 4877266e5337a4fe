// Lists the cards, without making a context on any.
#include "base/failure.h"
#include "gpu/cuda/driver.h"
#include "gpu/runtime.h"

namespace jetpeg::gpu {
namespace cuda {
namespace {

jetpeg_device_info describe(CUdevice device, int ordinal) {
  jetpeg_device_info info{};
  info.struct_size = sizeof info;
  copy_text(info.id, concat("cuda:", ordinal));
  driver().device_get_name(info.name, static_cast<int>(sizeof info.name - 1), device);
  copy_text(info.driver, version_text(driver().version));
  info.backend = JETPEG_BACKEND_CUDA;
  info.is_gpu = 1;
  info.compute_units = device_attribute(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  size_t bytes = 0;
  driver().device_total_mem(&bytes, device);
  info.memory_bytes = bytes;
  return info;
}

// An old card beside a usable one stays in the list, so that the numbers are CUDA's own.
Inventory list_cards() {
  driver().init(0U);
  int count = 0;
  driver().device_get_count(&count);
  if (count == 0) fail_call(driver().device_get_count.symbol, CUDA_ERROR_NO_DEVICE);
  Inventory inventory;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    CUdevice device = 0;
    driver().device_get(&device, ordinal);
    inventory.devices.push_back(describe(device, ordinal));
    if (ordinal == 0 || !inventory.problem.empty()) inventory.problem = card_problem(device);
  }
  if (!inventory.problem.empty()) inventory.devices.clear();
  return inventory;
}

}  // namespace
}  // namespace cuda

const Inventory& cuda_inventory() {
  static const Inventory inventory = []() -> Inventory {
    try {
      return cuda::list_cards();
    } catch (...) {
      return {{}, std::string(current_failure().message)};
    }
  }();
  return inventory;
}

}  // namespace jetpeg::gpu
