// Room and blank jobs for any file that fits the caller's buffers, which jp_parse fills in.
#pragma once

#include "gpu/job_writer.h"
#include "plan/buffer_plan.h"

namespace jetpeg::gpu {

// Returns where its report is downloaded from.
uint64_t add_buffer(JobWriter& jobs, const BufferPlan& plan);

jetpeg_result buffer_result(const BufferReport& report);

}  // namespace jetpeg::gpu
