#include "format/metadata/gain_map.h"

#include <algorithm>
#include <cstring>

#include "format/markers.h"
#include "format/metadata/refit.h"
#include "format/writer.h"

namespace jetpeg {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kIsoName = "urn:iso:std:iso:ts:21496:-1\0"sv;

// Big-endian TIFF with three entries: the version, two images, and the offset of their list.
constexpr std::string_view kIndexStart =
    "MM\0*\0\0\0\x08\0\3"
    "\xB0\0\0\7\0\0\0\4"
    "0100"
    "\xB0\1\0\4\0\0\0\1\0\0\0\2"
    "\xB0\2\0\7\0\0\0\x20\0\0\0\x32"
    "\0\0\0\0"sv;
// Four words for each image: its kind, its size, its offset from the TIFF header, and its links.
constexpr size_t kListBytes = 32;
constexpr uint32_t kPrimaryImage = 0x030000;

// `file` is left empty. Throws if the header is broken.
GainMap read_marks(Bytes file, Bytes tables) {
  std::vector<MarkerSegment> segments;
  const Parser parser(file, {.tables = tables, .segments = &segments});
  GainMap found;
  for (const auto& [code, payload] : segments) {
    const bool is_iso = code == marker::kIcc && as_text(payload).starts_with(kIsoName);
    const bool is_xmp =
        code == marker::kExifOrXmp &&
        as_text(after_name(payload, kXmpName)).find(kGainMapNamespace) != std::string_view::npos;
    if (is_iso || (code == marker::kIcc && as_text(payload).starts_with(kIccName)))
      write_segment(found.marks, code, payload);
    if (is_xmp) {
      const std::vector<uint8_t> own =
          refit_xmp(after_name(payload, kXmpName), {.width = 0, .height = 0, .is_gain_map = true});
      // A packet that is not well-formed is left out, so nothing may claim it.
      if (!own.empty()) write_segment(found.marks, code, own, kXmpName);
      found.has_xmp = found.has_xmp || !own.empty();
    }
    found.has_iso = found.has_iso || is_iso;
    found.is_announced = found.is_announced || is_iso || is_xmp;
  }
  return found;
}

}  // namespace

// Editors often leave the index wrong, so the files are found by their start markers, which
// entropy-coded data cannot hold.
GainMap find_gain_map(const Parser& photo) {
  constexpr int kMostFiles = 16;
  if (!read_marks(photo.file(), photo.options().tables).is_announced) return {};
  size_t at = photo.scan().data_offset;
  for (int i = 0; i < kMostFiles; ++i, ++at) {
    at = as_text(photo.file()).find("\xFF\xD8\xFF", at);
    if (at == std::string_view::npos) break;
    try {
      GainMap found = read_marks(photo.file().subspan(at), {});
      found.file = photo.file().subspan(at);
      if (found.has_xmp || found.has_iso) return found;
      if (found.is_announced) break;  // it is the map, but cannot be used
    } catch (const Failure&) {
      continue;
    }
  }
  return {{}, {}, false, false, true};
}

GainMapAttachment::GainMapAttachment(Bytes header, const GainMap& old, std::vector<uint8_t> file)
    : file_(std::move(file)) {
  // They go after the APP0 and APP1 segments, in place of the XMP that is the last of those.
  Bytes xmp;
  while (xmp.empty() &&
         (header[end_ + 1] == marker::kJfif || header[end_ + 1] == marker::kExifOrXmp)) {
    const size_t length = header[end_ + 2] * size_t{256} + header[end_ + 3];
    xmp = after_name(header.subspan(end_ + 4, length - 2), kXmpName);
    end_ += 2 + length;
    if (xmp.empty() || !old.has_xmp) start_ = end_;
  }
  if (old.has_xmp) {
    std::vector<uint8_t> packet = announce_gain_map(xmp, file_.size());
    // Padding keeps the photo from shrinking, so one that fits with the map was written whole.
    packet.resize(std::max(packet.size(), xmp.size()), ' ');
    write_segment(segments_, marker::kExifOrXmp, packet, kXmpName);
  }
  // In the first file, that segment has only two version numbers.
  if (old.has_iso) write_segment(segments_, marker::kIcc, std::array<uint8_t, 4>{}, kIsoName);
  write_segment(segments_, marker::kIcc, std::array<uint8_t, kListBytes>{},
                concat("MPF\0"sv, kIndexStart));
}

void GainMapAttachment::attach(uint8_t* photo, size_t size) const {
  uint8_t* rest = photo + start_ + segments_.size();
  std::memmove(rest, photo + end_, size - end_);
  std::ranges::copy(segments_, photo + start_);
  uint8_t* photo_end = rest + (size - end_);
  std::ranges::copy(file_, photo_end);
  uint8_t* list = rest - kListBytes;
  const auto store = [&](size_t word, size_t value) {
    for (size_t i = 0; i < 4; ++i) list[4 * word + i] = static_cast<uint8_t>(value >> (24 - 8 * i));
  };
  store(0, kPrimaryImage);
  store(1, photo_end - photo);
  store(5, file_.size());
  store(6, photo_end - list + kIndexStart.size());
}

}  // namespace jetpeg
