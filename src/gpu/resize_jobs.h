// The passes from a picture in the arena to the output's planes.
#pragma once

#include "gpu/job_writer.h"
#include "plan/geometry.h"

namespace jetpeg::gpu {

// The picture is at `quads`, as for kElementQuads. Unless `is_active` the jobs only take their
// room.
void add_resizing(JobWriter& jobs, const ResizePlan& plan, uint64_t quads,
                  const jetpeg_output& shape, const std::array<DeviceRows, 3>& planes,
                  bool is_active);

}  // namespace jetpeg::gpu
