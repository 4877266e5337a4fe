#include "gpu/descriptors/device_scans.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "entropy/bit_reader.h"
#include "format/marker_search.h"
#include "format/rules.h"

namespace jetpeg::gpu {
namespace {

// Only noise at the highest quality needs more.
constexpr size_t kPlausibleBlockBytes = 64;

// Leaves out a video or more frames after the picture. No decoder reads past the marker found.
Bytes without_trailer(Bytes data, const Scan& scan) {
  const size_t blocks = size_t{scan.mcus_across} * scan.mcus_down * scan.blocks_per_mcu;
  if (data.empty() ||
      (data.back() == kEndOfImage && data.size() <= blocks * kPlausibleBlockBytes)) {
    return data;
  }
  return data.first(std::min(find_scan_end(data, 0) + 2, data.size()));
}

bool add_scan(std::vector<DeviceScan>& scans, const Scan& scan, Bytes data, uint32_t mcus) {
  if (scan.starts_in_end_marker || scan.has_odd_tables || data.size() > kMostScanBytes)
    return false;
  DeviceScan& added = scans.emplace_back();
  added.scan = scan;
  added.data = data;
  added.mcus = mcus;
  for (uint32_t i = 0; i < scan.component_count; ++i) {
    ScanComponent& component = added.scan.components[i];
    // Equal tables count as one, whatever their slots, so that decoders synchronise sooner.
    size_t set = 0;
    while (set < added.set_count && (added.tables[2 * set] != *component.dc_table ||
                                     added.tables[2 * set + 1] != *component.ac_table)) {
      ++set;
    }
    if (set == kMaxTableSets) return false;
    if (set == added.set_count) ++added.set_count;
    added.tables[2 * set] = *std::exchange(component.dc_table, nullptr);
    added.tables[2 * set + 1] = *std::exchange(component.ac_table, nullptr);
    added.sets[i] = static_cast<uint8_t>(set);
  }
  return true;
}

// True if each component comes once.
bool add_all_scans(std::vector<DeviceScan>& scans, Parser& parser, uint64_t max_scans) {
  uint32_t missing = (1U << parser.frame().component_count) - 1;
  for (bool has_scan = true; has_scan;) {
    const Scan& scan = parser.scan();
    for (const ScanComponent& component : std::span(scan.components.data(), scan.component_count)) {
      if ((missing >> component.index & 1) == 0) return false;
      missing -= 1U << component.index;
    }
    const std::optional<size_t> end = IntervalWalk(parser.file(), scan).find_end();
    if (!end || scans.size() == max_scans) return false;
    const Bytes data = parser.file().first(*end + 2).subspan(scan.data_offset);
    if (!add_scan(scans, scan, data, count_mcus(scan))) return false;
    has_scan = parser.next_scan(*end);
  }
  return missing == 0;
}

}  // namespace

std::vector<DeviceScan> find_device_scans(Parser& parser, const Plan& plan, ScanExcerpt& excerpt) {
  std::vector<DeviceScan> scans;
  if (parser.frame().process == JETPEG_PROCESS_PROGRESSIVE ||
      parser.frame().coding == JETPEG_CODING_ARITHMETIC) {
    return scans;
  }
  if (parser.has_one_scan() && excerpt.select(parser, plan.to_read)) {
    if (!add_scan(scans, excerpt.scan(), excerpt.data(), excerpt.wanted_mcus())) return {};
    scans.front().excerpt = &excerpt;
    return scans;
  }
  const Scan& first = parser.scan();
  const bool suits_device =
      parser.has_one_scan()
          ? add_scan(scans, first, without_trailer(parser.file().subspan(first.data_offset), first),
                     plan.to_read.bottom * first.mcus_across)
          : add_all_scans(scans, parser, plan.limits.max_scans);
  const auto may_be_slow = [&](const DeviceScan& only) {
    return only.scan.restart_interval != 0 && only.data.size() > kMostBytesToRepair &&
           !IntervalWalk(parser.file(), first).find_end();
  };
  if (!suits_device || (parser.has_one_scan() && may_be_slow(scans.front()))) scans.clear();
  return scans;
}

}  // namespace jetpeg::gpu
