#include "os/process.h"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <ctime>

namespace jetpeg::os {
namespace {

// Faults and the profiler's timer concern the thread that they hit, so they stay unblocked.
class BlockedSignals {
 public:
  BlockedSignals() {
    sigset_t blocked;
    sigfillset(&blocked);
    for (const int own : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGPROF}) sigdelset(&blocked, own);
    pthread_sigmask(SIG_BLOCK, &blocked, &previous_);
  }
  ~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

 private:
  sigset_t previous_{};
};

}  // namespace

// Every batch asks several times, and a system call would cost an icon a twentieth of its time.
// During a fork the copy is not trusted, since other handlers may run before the child's.
// _Fork runs no handlers, but its child may make only calls that are safe in a signal handler.
int32_t process_id() {
  static std::atomic<int32_t> known = 0;
  static std::atomic<uint32_t> forks = 0;
  static std::atomic<bool> is_claimed = false;
  if (const int32_t id = known; id != 0 && forks == 0) return id;
  const auto before = [] { ++forks; };
  const auto in_parent = [] { --forks; };
  const auto in_child = [] {
    known = getpid();
    forks = 0;
  };
  if (!is_claimed.exchange(true) && pthread_atfork(before, in_parent, in_child) == 0)
    known = getpid();
  return getpid();
}

void at_fork(void (*before)(), void (*in_parent)(), void (*in_child)()) {
  process_id();  // its first call registers handlers, which a handler must not do
  pthread_atfork(before, in_parent, in_child);
}

std::string thread_name() {
  char name[64] = "";  // macOS's limit, and more than Linux's
  pthread_getname_np(pthread_self(), name, sizeof name);
  return name;
}

uint64_t thread_cpu_nanoseconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<uint64_t>(time.tv_sec * 1'000'000'000 + time.tv_nsec);
}

std::thread start_thread(const char* name, std::function<void()> run) {
  const BlockedSignals blocked;  // a new thread inherits this mask
  return start_named_thread(name, std::move(run));
}

}  // namespace jetpeg::os
