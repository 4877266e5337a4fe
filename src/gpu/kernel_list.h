// The kernels of gpu/kernels/kernels.cu, in the order in which a batch runs them.
#pragma once

#include <cstddef>
#include <iterator>

namespace jetpeg::gpu {

inline constexpr unsigned kGroupSize = 256;  // work-items

enum class Kernel {
  kClear,
  kCountBytes,
  kPrepareScans,
  kUnstuff,
  kSynchronise,
  kStitch,
  kWriteCoefficients,
  kSumDc,
  kCarryDc,
  kRepair,
  kIdct,
  kReadPixels,
  kWritePlanes,
  kResize,
  kBlank
};

inline constexpr const char* kKernelNames[] = {
    "jp_clear",  "jp_count_bytes",        "jp_prepare_scans", "jp_unstuff",  "jp_synchronise",
    "jp_stitch", "jp_write_coefficients", "jp_sum_dc",        "jp_carry_dc", "jp_repair",
    "jp_idct",   "jp_read_pixels",        "jp_write_planes",  "jp_resize",   "jp_blank"};
inline constexpr size_t kKernelCount = std::size(kKernelNames);

}  // namespace jetpeg::gpu
