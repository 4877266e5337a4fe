// The report that a test gets. To the audit, work ends only when the host has waited for it, so it
// sees races whichever order the work has run in.
#pragma once

#include <span>

#include "emulator.h"

namespace jetpeg::emulator {

using WorkSet = std::set<size_t>;

// The memory that some work uses. Allocations go by their first address.
struct Footprint {
  std::vector<CUdeviceptr> on_device{};
  CUdeviceptr pinned = 0;
  std::span<const uint8_t> source{};  // of an upload from pinned memory
};

class Audit {
 public:
  Report report;

  void complain(const std::string& text);
  const Work& add(Work work, Footprint footprint);
  void end(const WorkSet& work);
  void end_all() { pending_.clear(); }
  void note_free(CUdeviceptr allocation);

 private:
  struct Pending {
    Footprint footprint;
    std::vector<uint8_t> source_at_start;
  };

  std::map<size_t, Pending> pending_;
};

}  // namespace jetpeg::emulator
