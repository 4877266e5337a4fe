// The calls of this folder that POSIX has no form of, for macOS. linux.cpp has the same ones.
#include <mach/mach.h>
#include <pthread.h>
#include <sys/sysctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "os/machine.h"
#include "os/memory.h"
#include "os/process.h"

namespace jetpeg::os {

// A process has neither an affinity nor a quota here.
uint32_t usable_processors() {
  return static_cast<uint32_t>(std::max(sysconf(_SC_NPROCESSORS_ONLN), 1L));
}

std::string processor_name() {
  char name[128] = "";
  size_t bytes = sizeof name - 1;
  return sysctlbyname("machdep.cpu.brand_string", name, &bytes, nullptr, 0) == 0 ? name : "CPU";
}

// madvise has no such advice here.
void prefer_huge_pages(void* /*memory*/, size_t /*bytes*/) {}

std::string process_name() { return getprogname(); }

// The system counts all threads since it started in 64 bits, and a trace has room for 31.
int32_t thread_id() {
  uint64_t id = 0;
  pthread_threadid_np(nullptr, &id);
  return static_cast<int32_t>(id & INT32_MAX);
}

// A thread can name only itself.
std::thread start_named_thread(const char* name, std::function<void()> run) {
  return std::thread([own = std::string(name), work = std::move(run)] {
    pthread_setname_np(own.c_str());
    work();
  });
}

const char* trusted_variable(const char* name) {
  return issetugid() != 0 ? nullptr : std::getenv(name);
}

uint64_t resident_bytes() {
  mach_task_basic_info info{};
  mach_msg_type_number_t words = MACH_TASK_BASIC_INFO_COUNT;
  const kern_return_t result = task_info(mach_task_self(), MACH_TASK_BASIC_INFO,
                                         reinterpret_cast<task_info_t>(&info), &words);
  return result == KERN_SUCCESS ? info.resident_size : 0;
}

}  // namespace jetpeg::os
