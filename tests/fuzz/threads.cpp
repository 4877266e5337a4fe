// Several threads on one large image, against the reader, which goes scan by scan on one thread.
#include "api/pieces.h"
#include "fuzz/agreement.h"

namespace jetpeg::fuzz {

void fuzz_threads(FileView input) {
  static const Context kThreaded = [] {
    auto options = make<jetpeg_context_options>();
    options.threads = 3;
    return Context(options);
  }();
  Options options(input);
  auto request = make<jetpeg_request>();
  request.max_pixels = 1 << 19;
  request.max_scans = 64;
  request.reduce = options.pick({8, 8, 0, 2});
  if (options.one_in(3)) request.crop = {options.byte() % 50, options.byte() % 50, 60, 50};
  const auto decode_with = [&](const auto& decode) {
    try {
      return decode();
    } catch (const Error& error) {
      require(error.status() != JETPEG_ERROR_INTERNAL, error.what());
      Image failed{};
      failed.result.status = error.status();
      return failed;
    }
  };
  const File& file = options.payload();
  const Image shared = decode_with([&] { return kThreaded.decode_image(file, request); });
  // jetpeg_decode counts scans beforehand, and so also those that damage keeps from being read.
  if (shared.result.status == JETPEG_ERROR_TOO_MANY_SCANS) return;
  const Image read = decode_with([&] { return test::PieceReader(file).read_image(request); });
  require(shared.pixels == read.pixels, "threads give the reader's pixels");
  // The reader sees damage outside a crop too.
  const Image alone = request.crop.right == 0
                          ? read
                          : decode_with([&] { return best_context().decode_image(file, request); });
  require(shared.result.warnings == alone.result.warnings, "threads give one thread's warnings");
  require(shared.result.bytes_consumed == alone.result.bytes_consumed,
          "threads end where one thread does");
}

}  // namespace jetpeg::fuzz
