#include "driver/options.h"

#include <cstdlib>

namespace jetpeg::emulator {
namespace {

constexpr std::pair<const char*, bool Options::*> kFlags[] = {
    {"PTX_RUN_COUNTS", &Options::prints_counts},
    {"PTX_RUN_LAUNCHES", &Options::prints_launches},
    {"PTX_RUN_REVERSE", &Options::is_reversed}};
constexpr char kDefer[] = "PTX_RUN_DEFER", kDigest[] = "PTX_RUN_DIGEST";

}  // namespace

std::map<std::string, std::string> to_environment(const Options& options) {
  std::map<std::string, std::string> variables = {{kDigest, options.ptx_digest}};
  for (const auto& [name, flag] : kFlags) {
    if (options.*flag) variables.emplace(name, "1");
  }
  if (options.defer_seed) variables[kDefer] = std::to_string(*options.defer_seed);
  return variables;
}

Options options_from_environment() {
  Options options;
  for (const auto& [name, flag] : kFlags) options.*flag = std::getenv(name) != nullptr;
  if (const char* seed = std::getenv(kDefer)) options.defer_seed = std::strtoul(seed, nullptr, 10);
  if (const char* digest = std::getenv(kDigest)) options.ptx_digest = digest;
  return options;
}

}  // namespace jetpeg::emulator
