// What libjpeg-turbo makes of a file.
#pragma once

#include <jetpeg/jetpeg.h>

#include <cstdint>
#include <string>

#include "support/files.h"
#include "support/plane.h"

namespace jetpeg::test {

enum class OracleOutput : uint8_t {
  kHeader,      // no planes
  kRgb,         // one plane, R G B
  kGray,        // one plane
  kComponents,  // a plane per component, upsampled but not converted
  kRaw,         // a plane per component, at its own size
};

struct OracleResult {
  jetpeg_info info{};  // without `subsampling`; all zero if the header was refused
  // Empty unless every row came out. An error can still follow that, after the only scan.
  Planes planes;
  uint32_t warnings = 0;  // its warnings, as JETPEG_WARNING_* bits
  std::string error;
};

OracleResult oracle_decode(FileView file, OracleOutput output = OracleOutput::kRgb,
                           uint32_t reduce = 1);

// Whether some block's IDCT leaves -512..511, where libjpeg-turbo's C and SIMD code disagree. The
// answer errs towards true at the very edge. Block smoothing is not taken into account.
bool idct_overflows(FileView file);

// Releases before 3 differ on cut-off progressive files, and refuse lossless and 12-bit ones.
bool oracle_is_current();
inline constexpr const char* kWhyOracleIsOld = "needs libjpeg-turbo 3 or later as the oracle";

}  // namespace jetpeg::test
