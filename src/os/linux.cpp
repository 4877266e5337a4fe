// The calls of this folder that POSIX has no form of, for Linux. macos.cpp has the same ones.
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <memory>

#include "os/machine.h"
#include "os/memory.h"
#include "os/process.h"

namespace jetpeg::os {

uint32_t usable_processors() {
  // The call fails if the mask has fewer bits than the kernel's limit on processors, 8192.
  std::array<cpu_set_t, 8> mask{};
  if (sched_getaffinity(0, sizeof mask, mask.data()) != 0) return 1;
  const auto allowed = static_cast<uint32_t>(CPU_COUNT_S(sizeof mask, mask.data()));
  return std::min(allowed, quota_processors("/").value_or(UINT32_MAX));
}

std::string processor_name() {
  std::ifstream lines("/proc/cpuinfo");
  for (std::string line; std::getline(lines, line);) {
    const size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "CPU";
}

void prefer_huge_pages(void* memory, size_t bytes) {
  constexpr size_t kHugePage = 2 << 20;
  if (std::align(kHugePage, kHugePage, memory, bytes) != nullptr)
    madvise(memory, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
}

std::string process_name() { return program_invocation_short_name; }

// glibc has gettid only from 2.30 on.
int32_t thread_id() { return static_cast<int32_t>(syscall(SYS_gettid)); }

std::thread start_named_thread(const char* name, std::function<void()> run) {
  std::thread thread(std::move(run));
  pthread_setname_np(thread.native_handle(), name);
  return thread;
}

const char* trusted_variable(const char* name) { return secure_getenv(name); }

uint64_t resident_bytes() {
  uint64_t all_pages = 0;
  uint64_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> all_pages >> resident_pages;
  return resident_pages * static_cast<uint64_t>(sysconf(_SC_PAGESIZE));
}

}  // namespace jetpeg::os
