#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

#include "jetpeg/jetpeg.h"

namespace jetpeg {

// Thrown inside the library, and turned into a status where an image or a call ends.
struct Failure {
  jetpeg_status status;
  std::string message;
};

template <class... Parts>
std::string concat(const Parts&... parts) {
  std::string text;
  const auto append = [&text]<class Part>(const Part& part) {
    if constexpr (std::is_arithmetic_v<Part>) {
      text += std::to_string(part);
    } else {
      text += part;
    }
  };
  (append(parts), ...);
  return text;
}

template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(jetpeg_status status, const Parts&... parts) {
  throw Failure{status, concat(parts...)};
}

template <class... Parts>
void refuse_if(bool is_wrong, const Parts&... parts) {
  if (is_wrong) fail(JETPEG_ERROR_INVALID_ARGUMENT, parts...);
}

// The exception being handled as a status and a message, which lives as long as the handler.
struct FailureView {
  jetpeg_status status;
  std::string_view message;
};
FailureView current_failure() noexcept;

// Fills a fixed field of the C API, cutting what does not fit.
template <size_t kSize>
void copy_text(char (&field)[kSize], std::string_view text) noexcept {
  field[text.copy(field, kSize - 1)] = '\0';
}

}  // namespace jetpeg
