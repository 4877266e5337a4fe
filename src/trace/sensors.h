// The load, power, temperature and memory of the machine's GPUs.
#pragma once

#include <filesystem>
#include <string>
#include <thread>
#include <vector>

namespace jetpeg::trace {

struct Reading {
  std::string name;  // with its unit
  double value;
};

// From the kernel's files for each card in `drm`, which is /sys/class/drm.
std::vector<Reading> read_amdgpu(const std::filesystem::path& drm);

// Adds them to a trace ten times a second. It ends at once if there are none.
class SensorThread {
 public:
  explicit SensorThread(uint64_t trace);

 private:
  std::jthread thread_;
};

}  // namespace jetpeg::trace
