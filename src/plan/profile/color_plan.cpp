#include "plan/profile/color_plan.h"

#include "format/metadata/exif.h"
#include "plan/request.h"

namespace jetpeg {

std::shared_ptr<const ColorTables> ProfileCache::get(Bytes from, uint32_t channels, Bytes to) {
  const std::string key = concat(channels, " ", from.size(), " ", as_text(from), as_text(to));
  return find_or_make(key, [&] {
    std::optional<ColorTables> made = make_color_tables(from, channels, to);
    if (!made) return Made{nullptr, key.size()};
    const size_t size = key.size() + made->bytes().size();
    return Made{std::make_shared<const ColorTables>(std::move(*made)), size};
  });
}

SourceProfile find_profile(const Parser& parser, const jetpeg_request& request) {
  Bytes given = as_profile(request.from_profile);
  if (given.empty()) {
    std::vector<Bytes> chunks;
    const Parser again(parser.file(), {.tables = parser.options().tables, .icc_chunks = &chunks});
    if (!chunks.empty()) {
      std::vector<uint8_t> joined = join_icc_chunks(std::move(chunks));
      const bool is_broken = joined.empty();
      return {std::move(joined), is_broken};
    }
    if (parser.frame().component_count == 3 && marks_adobe_rgb(parser.metadata().exif))
      given = built_in_profile("adobe-rgb");
  }
  return {{given.begin(), given.end()}};
}

ColorPlan plan_profiles(const SourceProfile& source, uint32_t channels,
                        const jetpeg_request& request, ProfileCache& cache) {
  const Bytes target = as_profile(request.to_profile);
  const auto own = source.bytes.empty() ? nullptr : cache.get(source.bytes, channels, target);
  ColorPlan plan;
  if (!own && (source.is_broken || !source.bytes.empty()))
    plan.warnings = warn_or_fail(JETPEG_WARNING_BAD_PROFILE, request);
  const auto tables = own ? own : cache.get(built_in_profile("srgb"), 3, target);
  if (tables && !tables->bytes().empty())
    (own && channels == 4 ? plan.from_cmyk : plan.from_rgb) = tables;
  return plan;
}

}  // namespace jetpeg
