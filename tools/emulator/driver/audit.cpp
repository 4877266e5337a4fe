#include "driver/audit.h"

#include <algorithm>

namespace jetpeg::emulator {

void Audit::complain(const std::string& text) {
  report.complaints.push_back((report.calls.empty() ? "" : report.calls.back() + ": ") + text);
}

const Work& Audit::add(Work work, Footprint footprint) {
  work.id = report.work.size();
  const std::vector<CUdeviceptr>& own = footprint.on_device;
  for (const auto& [id, other] : pending_) {
    const bool overlaps = std::ranges::find_first_of(own, other.footprint.on_device) != own.end();
    if (overlaps && !work.after.contains(id)) {
      complain(work.name + " races with " + report.work[id].name);
    }
  }
  std::vector<uint8_t> source(footprint.source.begin(), footprint.source.end());
  pending_[work.id] = {std::move(footprint), std::move(source)};
  return report.work.emplace_back(std::move(work));
}

void Audit::end(const WorkSet& work) {
  for (const size_t id : work) {
    const auto node = pending_.extract(id);
    if (node.empty()) continue;
    if (!std::ranges::equal(node.mapped().footprint.source, node.mapped().source_at_start)) {
      complain("an upload's source changed before the upload had ended");
    }
  }
}

void Audit::note_free(CUdeviceptr allocation) {
  for (auto& [id, pending] : pending_) {
    const Footprint& footprint = pending.footprint;
    if (footprint.pinned == allocation || std::ranges::count(footprint.on_device, allocation) > 0) {
      complain("the memory is still in use by " + report.work[id].name);
      pending = {};
    }
  }
}

}  // namespace jetpeg::emulator
