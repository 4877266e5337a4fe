#pragma once

#include "batch/batch.h"
#include "plan/planes.h"

namespace jetpeg {

// What a failed image fills with zeros: its planes, or its file's length. Nothing if its size is
// unknown or its planes are wrong.
CheckedPlanes planes_to_blank(const Batch::Image& image) noexcept;

// Those zeros after a failure, and a new file's length.
void leave_outcome_on_host(const Batch::Image& image, const jetpeg_result& result) noexcept;

}  // namespace jetpeg
