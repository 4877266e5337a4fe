#include "batch/blanks.h"

#include "format/info.h"
#include "plan/pixel_plan.h"
#include "plan/request.h"

namespace jetpeg {
namespace {

jetpeg_output shape_if_it_had_worked(const Batch::Image& image) {
  try {
    return fixed_shape(image.request);
  } catch (const Failure&) {
    if (image.pixels != nullptr) {
      return pixel_output_shape({image.pixels->source_width, image.pixels->source_height},
                                image.request);
    }
    return plan_output(describe(Parser(image.checked_file()), true), image.request).shape;
  }
}

}  // namespace

CheckedPlanes planes_to_blank(const Batch::Image& image) noexcept try {
  if (image.pixels != nullptr && has_destination_region(*image.pixels)) {
    return place_output(*image.pixels, shape_if_it_had_worked(image));
  }
  const CheckedPlanes slots = check_slots(image.planes);
  return slots.count != 0 ? slots : check_planes(image.planes, shape_if_it_had_worked(image));
} catch (...) {
  return {};
}

}  // namespace jetpeg
