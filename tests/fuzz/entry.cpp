// libFuzzer's entry, for the target that JETPEG_FUZZ_TARGET names. An exception ends the run.
#include <cstdio>
#include <cstdlib>

#include "fuzz/targets.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const char* const kName = std::getenv("JETPEG_FUZZ_TARGET");
  static const auto kRun = jetpeg::fuzz::find_target(kName != nullptr ? kName : "").run;
  try {
    kRun({data, size});
  } catch (const std::exception& error) {
    // libFuzzer saves the input at an exit. An abort may go to the OpenCL driver's handler instead.
    std::fprintf(stderr, "%s\n", error.what());
    std::exit(1);
  }
  return 0;
}
