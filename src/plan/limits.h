// The limits that a request sets on a file. The header alone decides them, alike on every device.
#pragma once

#include "plan/output.h"

namespace jetpeg {

// On codings, pixels and scans.
void check_file_limits(const jetpeg_info& info, const jetpeg_request& request);

// `more_bytes` are for what is made of the output.
void check_memory_limit(const jetpeg_info& info, const jetpeg_request& request,
                        const OutputPlan& output, uint64_t more_bytes = 0);

}  // namespace jetpeg
