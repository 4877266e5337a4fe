#pragma once

#include "batch/batch.h"
#include "plan/planes.h"

namespace jetpeg {

// What a failed image fills with zeros. Nothing if its size is unknown or its planes are wrong.
CheckedPlanes planes_to_blank(const Batch::Image& image) noexcept;

}  // namespace jetpeg
