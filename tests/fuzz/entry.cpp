// libFuzzer's entry, for the target that JETPEG_FUZZ_TARGET names. An exception ends the run.
#include <cstdlib>

#include "fuzz/targets.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const char* const kName = std::getenv("JETPEG_FUZZ_TARGET");
  static const auto kRun = jetpeg::fuzz::find_target(kName != nullptr ? kName : "").run;
  kRun({data, size});
  return 0;
}
