#include "base/failure.h"

#include <exception>
#include <new>

namespace jetpeg {

FailureView current_failure() noexcept {
  try {
    throw;
  } catch (const Failure& failure) {
    return {failure.status, failure.message};
  } catch (const std::bad_alloc&) {
    return {JETPEG_ERROR_OUT_OF_MEMORY, "out of memory"};
  } catch (const std::exception& error) {
    return {JETPEG_ERROR_INTERNAL, error.what()};
  } catch (...) {
    return {JETPEG_ERROR_INTERNAL, "unknown error"};
  }
}

}  // namespace jetpeg
