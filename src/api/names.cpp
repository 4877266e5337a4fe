// Versions, names and error texts.
#include <algorithm>

#include "api/entry.h"
#include "base/stage_clock.h"
#include "batch/results.h"

#define JETPEG_TEXT(number) #number
#define JETPEG_DOTTED(major, minor, patch) \
  JETPEG_TEXT(major) "." JETPEG_TEXT(minor) "." JETPEG_TEXT(patch)

namespace {

thread_local char last_error[1024];

}  // namespace

jetpeg_status jetpeg::report_current_failure() noexcept {
  const FailureView failure = current_failure();
  copy_text(last_error, failure.message);
  return failure.status;
}

const char* jetpeg_last_error() { return last_error; }

const char* jetpeg_version() {
  return JETPEG_DOTTED(JETPEG_VERSION_MAJOR, JETPEG_VERSION_MINOR, JETPEG_VERSION_PATCH);
}

const char* jetpeg_status_name(jetpeg_status status) {
  switch (status) {
    case JETPEG_OK:
      return "ok";
    case JETPEG_PENDING:
      return "pending";
    case JETPEG_SOME_FAILED:
      return "some_failed";
    case JETPEG_ERROR_INVALID_ARGUMENT:
      return "invalid_argument";
    case JETPEG_ERROR_OUT_OF_MEMORY:
      return "out_of_memory";
    case JETPEG_ERROR_CANCELLED:
      return "cancelled";
    case JETPEG_ERROR_INTERNAL:
      return "internal";
    case JETPEG_ERROR_CANNOT_WRITE:
      return "cannot_write";
    case JETPEG_ERROR_NOT_JPEG:
      return "not_jpeg";
    case JETPEG_ERROR_BAD_HEADER:
      return "bad_header";
    case JETPEG_ERROR_UNSUPPORTED:
      return "unsupported";
    case JETPEG_ERROR_DAMAGED:
      return "damaged";
    case JETPEG_ERROR_BAD_REGION:
      return "bad_region";
    case JETPEG_ERROR_BUFFER_TOO_SMALL:
      return "buffer_too_small";
    case JETPEG_ERROR_BAD_SIZE:
      return "bad_size";
    case JETPEG_ERROR_TOO_MANY_PIXELS:
      return "too_many_pixels";
    case JETPEG_ERROR_TOO_MANY_SCANS:
      return "too_many_scans";
    case JETPEG_ERROR_TOO_MUCH_MEMORY:
      return "too_much_memory";
    case JETPEG_ERROR_TOO_MUCH_WORK:
      return "too_much_work";
    case JETPEG_ERROR_NOT_ACCEPTED:
      return "not_accepted";
    case JETPEG_ERROR_DEVICE_UNAVAILABLE:
      return "device_unavailable";
    case JETPEG_ERROR_DEVICE_FAILED:
      return "device_failed";
    default:
      return "unknown";
  }
}

const char* jetpeg_warning_name(uint32_t warning_bit) {
  const auto* found =
      std::ranges::find(jetpeg::kWarningTexts, warning_bit, &jetpeg::WarningText::bit);
  return found != std::end(jetpeg::kWarningTexts) ? found->name : "unknown";
}

const char* jetpeg_stage_name(uint32_t stage) { return jetpeg::stage_name(stage); }

const char* jetpeg_path_name(uint32_t path) {
  switch (path) {
    case JETPEG_PATH_NONE:
      return "none";
    case JETPEG_PATH_CPU_FAST:
      return "cpu_fast";
    case JETPEG_PATH_CPU_CAREFUL:
      return "cpu_careful";
    case JETPEG_PATH_CPU_PROGRESSIVE:
      return "cpu_progressive";
    case JETPEG_PATH_DEVICE_PARALLEL:
      return "device_parallel";
    case JETPEG_PATH_DEVICE_REPAIR:
      return "device_repair";
    case JETPEG_PATH_CPU_ARITHMETIC:
      return "cpu_arithmetic";
    case JETPEG_PATH_CPU_LOSSLESS:
      return "cpu_lossless";
    default:
      return "unknown";
  }
}
