// Reading files. The path "-" is standard input. Errors are thrown, without the file's name.
#pragma once

#include <jetpeg/jetpeg.h>

#include <string>

#include "buffer.h"

namespace jetpeg::cli {

enum class Signature : uint8_t { kNone, kJpeg, kPng, kNetpbm, kNpy };

Signature signature_of(std::string_view start);
// Reads eight bytes.
Signature read_signature(const std::string& path);

// Appends the file to `buffer`.
void read_whole(const std::string& path, Buffer& buffer);

enum class Extent { kHeader, kWholeFile };

// Appends the file to `buffer`. One that is no JPEG is refused after its first block.
jetpeg_info read_jpeg(const std::string& path, Extent extent, Buffer& buffer);

}  // namespace jetpeg::cli
