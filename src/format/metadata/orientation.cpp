#include "format/metadata/orientation.h"

#include "format/metadata/exif.h"
#include "format/metadata/metadata.h"

namespace jetpeg {
namespace {

// The first digit that follows the property's name and one of `openings`.
std::optional<TaggedNumber> xmp_orientation(Bytes packet,
                                            std::initializer_list<std::string_view> openings) {
  constexpr std::string_view kName = "tiff:Orientation";
  std::string_view text = as_text(packet);
  for (size_t at = text.find(kName); at != std::string_view::npos; at = text.find(kName)) {
    text.remove_prefix(at + kName.size());
    for (const std::string_view opening : openings) {
      if (text.size() <= opening.size() || !text.starts_with(opening)) continue;
      const auto digit = static_cast<uint32_t>(text[opening.size()] - '0');
      if (digit <= 9) return TaggedNumber{digit, packet.size() - text.size() + opening.size()};
    }
  }
  return {};
}

}  // namespace

uint32_t find_orientation(Bytes exif, Bytes xmp) {
  std::optional<TaggedNumber> found = ExifDirectory(exif).orientation();
  if (!found) found = xmp_orientation(xmp, {"=\"", ">"});
  return found && found->number >= 1 && found->number <= 8 ? found->number : 1;
}

void reset_orientation(std::span<uint8_t> exif, std::span<uint8_t> xmp) {
  const std::optional<TaggedNumber> in_exif = ExifDirectory(exif).orientation();
  if (in_exif) exif[in_exif->position] = 1;
  // Other programs may read a later one than find_orientation does, or one in single quotes.
  while (const std::optional<TaggedNumber> in_xmp = xmp_orientation(xmp, {"=\"", "='", ">"})) {
    xmp[in_xmp->position] = '1';
    xmp = xmp.subspan(in_xmp->position);
  }
}

}  // namespace jetpeg
