// The best SIMD level against the scalar one, and against libjpeg-turbo.
#include "fuzz/agreement.h"
#include "support/oracle.h"

namespace jetpeg::fuzz {
namespace {

constexpr uint64_t kMostCpuPixels = 1 << 17;

bool oracle_gives_the_same_rgb(const jetpeg_info& info) {
  return test::oracle_is_current() && info.bits_per_sample == 8 &&
         (info.color_space == JETPEG_COLOR_GRAY || info.color_space == JETPEG_COLOR_YCBCR ||
          info.color_space == JETPEG_COLOR_RGB);
}

void compare_with_oracle(const File& file) {
  const jetpeg_info theirs = test::oracle_decode(file, test::OracleOutput::kHeader).info;
  if (!oracle_gives_the_same_rgb(theirs)) return;
  if (uint64_t{theirs.width} * theirs.height > kMostCpuPixels) return;

  Image image{};
  auto request = make<jetpeg_request>();
  request.max_scans = 64;
  jetpeg_status status = JETPEG_OK;
  try {
    if (!oracle_gives_the_same_rgb(read_info(file))) return;
    image = best_context().decode_image(file, request);
  } catch (const Error& error) {
    status = error.status();
  }
  if (status == JETPEG_ERROR_TOO_MANY_SCANS) return;
  const test::OracleResult oracle = test::oracle_decode(file);
  if (oracle.planes.empty()) return;
  require(status == JETPEG_OK, "a file that libjpeg-turbo opens is opened");
  require(image.pixels == oracle.planes[0].bytes || test::idct_overflows(file),
          "the pixels are libjpeg-turbo's");
}

}  // namespace

void fuzz_decode(FileView input) {
  Options options(input);
  require_agreement(best_context(), options, kMostCpuPixels);
  compare_with_oracle(options.payload());
}

}  // namespace jetpeg::fuzz
