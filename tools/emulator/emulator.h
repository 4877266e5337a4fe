// What the emulator's libcuda.so.1 offers beyond the driver's calls: to ptx-run, and to tests that
// link it. See docs/emulator.md.
#pragma once

#include <cuda.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace jetpeg::emulator {

// ---- For ptx-run

struct Options {
  bool prints_counts = false, prints_launches = false;
  bool is_reversed = false;
  std::optional<uint32_t> defer_seed{};  // with one, no work runs until the host waits
  std::string ptx_digest{};              // of the only PTX that may be loaded; empty for any
};

// The environment variables from which the library takes these options.
std::map<std::string, std::string> to_environment(const Options& options);

// The digest of a binary's PTX. Throws std::runtime_error unless all of it can be run.
std::string check_ptx(std::string_view binary);

// ---- For tests

struct Card {
  std::string name = "NVIDIA H100 (ptx-run, on the CPU)";
  int capability = 90;  // 10 * major + minor
  int multiprocessors = 132;
};

struct Machine {
  int version = CUDA_VERSION;
  CUresult init_result = CUDA_SUCCESS;
  std::vector<Card> cards = std::vector<Card>(1);
  size_t memory_bytes = size_t{80} << 30;
  size_t free_bytes = memory_bytes;
  size_t pinnable_bytes = SIZE_MAX;
  bool reaches_pageable_memory = false;
  // For which streams cuStreamWaitEvent does nothing, as if the program had left it out.
  std::function<bool(CUstream)> ignores_waits_of{};
};

// A copy or a kernel.
struct Work {
  size_t id = 0;
  std::string name;  // of the kernel, or "upload", "download" or "caller"
  CUstream stream = nullptr;
  CUdeviceptr address = 0;  // that a copy touches
  size_t bytes = 0;
  uint32_t blocks = 0;
  std::vector<std::vector<uint8_t>> arguments{};
  std::set<size_t> after{};

  // Whether streams and events promise it, whatever the order in which the two have run.
  [[nodiscard]] bool follows(const Work& earlier) const { return after.contains(earlier.id); }
};

struct Report {
  std::vector<std::string> calls;
  // Of calls that were refused, and of what a driver allows but jetpeg must not do, such as to use
  // an allocation on two streams at once, or to wait by spinning.
  std::vector<std::string> complaints;
  std::vector<std::string> alive;  // objects, references and thread settings not yet given back
  std::vector<Work> work;
  std::string failed_call;
};

// Forgets everything, and from then on keeps a report.
void reset(const Machine& machine = {}, const Options& options = {});
// May be changed while no call is running.
Machine& machine();
Report report();

// Work of the caller's that does nothing. If held, it lasts until release_held_work.
Work add_work(CUstream stream, bool is_held = false);
void release_held_work();

// Null ends the capture.
void capture_graph(CUstream stream);

// Memory of no context, as from cuMemAddressReserve and cuMemMap. Its reservation starts where the
// previous one ended, and goes on for `unmapped_bytes` after the mapping.
CUdeviceptr map_range(size_t bytes, size_t unmapped_bytes = 0);

// Fails the call that comes after `calls` more and, if the fault lasts, all later ones. A call that
// gives something back does so even when it fails.
void fail_after(size_t calls, CUresult result, bool lasts = false);

}  // namespace jetpeg::emulator
