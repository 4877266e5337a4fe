// The fuzz targets. Each takes any bytes, and throws if the library breaks a promise.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "support/files.h"

namespace jetpeg::fuzz {

using test::File;
using test::FileView;

void fuzz_parser(FileView input);
void fuzz_decode(FileView input);
void fuzz_encode(FileView input);
void fuzz_stream(FileView input);
void fuzz_transform(FileView input);
void fuzz_metadata(FileView input);
void fuzz_threads(FileView input);
void fuzz_device(FileView input);

// Why fuzz_device cannot run here; null if it can.
const char* device_problem();

// Starting inputs, the same each time.
std::vector<File> file_seeds();
std::vector<File> pixel_seeds();
std::vector<File> metadata_seeds();
std::vector<File> large_seeds();

struct Target {
  const char* name;
  void (*run)(FileView input);
  std::vector<File> (*seeds)();
};

inline constexpr Target kTargets[] = {
    {"parser", fuzz_parser, file_seeds},       {"decode", fuzz_decode, file_seeds},
    {"encode", fuzz_encode, pixel_seeds},      {"stream", fuzz_stream, file_seeds},
    {"transform", fuzz_transform, file_seeds}, {"metadata", fuzz_metadata, metadata_seeds},
    {"threads", fuzz_threads, large_seeds},    {"device", fuzz_device, file_seeds}};

inline const Target& find_target(const std::string& name) {
  for (const Target& target : kTargets) {
    if (name == target.name) return target;
  }
  throw std::invalid_argument("no fuzz target is named \"" + name + '"');
}

inline void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(std::string("broken promise: ") + promise);
}

}  // namespace jetpeg::fuzz
