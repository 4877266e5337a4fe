#include "stress/failing_allocator.h"

#include <atomic>
#include <cerrno>
#include <new>

namespace {

std::atomic<int64_t> successes_left = INT64_MAX;
std::atomic<bool> fails_for_good = false;

bool must_fail() {
  const int64_t left = successes_left--;
  return left == 0 || (left < 0 && fails_for_good);
}

}  // namespace

void jetpeg_test_fail_allocations(int64_t successes, bool stays_full) {
  fails_for_good = stays_full;
  successes_left = successes;
}

bool jetpeg_test_stop_failing() { return successes_left.exchange(INT64_MAX) < 0; }

// The linker sends the library's calls of `symbol` to the wrapper.
#define WRAP_NEW(symbol, name, parameters, arguments)    \
  void* real_##name parameters asm("__real_" symbol);    \
  void* failing_##name parameters asm("__wrap_" symbol); \
  void* failing_##name parameters {                      \
    if (must_fail()) throw std::bad_alloc();             \
    return real_##name arguments;                        \
  }
WRAP_NEW("_Znwm", new, (size_t size), (size))
WRAP_NEW("_Znam", new_array, (size_t size), (size))
WRAP_NEW("_ZnwmSt11align_val_t", aligned_new, (size_t size, std::align_val_t to), (size, to))
WRAP_NEW("_ZnamSt11align_val_t", aligned_array, (size_t size, std::align_val_t to), (size, to))

int real_memalign(void** memory, size_t to, size_t size) asm("__real_posix_memalign");
int failing_memalign(void** memory, size_t to, size_t size) asm("__wrap_posix_memalign");
int failing_memalign(void** memory, size_t to, size_t size) {
  return must_fail() ? ENOMEM : real_memalign(memory, to, size);
}
