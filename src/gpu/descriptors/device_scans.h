// Which scans of a file the device can decode, found with as little reading as possible.
#pragma once

#include <optional>
#include <vector>

#include "entropy/sequential/excerpt.h"
#include "format/parser.h"
#include "gpu/kernels/descriptors.h"
#include "plan/plan.h"

namespace jetpeg::gpu {

// The repair kernel is one work-item, which is far slower than the host. A longer scan goes to the
// device only if its restart markers are right.
inline constexpr size_t kMostBytesToRepair = 256 << 10;

struct DeviceScan {
  Scan scan;  // without its tables
  Bytes data;
  uint32_t mcus = 0;  // to decode
  uint32_t set_count = 0;
  std::array<HuffmanSpec, size_t{2} * kMaxTableSets> tables;
  std::array<uint8_t, kMaxComponents> sets{};  // by component in the scan
  const ScanExcerpt* excerpt = nullptr;        // if `scan` and `data` are its
};

// Empty if the host has to decode the entropy. For a file of several scans, the parser moves on.
std::vector<DeviceScan> find_device_scans(Parser& parser, const Plan& plan, ScanExcerpt& excerpt);

}  // namespace jetpeg::gpu
