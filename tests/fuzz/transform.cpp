// Lossless transforms: every SIMD level writes the same sound file, and nothing is lost.
#include "api/pieces.h"
#include "fuzz/agreement.h"

namespace jetpeg::fuzz {
namespace {

// Empty if it is refused.
File try_transform(const Context& context, const File& file, const jetpeg_transformation& how,
                   const jetpeg_request& limits) {
  try {
    return test::transform_file(context, file, how, &limits);
  } catch (const Error& error) {
    require(error.status() != JETPEG_ERROR_INTERNAL, error.what());
    require(error.status() != JETPEG_ERROR_BUFFER_TOO_SMALL, "a file fits its bound");
    return {};
  }
}

}  // namespace

void fuzz_transform(FileView input) {
  Options options(input);
  const File& file = options.payload();
  auto limits = make<jetpeg_request>();
  limits.max_pixels = 1 << 15;
  limits.max_scans = 64;
  auto how = make<jetpeg_transformation>();
  how.coding = options.pick({0, JETPEG_OPTIMIZE, JETPEG_PROGRESSIVE, JETPEG_SCAN_PER_COMPONENT});
  how.restart_interval = options.pick({0, 0, 1, 5});
  const bool only_recodes = options.one_in(3);
  if (!only_recodes) {
    how.flags = options.below(JETPEG_TRANSFORM_STRIP) |
                options.pick({0, 0, JETPEG_TRANSFORM_STRIP, JETPEG_TRANSFORM_COPY_METADATA});
    how.rotate = 90 * options.below(4);
    if (options.one_in(3)) how.crop = {options.byte() % 18, options.byte() % 18, 18, 18};
  }
  const File made = try_transform(best_context(), file, how, limits);
  require(made == try_transform(scalar_context(), file, how, limits), "all levels agree");
  if (made.empty()) return;
  const test::Coefficients after(made);
  if (after.result.warnings == 0 && !only_recodes) return;
  const test::Coefficients before(file);
  // A segment that is copied keeps its odd values.
  require((after.result.warnings & ~(before.result.warnings & JETPEG_WARNING_ODD_HEADER)) == 0,
          "the new file is sound");
  if (only_recodes) require(after.values == before.values, "nothing is lost");
}

}  // namespace jetpeg::fuzz
