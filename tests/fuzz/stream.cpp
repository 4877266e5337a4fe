// The reader, with its input cut in a drawn way, against itself uncut and against jetpeg_decode.
#include <optional>

#include "api/pieces.h"
#include "fuzz/agreement.h"
#include "support/random.h"

namespace jetpeg::fuzz {
namespace {

struct Outcome {
  jetpeg_status status = JETPEG_OK;
  uint32_t warnings = 0;
  uint64_t bytes_consumed = 0;
  File pixels;
  bool operator==(const Outcome&) const = default;
};

Outcome outcome_of(const std::function<Image()>& decode) {
  try {
    const Image image = decode();
    return {JETPEG_OK, image.result.warnings, image.result.bytes_consumed, image.pixels};
  } catch (const Error& error) {
    require(error.status() != JETPEG_ERROR_INTERNAL, error.what());
    return {error.status(), 0, 0, {}};
  }
}

}  // namespace

void fuzz_stream(FileView input) {
  Options options(input);
  const File& file = options.payload();
  auto request = make<jetpeg_request>();
  request.max_pixels = 1 << 15;
  request.max_scans = 64;
  request.layout = options.pick({JETPEG_LAYOUT_RGB, JETPEG_LAYOUT_BGRA, JETPEG_LAYOUT_Y,
                                 JETPEG_LAYOUT_YUV, JETPEG_LAYOUT_COMPONENTS});
  request.sample_type = options.pick({JETPEG_SAMPLE_UINT8, JETPEG_SAMPLE_STORED});
  request.reduce = options.pick({0, 0, 0, 2, 4, 8});
  if (options.one_in(4)) request.crop = {options.byte() % 2, options.byte() % 2, 2, 2};
  test::Random random(options.byte());
  const uint32_t largest = options.pick({1, 3, 40, 700, 9000});
  const uint32_t rows = options.pick({1, 5, UINT32_MAX});

  const Outcome whole = outcome_of([&] { return test::PieceReader(file).read_image(request); });
  const Outcome cut = outcome_of([&] {
    return test::PieceReader(file, [&] { return random.below(largest + 1); })
        .read_image(request, rows);
  });
  require(cut == whole, "cutting the input changes nothing");

  const Outcome batch = outcome_of([&] { return best_context().decode_image(file, request); });
  // jetpeg_decode counts scans beforehand, and so also those that damage keeps from being read.
  if (batch.status == JETPEG_ERROR_TOO_MANY_SCANS) return;
  require((whole.status == JETPEG_OK) == (batch.status == JETPEG_OK),
          "the reader opens what jetpeg_decode opens");
  require(whole.pixels == batch.pixels, "the reader gives jetpeg_decode's pixels");
  // jetpeg_decode does not look at the data below a crop.
  require(whole == batch || whole.status != JETPEG_OK || request.crop.right != 0,
          "the reader gives jetpeg_decode's warnings");
}

}  // namespace jetpeg::fuzz
