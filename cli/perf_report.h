// What `perf` prints and the names that it saves under: those of rocJPEG's jpegdecodeperf.
#pragma once

#include <cstdint>
#include <string>

#include "batch.h"

namespace jetpeg::cli {

struct PerfSetup {
  jetpeg_device_info device;
  uint32_t device_number;  // as -d counts
  std::string format;
  uint32_t threads;
  size_t batch;
  uint32_t passes;
};

struct PerfTotals {
  // Over all passes.
  uint64_t images = 0;
  uint64_t pixels = 0;  // of the whole images, even under a crop
  uint64_t batches = 0;
  double decode_seconds = 0;
  double wall_seconds = 0;
  // In one pass.
  uint64_t unusable = 0;
  uint64_t too_large = 0;
};

std::string perf_opening(const PerfSetup& setup);
std::string perf_summary(const PerfTotals& totals);
std::string perf_json(const PerfSetup& setup, const PerfTotals& totals);

// Such as mug_1920x1080_nv12.yuv.
std::string perf_file_name(const Picture& picture);

}  // namespace jetpeg::cli
