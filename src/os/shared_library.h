#pragma once

#include <span>
#include <string>

namespace jetpeg::os {

inline constexpr const char* kCudaLibrary = "libcuda.so.1";
// PyTorch's wheels bring a copy of HIP whose name has no number.
inline constexpr const char* kHipLibraries[] = {"libamdhip64.so.7", "libamdhip64.so.6",
                                                "libamdhip64.so"};
inline constexpr const char* kRoctxLibraries[] = {"librocprofiler-sdk-roctx.so.1",
                                                  "librocprofiler-sdk-roctx.so.0"};
inline constexpr const char* kNvmlLibrary = "libnvidia-ml.so.1";
#ifdef __APPLE__
inline constexpr const char* kOpenclLibrary = "/System/Library/Frameworks/OpenCL.framework/OpenCL";
#else
inline constexpr const char* kOpenclLibrary = "libOpenCL.so.1";
#endif

// A library loaded at run time. It is never unloaded, since drivers keep threads running.
class SharedLibrary {
 public:
  explicit SharedLibrary(const char* name);
  // One of ROCm's, under any of its names. A copy that the process has loaded comes first, since
  // two would not know each other's memory. Then come the usual places, and ROCm's own folder.
  static SharedLibrary from_rocm(std::span<const char* const> names);
  // Whether the program, or a library that is linked or preloaded, has this symbol.
  static bool is_linked(const char* symbol);

  [[nodiscard]] const std::string& name() const { return name_; }
  // Why it could not be loaded, or empty.
  [[nodiscard]] const std::string& problem() const { return problem_; }
  // Null if the symbol or the whole library is missing.
  [[nodiscard]] void* find(const char* symbol) const;
  // The same, but as if linked: what the process has linked or preloaded comes first.
  [[nodiscard]] void* find_as_if_linked(const char* symbol) const;

 private:
  void* handle_;
  std::string problem_, name_;
};

}  // namespace jetpeg::os
