// A libcuda.so.1 for tests. It runs no kernel and its device memory reads as zeros, so it says
// nothing about pixels or a real GPU. It keeps the order that streams and events promise, and
// complains of calls that break the driver's rules or rely on more order than that.
#pragma once

#include <cuda.h>

#include <cstddef>
#include <set>
#include <string>
#include <vector>

namespace jetpeg::test::stand_in {

struct Machine {
  int version = CUDA_VERSION;
  CUresult init_result = CUDA_SUCCESS;
  std::vector<int> cards = {900, 903};  // 10 * major + minor; these are newer than any build
  size_t memory_bytes = size_t{8} << 30;
  size_t free_bytes = memory_bytes;
  size_t pinnable_bytes = size_t{1} << 30;
  bool reaches_pageable_memory = false;
};

// A copy or a kernel. It ends only when the host waits for it.
struct Work {
  size_t id;
  std::string name;  // of the kernel, or "upload", "download" or "caller"
  CUstream stream;
  CUdeviceptr address;  // what a copy touches, or a kernel's arena
  size_t bytes;
  std::set<size_t> after;

  [[nodiscard]] bool follows(const Work& earlier) const { return after.contains(earlier.id); }
};

struct Report {
  std::vector<std::string> calls, complaints;
  std::vector<std::string> alive;  // objects, references and thread settings not yet given back
  std::vector<Work> work;
  std::string failed_call;
};

// Forgets everything.
void reset(const Machine& machine = {});
// May be changed while no call is running.
Machine& machine();
Report report();

// Work of the caller's. A wait that depends on held work lasts until release_held_work.
Work add_work(CUstream stream, bool is_held = false);
void release_held_work();

// Null ends the capture.
void capture_graph(CUstream stream);

// A range of no context, as cuMemMap gives. It starts where the previous one ended.
CUdeviceptr map_range(size_t bytes);

// Fails the call that comes after `calls` more and, if the fault lasts, all later ones. A call that
// gives something back does so even when it fails.
void fail_after(size_t calls, CUresult result, bool lasts = false);

}  // namespace jetpeg::test::stand_in
