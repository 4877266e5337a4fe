// Reading files. The path "-" is standard input. Errors are thrown, without the file's name.
#pragma once

#include <jetpeg/jetpeg.h>

#include <string>

#include "buffer.h"

namespace jetpeg::cli {

// Reads three bytes.
bool starts_like_jpeg(const std::string& path);

enum class Extent { kHeader, kWholeFile };

// Appends the file to `buffer`. One that is no JPEG is refused after its first block.
jetpeg_info read_jpeg(const std::string& path, Extent extent, Buffer& buffer);

}  // namespace jetpeg::cli
