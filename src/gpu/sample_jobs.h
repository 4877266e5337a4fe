// The jobs that lead from an image's entropy data to its components' samples.
#pragma once

#include "entropy/coefficients.h"
#include "gpu/arena.h"
#include "gpu/device_scans.h"

namespace jetpeg::gpu {

using SampleSources = std::array<SampleSource, 3>;

SampleSources add_device_scans(ArenaWriter& arena, const Parser& parser, const Plan& plan,
                               std::span<const DeviceScan> scans);

// For blocks that the host has decoded. Without `planes` the jobs take their room and do nothing.
SampleSources add_host_blocks(ArenaWriter& arena, const Parser& parser, const Plan& plan,
                              const CoefficientPlanes* planes);

}  // namespace jetpeg::gpu
