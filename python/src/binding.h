// A thin layer over the C API. The package in python/jetpeg checks arguments and owns all memory.
#pragma once

#include <nanobind/nanobind.h>
#include <pthread.h>
#include <unistd.h>
#ifndef __APPLE__
#include <sys/syscall.h>
#endif

#include <array>
#include <jetpeg/jetpeg.hpp>
#include <memory>
#include <string>
#include <vector>

#include "gil.h"

namespace jetpeg::python {

namespace nb = nanobind;

// The bytes of any contiguous buffer, which cannot be resized or freed while this lives.
class Buffer {
 public:
  explicit Buffer(nb::handle object) {
    if (PyObject_GetBuffer(object.ptr(), &view_, PyBUF_SIMPLE) != 0) throw nb::python_error();
  }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { PyBuffer_Release(&view_); }

  [[nodiscard]] std::span<const uint8_t> bytes() const {
    return {static_cast<const uint8_t*>(view_.buf), static_cast<size_t>(view_.len)};
  }

 private:
  Py_buffer view_{};
};

struct Encoding : jetpeg_encoding {
  Encoding() : jetpeg_encoding(make<jetpeg_encoding>()) {}
  Encoding(const Encoding&) = delete;
  Encoding& operator=(const Encoding&) = delete;
  ~Encoding() = default;

  std::array<nb::bytes, 4> kept;  // what its jetpeg_bytes point into
};

// The names of one call's items in a trace, and the call's statistics.
struct Observed {
  std::vector<nb::bytes> names;
  jetpeg_stats stats = make<jetpeg_stats>();
};

// A context, and the Python functions that give it scratch memory.
class OwnedContext {
 public:
  OwnedContext(const std::string& device, uint32_t threads, const std::string& simd,
               size_t max_scratch_bytes, nb::object allocate, nb::object release);
  OwnedContext(const OwnedContext&) = delete;
  OwnedContext& operator=(const OwnedContext&) = delete;
  ~OwnedContext();

  [[nodiscard]] const Context& get() const { return *context_; }

  // Whether the caller is a signal handler that has interrupted a call of this GPU context. The
  // library allows only a CPU context to be used from there.
  [[nodiscard]] bool is_interrupted() const;
  // As `get`, but throws if `is_interrupted`.
  [[nodiscard]] const Context& for_work() const;

 private:
  friend class Interruption;
  mutable int running_handlers_ = 0;  // only the main thread uses it
  nb::object allocate_, release_;
  std::unique_ptr<Context> context_;
};

// Python runs signal handlers only on the main thread.
inline bool is_main_thread() {
#ifdef __APPLE__
  return pthread_main_np() != 0;
#else
  return syscall(SYS_gettid) == getpid();
#endif
}

inline void* as_pointer(uintptr_t address) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): Python has no pointers
  return reinterpret_cast<void*>(address);
}

inline nb::bytes as_bytes(jetpeg_bytes bytes) { return nb::bytes(bytes.data, bytes.size); }

// A driver's names, and a message that was cut short, need not be UTF-8.
inline nb::str as_str(std::string_view text) {
  return nb::steal<nb::str>(
      PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace"));
}

void bind_constants(nb::module_& module);
void bind_headers(nb::module_& module);
void bind_settings(nb::module_& module);
void bind_devices(nb::module_& module);
void bind_batches(nb::module_& module);
void bind_coefficients(nb::module_& module);
void bind_observing(nb::module_& module);

}  // namespace jetpeg::python
