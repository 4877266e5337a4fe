// The jobs that lead from samples, or from the caller's pixels, to the caller's planes.
#pragma once

#include "gpu/job_writer.h"
#include "gpu/plane_jobs.h"
#include "plan/pixel_plan.h"

namespace jetpeg::gpu {

struct Destination {
  uint32_t memory = JETPEG_MEMORY_HOST;
  bool stays_in_arena = false;                       // on its way to a new file
  std::array<uint64_t, JETPEG_MAX_PLANES> places{};  // in the arena, unless they are the device's
};

// When a plane is to be filled with zeros.
struct Verdict {
  bool has_failed = false;
  uint32_t first_scan = 0, scan_count = 0;  // or if the device warns about one of these
};

// Without `has_samples` the jobs take their room and do nothing.
void add_decoded(JobWriter& jobs, const Plan& plan, const SampleSources& sources, bool has_samples,
                 Destination& destination);
void add_resized(JobWriter& jobs, const PixelPlan& plan, Destination& destination);
void add_blanks(JobWriter& jobs, const CheckedPlanes& device_planes, const Verdict& verdict);

}  // namespace jetpeg::gpu
