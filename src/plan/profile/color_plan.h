// Which profile a picture has, and the tables that take it to a request's.
#pragma once

#include <string>

#include "base/bounded_cache.h"
#include "format/parser.h"
#include "plan/profile/tables.h"

namespace jetpeg {

// Tables take from 2 to 50 ms to make, and most files share a few profiles.
class ProfileCache : public BoundedCache<std::string, ColorTables> {
 public:
  // As make_color_tables, with null for nothing.
  std::shared_ptr<const ColorTables> get(Bytes from, uint32_t channels, Bytes to);
};

struct SourceProfile {
  std::vector<uint8_t> bytes;  // empty for none
  bool is_broken = false;      // the file has pieces that do not fit together
};

// The request's `from_profile`, or the file's own, or the one that its EXIF data implies.
SourceProfile find_profile(const Parser& parser, const jetpeg_request& request);

// Each is null if it is not needed.
struct ColorPlan {
  std::shared_ptr<const ColorTables> from_cmyk;  // in place of the formula, before resizing
  std::shared_ptr<const ColorTables> from_rgb;   // after resizing
  uint32_t warnings = 0;
};

// For a request that has a `to_profile`. Throws for a warning if it is strict.
ColorPlan plan_profiles(const SourceProfile& source, uint32_t channels,
                        const jetpeg_request& request, ProfileCache& cache);

inline Bytes as_profile(jetpeg_bytes profile) { return as_bytes(profile, "a profile is null"); }

}  // namespace jetpeg
