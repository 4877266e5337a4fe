#include "pixel_file.h"

#include <fmt/core.h>
#include <spng.h>

#include "input_file.h"
#include "walk.h"

namespace jetpeg::cli {
namespace {

constexpr int64_t kMostPixels = int64_t{1} << 31;  // that the library lays out
constexpr size_t kMostExifBytes = 65527;

// `file` is the whole PNG, and `png` has decoded it.
void take_png_metadata(Pixels& pixels, std::string_view file, spng_ctx* png) {
  const std::string_view space = pixels.format.layout == JETPEG_LAYOUT_Y ? "GRAY" : "RGB ";
  if (spng_iccp icc{}; spng_get_iccp(png, &icc) == 0) {
    const std::string_view profile(icc.profile, icc.profile_len);
    if (profile.size() >= 20 && profile.substr(16, 4) == space) {
      pixels.icc.assign(profile.begin(), profile.end());
    }
  }
  if (pixels.icc.empty() && file.find("iCCP") < file.find("IDAT")) {
    pixels.warnings.emplace_back("its ICC profile is broken or for other colours, and is left out");
  }
  spng_decode_chunks(png);  // EXIF may follow the pixels, and a fault there costs only that
  if (spng_exif exif{}; spng_get_exif(png, &exif) == 0) {
    if (exif.length <= kMostExifBytes) {
      pixels.exif.assign(exif.data, exif.data + exif.length);
    } else {
      pixels.warnings.emplace_back("its EXIF data is too long for a JPEG file, and is left out");
    }
  }
}

// libspng 0.7 refuses a file with over 1000 of them, and its option cannot raise that limit.
std::string without_text_chunks(std::string_view file) {
  constexpr size_t kSignatureBytes = 8;
  constexpr size_t kBytesAroundData = 12;
  std::string kept(file.substr(0, kSignatureBytes));
  for (file.remove_prefix(kept.size()); file.size() >= kBytesAroundData;) {
    size_t length = 0;
    for (const char byte : file.substr(0, 4)) length = length << 8U | static_cast<uint8_t>(byte);
    const std::string_view chunk = file.substr(0, length + kBytesAroundData);
    if (chunk.substr(6, 2) != "Xt") kept += chunk;  // tEXt, zTXt and iTXt
    file.remove_prefix(chunk.size());
  }
  return kept;
}

Pixels parse_png(std::string_view file) {
  const std::unique_ptr<spng_ctx, void (*)(spng_ctx*)> png(spng_ctx_new(0), spng_ctx_free);
  if (!png) throw std::bad_alloc();
  const auto require = [](int error) {
    if (error != 0)
      throw std::runtime_error(fmt::format("cannot read the PNG: {}", spng_strerror(error)));
  };
  spng_ihdr header{};
  require(spng_set_png_buffer(png.get(), file.data(), file.size()));
  require(spng_get_ihdr(png.get(), &header));
  const bool is_gray = header.color_type == SPNG_COLOR_TYPE_GRAYSCALE ||
                       header.color_type == SPNG_COLOR_TYPE_GRAYSCALE_ALPHA;
  Pixels pixels(header.width, header.height, is_gray ? "y" : "rgb");
  const size_t count = size_t{header.width} * header.height;
  // Deflate packs at most 1032 bytes into one, and a pixel takes at least a bit.
  require_bytes(file.size(), count / 8 / 1032);
  pixels.bytes.reset(3 * count);
  const std::span<uint8_t> bytes = pixels.bytes.bytes();
  require(spng_decode_image(png.get(), bytes.data(), bytes.size(), SPNG_FMT_RGB8, 0));
  for (size_t i = 0; is_gray && i < count; ++i) bytes[i] = bytes[3 * i];
  pixels.bytes.resize(pixels.shape.total_bytes);
  take_png_metadata(pixels, file, png.get());
  return pixels;
}

Pixels take_raw(Buffer file, const std::string& path, const PixelHints& hints) {
  if (!hints.size) {
    const bool is_jpeg = file.size() > 2 && file.bytes()[0] == 0xFF && file.bytes()[1] == 0xD8;
    throw std::runtime_error(is_jpeg
                                 ? "this is a JPEG already; jetpeg thumbnail encodes one again"
                                 : "this is no PNG, PNM, PAM or NPY file; raw pixels need --size");
  }
  const std::string format =
      hints.format.empty() ? raw_format_of(path).value_or("rgb") : hints.format;
  const auto [width, height] = *hints.size;
  Pixels pixels(width, height, format);
  if (file.size() != pixels.shape.total_bytes) {
    throw std::runtime_error(fmt::format("the file has {} bytes, and {}x{} as {} takes {}",
                                         file.size(), width, height, format,
                                         pixels.shape.total_bytes));
  }
  pixels.bytes = std::move(file);
  return pixels;
}

Pixels parse(Buffer file, const std::string& path, const PixelHints& hints) {
  const std::string_view text(reinterpret_cast<const char*>(file.bytes().data()), file.size());
  const bool is_raw = hints.is_raw || (hints.size && raw_format_of(path));
  switch (is_raw ? Signature::kNone : signature_of(text)) {
    case Signature::kPng:
      return parse_png(without_text_chunks(text));
    case Signature::kNetpbm:
      return parse_netpbm(text);
    case Signature::kNpy:
      return parse_npy(text, hints.format);
    default:
      return take_raw(std::move(file), path, hints);
  }
}

}  // namespace

Pixels::Pixels(int64_t width, int64_t height, const std::string& format_name)
    : format(make_request(format_name)), shape{} {
  if (std::min(width, height) < 1 || std::max(width, height) > JETPEG_MAX_ENCODED_SIDE) {
    throw std::runtime_error(fmt::format("cannot encode {}x{}: a side is from 1 to {}", width,
                                         height, JETPEG_MAX_ENCODED_SIDE));
  }
  if (width * height > kMostPixels) {
    throw std::runtime_error(
        fmt::format("cannot encode {}x{}: that is over {} pixels", width, height, kMostPixels));
  }
  format.crop = {0, 0, static_cast<int32_t>(width), static_cast<int32_t>(height)};
  format.max_pixels = kMostPixels;
  shape = get_output(format);
}

void require_bytes(size_t left, uint64_t needed) {
  if (left >= needed) return;
  throw std::runtime_error(fmt::format(
      "the file is cut off: its pixels need at least {} bytes, and have {}", needed, left));
}

Pixels read_pixels(const std::string& path, const PixelHints& hints) {
  Buffer file;
  read_whole(path, file);
  Pixels pixels = parse(std::move(file), path, hints);
  pixels.format.yuv_color_space = hints.yuv_color_space;
  return pixels;
}

}  // namespace jetpeg::cli
