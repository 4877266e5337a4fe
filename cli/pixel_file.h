// Reading the files that hold pixels. Errors are thrown, without the file's name.
#pragma once

#include <string_view>

#include "buffer.h"
#include "commands.h"

namespace jetpeg::cli {

struct Pixels {
  Pixels(int64_t width, int64_t height, const std::string& format_name);

  jetpeg_request format;  // its layout, chroma steps and colour space
  jetpeg_output shape;
  Buffer bytes;  // plane after plane, without padding
  std::vector<uint8_t> icc, exif;
  std::vector<std::string> warnings;
};

// What a file does not say by itself.
struct PixelHints {
  std::optional<std::pair<int32_t, int32_t>> size;  // of a raw file
  std::string format;                               // of a raw or NPY file
  uint32_t yuv_color_space = 0;
  bool is_raw = false;  // whatever it starts with
};

// PNG, PNM, PAM and NPY files are known by their content. Any other is raw.
Pixels read_pixels(const std::string& path, const PixelHints& hints);

// These take the whole file.
Pixels parse_netpbm(std::string_view file);
Pixels parse_npy(std::string_view file, const std::string& format);

// Throws unless the file has that many bytes left for its pixels.
void require_bytes(size_t left, uint64_t needed);

}  // namespace jetpeg::cli
