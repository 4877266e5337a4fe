// What the driver knows. All of it is used under `mutex`, so one call or kernel runs at a time.
#pragma once

#include <condition_variable>
#include <mutex>
#include <random>
#include <thread>

#include "driver/audit.h"
#include "driver/scheduler.h"
#include "driver/tally.h"
#include "machine/memory.h"

namespace jetpeg::emulator {

// Ends a call with an error.
struct Refusal {
  CUresult result;
};

// Complains to the audit, or else on standard error, and throws a Refusal.
[[noreturn]] void refuse_call(std::string_view text, CUresult result);

inline void require(bool condition, std::string_view text,
                    CUresult result = CUDA_ERROR_INVALID_VALUE) {
  if (!condition) refuse_call(text, result);
}

// Only complains, and only to a test: a real driver allows it.
void expect(bool condition, std::string_view text);

CUcontext current_context();

// The end of some work: of a stream's so far, or of what an event has recorded.
struct Mark {
  std::shared_ptr<Task> task;  // null for none
  WorkSet work;                // only for the audit
};

struct Stream {
  static constexpr char kKind[] = "stream";
  CUcontext context;
  bool is_blocking;  // it and the legacy stream wait for each other
  std::mt19937 random;
  Mark end{};
};

struct Event {
  static constexpr char kKind[] = "event";
  CUcontext context;
  unsigned flags;
  Mark recorded{};
};

struct Module {
  static constexpr char kKind[] = "module";
  CUcontext context;
  const Program* program;
  std::shared_ptr<Memory> variables;
};

struct Function {
  static constexpr char kKind[] = "function";
  CUcontext context;
  CUmodule module;
  const Kernel* kernel;
};

struct InjectedFault {
  size_t call;
  CUresult result;
  bool lasts;
};

template <class Handle>
Handle to_handle(uintptr_t number) {
  return reinterpret_cast<Handle>(number);  // NOLINT(performance-no-int-to-ptr)
}

struct State {
  Machine machine;
  Options options;
  std::optional<Audit> audit{};
  Tally tally{};
  Scheduler scheduler{};
  CUresult card_fault = CUDA_SUCCESS;  // a kernel's, which all later work returns, as on a GPU
  std::optional<InjectedFault> injected_fault{};

  std::map<CUcontext, int> references{};
  int pushed_contexts = 0, relaxed_threads = 0;
  CUstream capturing = nullptr;

  // Handles and addresses are never used twice, so a stale one is always noticed.
  uintptr_t next_handle = 0x1000;
  CUdeviceptr next_address = kFirstGlobal + (uint64_t{1} << 40);
  CUdeviceptr next_reservation = kFirstGlobal + (uint64_t{10} << 40);
  uint32_t streams_made = 0;

  std::map<CUstream, Stream> streams{};
  std::map<std::pair<CUcontext, std::thread::id>, Stream> default_streams{};
  std::map<CUevent, Event> events{};
  std::map<CUmodule, Module> modules{};
  std::map<CUfunction, Function> functions{};
  Memory memory{};
  std::map<CUdeviceptr, size_t> reservations{};

  template <class Handle, class Object>
  Handle add(std::map<Handle, Object>& objects, Object object) {
    return objects.emplace(to_handle<Handle>(next_handle++), std::move(object)).first->first;
  }

  template <class Handle, class Object>
  Object& find(std::map<Handle, Object>& objects, Handle handle) {
    const auto found = objects.find(handle);
    require(found != objects.end(), std::string("not a live ") + Object::kKind,
            CUDA_ERROR_INVALID_HANDLE);
    require(references[found->second.context] > 0,
            std::string("a ") + Object::kKind + " has outlived its context");
    return found->second;
  }

  template <class Handle, class Object>
  void destroy(std::map<Handle, Object>& objects, Handle handle) {
    find(objects, handle);
    objects.erase(handle);
  }
};

// Never destroyed, since the program's own destructors may still call the driver.
extern State& state;
extern std::mutex& mutex;
extern std::condition_variable_any& tasks_released;

}  // namespace jetpeg::emulator
