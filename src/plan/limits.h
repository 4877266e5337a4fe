// The limits that a request sets on a file. The header alone decides them, alike on every device.
#pragma once

#include "plan/output.h"

namespace jetpeg {

// On pixels and on scans.
void check_file_limits(const jetpeg_info& info, const jetpeg_request& request);

void check_memory_limit(const jetpeg_info& info, const jetpeg_request& request,
                        const OutputPlan& output);

}  // namespace jetpeg
