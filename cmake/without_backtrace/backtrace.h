// What cli/profiler.cpp sees in a build without libbacktrace: a profile cannot be started.
#pragma once

#include <stdexcept>

struct backtrace_state;

template <class... Arguments>
[[noreturn]] backtrace_state* backtrace_create_state(Arguments... /*arguments*/) {
  throw std::runtime_error(
      "this build of jetpeg has no --profile: libbacktrace was not found. Install it and build "
      "again");
}

// Never reached, since they need a state.
template <class... Arguments>
void backtrace_simple(Arguments... /*arguments*/) {}
template <class... Arguments>
void backtrace_syminfo(Arguments... /*arguments*/) {}
