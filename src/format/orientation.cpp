#include "format/orientation.h"

#include <optional>
#include <string_view>

namespace jetpeg {
namespace {

constexpr uint32_t kOrientationTag = 0x0112;
constexpr uint32_t kShortType = 3;
constexpr uint32_t kLongType = 4;
constexpr size_t kEntryBytes = 12;

// The value, and where its lowest byte is.
struct Found {
  uint32_t number;
  size_t position;
};

std::optional<Found> exif_orientation(Bytes tiff) {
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
    const size_t bytes = type == kShortType ? 2 : 4;
    if ((type != kShortType && type != kLongType) || count == 0 || count * bytes > 4) continue;
    return Found{number(at + 8, bytes), at + 8 + (tiff[0] == 'M' ? bytes - 1 : 0)};
  }
  return {};
}

// As an attribute or as an element.
std::optional<Found> xmp_orientation(Bytes packet) {
  constexpr std::string_view kName = "tiff:Orientation";
  std::string_view text(reinterpret_cast<const char*>(packet.data()), packet.size());
  for (size_t at = text.find(kName); at != std::string_view::npos; at = text.find(kName)) {
    text.remove_prefix(at + kName.size());
    for (const std::string_view opening : {"=\"", ">"}) {
      if (text.size() <= opening.size() || !text.starts_with(opening)) continue;
      const auto digit = static_cast<uint32_t>(text[opening.size()] - '0');
      if (digit <= 9) return Found{digit, packet.size() - text.size() + opening.size()};
    }
  }
  return {};
}

}  // namespace

uint32_t find_orientation(Bytes exif, Bytes xmp) {
  std::optional<Found> found = exif_orientation(exif);
  if (!found) found = xmp_orientation(xmp);
  return found && found->number >= 1 && found->number <= 8 ? found->number : 1;
}

void reset_orientation(std::span<uint8_t> exif, std::span<uint8_t> xmp) {
  if (const auto found = exif_orientation(exif)) exif[found->position] = 1;
  if (const auto found = xmp_orientation(xmp)) xmp[found->position] = '1';
}

}  // namespace jetpeg
