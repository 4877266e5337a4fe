// What libjpeg-turbo makes of a file.
#pragma once

#include <jetpeg/jetpeg.h>

#include <cstdint>
#include <string>

#include "support/files.h"
#include "support/plane.h"

namespace jetpeg::test {

enum class OracleOutput : uint8_t {
  kHeader,          // no planes
  kRgb,             // one plane, R G B
  kGray,            // one plane
  kComponents,      // a plane per component, upsampled but not converted
  kRaw,             // a plane per component, at its own size
  kDeepComponents,  // as kComponents, at any depth, in `samples`
  kDeepColors,      // the same with YCbCr as RGB and YCCK as CMYK; not of a lossless file
};

struct OracleResult {
  jetpeg_info info{};  // without `subsampling`; all zero if the header was refused
  // Empty unless every row came out. An error can still follow that, after the only scan.
  Planes planes;
  WidePlanes samples;
  uint32_t warnings = 0;  // its warnings, as JETPEG_WARNING_* bits
  std::string error;
  bool has_several_scans = false;

  [[nodiscard]] bool has_picture() const { return !planes.empty() || !samples.empty(); }
};

// libjpeg-turbo refuses a height in a DNL marker, so it gets a copy with that in the frame header.
OracleResult oracle_decode(FileView file, OracleOutput output = OracleOutput::kRgb,
                           uint32_t reduce = 1);

// Whether some block's IDCT leaves -512..511 (16 times that at 12 bits), where libjpeg-turbo wraps.
// The answer errs towards true at the very edge. Block smoothing is not taken into account.
bool idct_overflows(FileView file);

// Older releases differ on cut-off progressive files, or refuse lossless and deep ones.
bool oracle_is_current();
inline constexpr const char* kWhyOracleIsOld = "needs libjpeg-turbo 3.1 or later as the oracle";

}  // namespace jetpeg::test
