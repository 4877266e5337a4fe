// The commands and their options. Each returns the program's exit status.
#pragma once

#include <jetpeg/jetpeg.hpp>

#include <array>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace jetpeg::cli {

constexpr int kExitDone = 0;
constexpr int kExitFailed = 1;
constexpr int kExitUsage = 2;

// The command as typed cannot be carried out, and nothing has been written.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// What to make of each file, and where. `decode` and `perf` share these flags.
struct WorkOptions {
  std::string format;                               // empty for the command's default
  jetpeg_request request = make<jetpeg_request>();  // all but the format and what follows
  std::optional<uint32_t> sample_type;
  std::optional<std::array<double, 3>> mean, deviation;
  std::string device;  // empty for the command's default
  uint32_t threads = 0;
  uint32_t batch = 0;
};

struct DecodeOptions {
  std::vector<std::string> inputs;
  std::string output;
  std::string save;
  WorkOptions work;
};

struct InfoOptions {
  std::vector<std::string> inputs;
  bool json = false;
};

struct DevicesOptions {
  bool json = false;
};

struct PerfOptions {
  std::string input;
  std::string output;  // empty to save nothing
  uint32_t passes = 1;
  std::optional<uint32_t> gpu;
  bool json = false;
  WorkOptions work;
};

int run_decode(const DecodeOptions& options);
int run_info(const InfoOptions& options);
int run_devices(const DevicesOptions& options);
int run_perf(const PerfOptions& options);

}  // namespace jetpeg::cli
