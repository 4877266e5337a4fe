// Encoding drawn pixels with drawn settings.
#include <algorithm>

#include "fuzz/agreement.h"
#include "support/encode_oracle.h"

namespace jetpeg::fuzz {
namespace {

struct Encoded {
  jetpeg_result result;
  File file;
};

// The buffer has no spare byte, so that ASan sees a write past its end.
Encoded encode_into(const Context& context, jetpeg_encode_item item, size_t capacity) {
  File file(capacity);
  item.file = {JETPEG_MEMORY_HOST, file.data(), 0, capacity, nullptr, 0};
  const jetpeg_result result = context.encode({&item, 1}).front();
  file.resize(std::min(result.file_size, capacity));
  return {result, file};
}

// Empty where libjpeg-turbo cannot do the same conversion.
File oracle_file(const jetpeg_encode_item& item, const File& pixels) {
  const jetpeg_encoding& encoding = *item.encoding;
  const bool is_rgb = item.layout == JETPEG_LAYOUT_RGB;
  const bool is_gray =
      item.layout == JETPEG_LAYOUT_Y && encoding.subsampling == JETPEG_SUBSAMPLING_GRAY;
  if (!is_rgb && !is_gray && item.layout != JETPEG_LAYOUT_YUV) return {};
  if (encoding.color_space != 0 && !(is_rgb && encoding.color_space == JETPEG_COLOR_RGB)) return {};
  test::Planes channels(is_gray ? 1 : 3, test::Plane(item.width, item.height));
  for (size_t i = 0; i < pixels.size(); ++i) {
    channels[i % channels.size()].bytes[i / channels.size()] = pixels[i];
  }
  return test::oracle_encode(channels, is_rgb, encoding);
}

}  // namespace

void fuzz_encode(FileView input) {
  Options options(input);
  const File& payload = options.payload();
  auto info = make<jetpeg_info>();
  info.width = 1 + options.byte();
  info.height = 1 + options.below(std::min(256U, 8192 / info.width));
  auto format = make<jetpeg_request>();
  format.layout = options.pick({JETPEG_LAYOUT_RGB, JETPEG_LAYOUT_RGB, JETPEG_LAYOUT_Y,
                                JETPEG_LAYOUT_YUV, options.below(JETPEG_LAYOUT_YUVA + 1)});
  if (format.layout == JETPEG_LAYOUT_NATIVE) return;
  if (format.layout == JETPEG_LAYOUT_YUV_PLANAR || format.layout == JETPEG_LAYOUT_YUV_SEMIPLANAR) {
    format.chroma_step_x = options.pick({1, 2, 4});
    format.chroma_step_y = options.pick({1, 2, 4});
  }
  jetpeg_encoding encoding = options.encoding();
  if (options.one_in(8)) encoding.icc = {payload.data(), payload.size()};

  // A colour file of that size tells the planes' shapes.
  info.bits_per_sample = 8;
  info.color_space = JETPEG_COLOR_YCBCR;
  info.component_count = 3;
  std::fill_n(info.components, 3, jetpeg_component{1, 1, info.width, info.height});
  const jetpeg_output shape = get_output(info, format);
  File pixels(shape.total_bytes);
  for (size_t i = 0; i < pixels.size() && !payload.empty(); ++i) {
    pixels[i] = payload[i % payload.size()];
  }
  const jetpeg_encode_item item = make_encode_item(format, shape, pixels, &encoding);
  size_t bound = 0;
  if (const jetpeg_status status = jetpeg_get_encode_bound(&item, &bound); status != JETPEG_OK) {
    require(encode_into(best_context(), item, 1).result.status == status,
            "what has no bound is refused alike");
    return;
  }

  const Encoded scalar = encode_into(scalar_context(), item, bound);
  require(scalar.result.status == JETPEG_OK, "the file is within its bound");
  const size_t size = scalar.file.size();
  const Encoded best = encode_into(best_context(), item, size);
  require(best.result.status == JETPEG_OK && best.file == scalar.file,
          "the file is the scalar one, and needs no more room than its size");
  const File expected = oracle_file(item, pixels);
  require(expected.empty() || best.file == expected, "the file is libjpeg-turbo's");

  const size_t too_little = size - 1 - (size - 1) * options.byte() / 256;
  const jetpeg_result refusal = encode_into(best_context(), item, too_little).result;
  require(refusal.status == JETPEG_ERROR_BUFFER_TOO_SMALL && refusal.file_size == size,
          "a short buffer is refused with the size needed");
}

}  // namespace jetpeg::fuzz
