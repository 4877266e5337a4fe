#include "format/orientation.h"

#include <optional>
#include <string_view>

namespace jetpeg {
namespace {

constexpr uint32_t kOrientationTag = 0x0112;
constexpr uint32_t kShortType = 3;
constexpr uint32_t kLongType = 4;
constexpr size_t kEntryBytes = 12;

std::optional<uint32_t> exif_orientation(Bytes tiff) {
  if (tiff.size() < 8 || tiff[0] != tiff[1] || (tiff[0] != 'I' && tiff[0] != 'M')) return {};
  const auto number = [tiff](size_t at, size_t bytes) {
    uint32_t value = 0;
    for (size_t i = 0; i < bytes; ++i) {
      value = value << 8 | tiff[at + (tiff[0] == 'M' ? i : bytes - 1 - i)];
    }
    return value;
  };
  size_t at = number(4, 4);
  if (at + 2 > tiff.size()) return {};
  uint32_t entries = number(at, 2);
  for (at += 2; entries != 0 && at + kEntryBytes <= tiff.size(); --entries, at += kEntryBytes) {
    if (number(at, 2) != kOrientationTag) continue;
    const uint32_t type = number(at + 2, 2);
    const uint32_t count = number(at + 4, 4);
    if (type == kShortType && (count == 1 || count == 2)) return number(at + 8, 2);
    if (type == kLongType && count == 1) return number(at + 8, 4);
  }
  return {};
}

// As an attribute or as an element.
uint32_t xmp_orientation(Bytes packet) {
  constexpr std::string_view kName = "tiff:Orientation";
  std::string_view text(reinterpret_cast<const char*>(packet.data()), packet.size());
  for (size_t at = text.find(kName); at != std::string_view::npos; at = text.find(kName)) {
    text.remove_prefix(at + kName.size());
    for (const std::string_view opening : {"=\"", ">"}) {
      if (text.size() <= opening.size() || !text.starts_with(opening)) continue;
      const auto digit = static_cast<uint32_t>(text[opening.size()] - '0');
      if (digit <= 9) return digit;
    }
  }
  return 1;
}

}  // namespace

uint32_t find_orientation(Bytes exif, Bytes xmp) {
  const std::optional<uint32_t> tagged = exif_orientation(exif);
  const uint32_t number = tagged ? *tagged : xmp_orientation(xmp);
  return number >= 1 && number <= 8 ? number : 1;
}

}  // namespace jetpeg
