#include "trace/sensors.h"

#include <dlfcn.h>

#include <condition_variable>
#include <fstream>
#include <mutex>

#include "base/failure.h"
#include "base/stage_clock.h"
#include "trace/session.h"

namespace jetpeg::trace {
namespace {

namespace fs = std::filesystem;

constexpr double kMebibyte = 1 << 20;

// NVIDIA's management library, which comes with its driver. Its calls return 0 for success.
class Nvml {
 public:
  Nvml() : library_(dlopen("libnvidia-ml.so.1", RTLD_NOW)), is_ready_(call("nvmlInit_v2")) {}
  Nvml(const Nvml&) = delete;
  Nvml& operator=(const Nvml&) = delete;
  // The library stays loaded, as others in the process may use it.
  ~Nvml() {
    if (is_ready_) [[maybe_unused]]
      const bool has_ended = call("nvmlShutdown");
  }

  void read(std::vector<Reading>& readings) const {
    unsigned count = 0;
    if (!is_ready_ || !call("nvmlDeviceGetCount_v2", &count)) return;
    for (unsigned index = 0; index < count; ++index) {
      void* card = nullptr;
      if (!call("nvmlDeviceGetHandleByIndex_v2", index, &card)) continue;
      const auto add = [&](const char* what, double value) {
        readings.push_back({concat("NVIDIA ", index, " ", what), value});
      };
      constexpr int kDieSensor = 0;
      unsigned percents[2] = {};  // of the time in kernels, and in memory accesses
      unsigned number = 0;
      uint64_t bytes[3] = {};  // in all, free and used
      if (call("nvmlDeviceGetUtilizationRates", card, &percents)) add("load (%)", percents[0]);
      if (call("nvmlDeviceGetPowerUsage", card, &number)) add("power (W)", number / 1e3);
      if (call("nvmlDeviceGetTemperature", card, kDieSensor, &number))
        add("temperature (C)", number);
      if (call("nvmlDeviceGetMemoryInfo", card, &bytes))
        add("memory (MiB)", static_cast<double>(bytes[2]) / kMebibyte);
    }
  }

 private:
  template <class... Arguments>
  [[nodiscard]] bool call(const char* name, Arguments... arguments) const {
    void* function = library_ != nullptr ? dlsym(library_, name) : nullptr;
    return function != nullptr &&
           reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
  }

  void* library_;
  bool is_ready_;
};

void sample_until(const std::stop_token& stop, uint64_t trace) try {
  const Nvml nvml;
  std::mutex mutex;
  std::condition_variable_any never;
  for (std::unique_lock lock(mutex);;) {
    std::vector<Reading> readings = read_amdgpu("/sys/class/drm");
    nvml.read(readings);
    if (readings.empty()) return;
    record(trace, [&](Events& events) {
      for (const auto& [name, value] : readings) events.count(name, now_nanoseconds(), value);
    });
    never.wait_for(lock, stop, std::chrono::milliseconds(100), [] { return false; });
    if (stop.stop_requested()) return;
  }
} catch (...) {  // NOLINT(bugprone-empty-catch): the trace goes on without them
}

}  // namespace

std::vector<Reading> read_amdgpu(const fs::path& drm) {
  std::vector<Reading> readings;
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
    add(device / "mem_info_vram_used", "memory (MiB)", kMebibyte);
    for (const auto& monitor : fs::directory_iterator(device / "hwmon", absent)) {
      if (!add(monitor.path() / "power1_average", "power (W)", 1e6)) {
        add(monitor.path() / "power1_input", "power (W)", 1e6);
      }
      add(monitor.path() / "temp1_input", "temperature (C)", 1e3);
    }
  }
  return readings;
}

SensorThread::SensorThread(uint64_t trace) : thread_(sample_until, trace) {}

}  // namespace jetpeg::trace
