#include <fmt/core.h>

#include "commands.h"
#include "json.h"
#include "terminal.h"

namespace jetpeg::cli {
namespace {

Json simd_levels() {
  Json levels = Json::array();
  while (const char* level = jetpeg_simd_level(levels.size())) levels.push_back(level);
  return levels;
}

std::string device_line(const jetpeg_device_info& device) {
  constexpr double kGibibyte = 1U << 30U;
  return fmt::format("{}: {}, {}, {:.1f} GiB, {}\n", device.id, printable(device.name),
                     counted(device.compute_units, device.is_gpu != 0 ? "compute unit" : "thread"),
                     static_cast<double>(device.memory_bytes) / kGibibyte,
                     printable(device.driver));
}

}  // namespace

Json describe_device(const jetpeg_device_info& device) {
  Json json{{"id", device.id},
            {"name", device.name},
            {"driver", device.driver},
            {"is_gpu", device.is_gpu != 0},
            {"compute_units", device.compute_units},
            {"memory_bytes", device.memory_bytes}};
  if (device.backend == JETPEG_BACKEND_CPU) json["simd_levels"] = simd_levels();
  return json;
}

int run_devices(const DevicesOptions& options) {
  Json list = Json::array();
  std::string lines;
  for (const jetpeg_device_info& device : devices()) {
    list.push_back(describe_device(device));
    lines += device_line(device);
  }
  print(options.json ? to_text(list, 2) + "\n" : lines);
  return kExitDone;
}

}  // namespace jetpeg::cli
