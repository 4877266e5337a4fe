#include "format/file_type.h"

#include <string_view>

#include "base/failure.h"

namespace jetpeg {
namespace {

using namespace std::string_view_literals;

struct Signature {
  size_t offset;
  std::string_view bytes;
  const char* name;
};

// What turns up under a .jpg name in scraped data sets.
constexpr Signature kSignatures[] = {
    {0, "\x89PNG", "a PNG"},
    {0, "GIF8", "a GIF"},
    {8, "WEBP", "a WebP"},
    {4, "ftypavif", "an AVIF"},
    {4, "ftyphei", "a HEIC"},
    {4, "ftypmif1", "a HEIF"},
    {4, "jP  ", "a JPEG 2000"},
    {0, "\xFF\x4F\xFF\x51", "a JPEG 2000"},
    {4, "JXL ", "a JPEG XL"},
    {0, "\xFF\x0A", "a JPEG XL"},
    {0, "II*\0"sv, "a TIFF"},
    {0, "MM\0*"sv, "a TIFF"},
    {0, "BM", "a BMP"},
    {0, "%PDF", "a PDF"},
    {0, "PK\x03\x04", "a ZIP"},
    {0, "<!DOCTYPE", "an HTML or XML"},
    {0, "<!doctype", "an HTML or XML"},
    {0, "<html", "an HTML"},
    {0, "version https://git-lfs", "a Git LFS pointer"},
};

}  // namespace

void require_jpeg(Bytes file) {
  const std::string_view text(reinterpret_cast<const char*>(file.data()), file.size());
  if (text.starts_with("\xFF\xD8")) return;
  if (text.empty()) fail(JETPEG_ERROR_NOT_JPEG, "the file is empty");
  for (const auto& [offset, bytes, name] : kSignatures) {
    if (offset < text.size() && text.substr(offset).starts_with(bytes)) {
      fail(JETPEG_ERROR_NOT_JPEG, "this is ", name, " file, not a JPEG");
    }
  }
  fail(JETPEG_ERROR_NOT_JPEG, "this is not a JPEG: it does not start with the bytes FF D8");
}

}  // namespace jetpeg
