#include "os/machine.h"

#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "base/failure.h"

namespace jetpeg::os {
namespace {

namespace fs = std::filesystem;

// "max" in cgroup v2 and -1 in v1 mean no quota.
std::optional<uint32_t> read_quota(const fs::path& group) {
  int64_t quota = 0;
  int64_t period = 0;
  if (std::ifstream both(group / "cpu.max"); both) {
    both >> quota >> period;
  } else {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return static_cast<uint32_t>(std::min<int64_t>((quota - 1) / period + 1, UINT32_MAX));
}

}  // namespace

std::optional<uint32_t> quota_processors(const fs::path& root) {
  std::optional<uint32_t> lowest;
  std::ifstream groups(root / "proc/self/cgroup");
  // Each line is "number:controllers:path". v2 has no controllers; v1 is mounted under their names.
  for (std::string number, controllers, path; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, path);) {
    if (!controllers.empty() && ("," + controllers + ",").find(",cpu,") == std::string::npos)
      continue;
    // Some systems list "cpuacct,cpu" and mount "cpu,cpuacct", with a link named "cpu".
    fs::path mount = root / "sys/fs/cgroup" / controllers;
    if (std::error_code ignored; !fs::exists(mount, ignored)) mount = root / "sys/fs/cgroup/cpu";
    // Every ancestor's quota binds too, and in a container only the mount's root may exist.
    for (fs::path group = fs::path(path).relative_path();; group = group.parent_path()) {
      if (const auto quota = read_quota(mount / group)) {
        lowest = std::min(*quota, lowest.value_or(*quota));
      }
      if (group.empty()) break;
    }
  }
  return lowest;
}

uint64_t memory_bytes() {
  return static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) *
         static_cast<uint64_t>(sysconf(_SC_PAGESIZE));
}

std::vector<SensorReading> read_amdgpu(const fs::path& drm) {
  std::vector<SensorReading> readings;
  std::error_code absent;
  for (const auto& card : fs::directory_iterator(drm, absent)) {
    const std::string name = card.path().filename();
    const fs::path device = card.path() / "device";
    const auto add = [&](const fs::path& file, const char* what, double per_unit) {
      double value = 0;
      if (!(std::ifstream(file) >> value)) return false;
      readings.push_back({concat("AMD ", name, " ", what), value / per_unit});
      return true;
    };
    // Connectors and render nodes lead to the same cards, and only amdgpu has the first file.
    if (!name.starts_with("card") || name.find('-') != std::string::npos ||
        !add(device / "gpu_busy_percent", "load (%)", 1))
      continue;
    add(device / "mem_info_vram_used", "memory (MiB)", 1 << 20);
    for (const auto& monitor : fs::directory_iterator(device / "hwmon", absent)) {
      if (!add(monitor.path() / "power1_average", "power (W)", 1e6)) {
        add(monitor.path() / "power1_input", "power (W)", 1e6);
      }
      add(monitor.path() / "temp1_input", "temperature (C)", 1e3);
    }
  }
  return readings;
}

}  // namespace jetpeg::os
