#include "trace/nvtx.h"

#include <cstdlib>

#ifdef JETPEG_HAS_NVTX
#include <nvtx3/nvToolsExt.h>
#endif

namespace jetpeg::trace {

#ifdef JETPEG_HAS_NVTX
bool has_nvtx_tool() {
  static const bool kHasTool = std::getenv("NVTX_INJECTION64_PATH") != nullptr;
  return kHasTool;
}
uint64_t start_nvtx_range(const char* name) { return nvtxRangeStartA(name); }
void end_nvtx_range(uint64_t range) { nvtxRangeEnd(range); }
#else
bool has_nvtx_tool() { return false; }
uint64_t start_nvtx_range(const char* /*name*/) { return 0; }
void end_nvtx_range(uint64_t /*range*/) {}
#endif

}  // namespace jetpeg::trace
