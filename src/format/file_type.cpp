#include "format/file_type.h"

#include <algorithm>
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

// What turns up under a .jpg name in scraped data sets, and what may hold a JPEG near its start.
// The first that fits counts.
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
    {0, "<?xml", "an XML"},
    {0, "<svg", "an SVG"},
    {0, "%!PS", "a PostScript"},
    {0, "{\\rtf", "an RTF"},
    {0, "II+\0"sv, "a TIFF"},
    {0, "MM\0+"sv, "a TIFF"},
    {0, "8BPS", "a Photoshop"},
    {128, "DICM", "a DICOM"},
    {0, "\x8BJNG", "a JNG"},
    {0, "FUJIFILMCCD-RAW", "a camera raw"},
    {0, "FOVb", "a camera raw"},
    {0, "IIRO", "a camera raw"},
    {0, "IIU\0"sv, "a camera raw"},
    {0, "\0MRM"sv, "a camera raw"},
    {6, "HEAPCCDR", "a camera raw"},
    {4, "ftypcrx", "a camera raw"},
    {4, "ftyp", "an MP4 or QuickTime"},
    {4, "mdat", "a QuickTime"},
    {4, "moov", "a QuickTime"},
    {4, "wide", "a QuickTime"},
    {8, "AVI ", "an AVI"},
    {0, "RIFF", "a RIFF"},
    {0, "\x1A\x45\xDF\xA3", "a Matroska or WebM"},
    {0, "ID3", "an MP3"},
    {0, "fLaC", "a FLAC"},
    {0, "OggS", "an Ogg"},
    {0, "\x1F\x8B", "a gzip"},
    {0, "\x28\xB5\x2F\xFD", "a Zstandard"},
    {0, "\xFD\x37zXZ", "an xz"},
    {0, "7z\xBC\xAF", "a 7-Zip"},
    {0, "Rar!", "a RAR"},
    {257, "ustar", "a tar"},
    {0, "\x93NUMPY", "a NumPy"},
};

// A line feed, a byte order mark or a length field is short. The headers of HTTP and of a camera's
// multipart stream are longer, but text, and padding is zeros.
constexpr size_t kMostBinaryStrayBytes = 128, kMostStrayBytes = 4096;

bool may_be_stray(std::string_view bytes) {
  // Then the file has lost its own start, and the JPEG that was found is its preview.
  if (bytes.find("Exif\0"sv) != std::string_view::npos ||
      bytes.find("JFXX\0"sv) != std::string_view::npos)
    return false;
  return bytes.size() <= kMostBinaryStrayBytes || std::ranges::all_of(bytes, [](char byte) {
           return (static_cast<uint8_t>(byte) >= ' ' && byte != '\xFF') ||
                  "\0\t\n\r"sv.find(byte) != std::string_view::npos;
         });
}

void refuse_other_types(std::string_view text) {
  for (const auto& [offset, bytes, name] : kSignatures) {
    if (offset < text.size() && text.substr(offset).starts_with(bytes)) {
      fail(JETPEG_ERROR_NOT_JPEG, "this is ", name, " file, not a JPEG");
    }
  }
}

}  // namespace

size_t find_start_marker(Bytes file, bool allows_stray_bytes) {
  constexpr std::string_view kStart = "\xFF\xD8\xFF";
  const std::string_view text(reinterpret_cast<const char*>(file.data()),
                              std::min(file.size(), kMostStrayBytes + kStart.size()));
  if (text.starts_with(kStart.substr(0, 2))) return 0;
  if (text.empty()) fail(JETPEG_ERROR_NOT_JPEG, "the file is empty");
  refuse_other_types(text);
  refuse_other_types(text.substr(std::min(text.find_first_not_of(" \t\n\r"), text.size())));
  const size_t start = text.find(kStart);
  if (allows_stray_bytes && start != std::string_view::npos && may_be_stray(text.substr(0, start)))
    return start;
  fail(JETPEG_ERROR_NOT_JPEG, "this is not a JPEG: it does not start with the bytes FF D8");
}

}  // namespace jetpeg
