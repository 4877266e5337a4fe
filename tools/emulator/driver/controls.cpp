// What tests use to set the emulator up and to question it.
#include "driver/streams.h"

namespace jetpeg::emulator {

void reset(const Machine& machine, const Options& options) {
  const std::scoped_lock lock(mutex);
  state.scheduler.abandon();
  state = {machine, options, Audit()};
}

Machine& machine() { return state.machine; }

Report report() {
  const std::scoped_lock lock(mutex);
  Report report = state.audit.value().report;
  const auto add = [&](size_t count, const char* kind) {
    report.alive.insert(report.alive.end(), count, kind);
  };
  add(state.streams.size(), Stream::kKind);
  add(state.events.size(), Event::kKind);
  add(state.modules.size(), Module::kKind);
  for (const auto& [start, region] : state.memory.regions()) {
    if (region.context != nullptr) add(1, region.is_on_host() ? "pinned memory" : "device memory");
  }
  for (const auto& [context, count] : state.references) add(count, "context");
  add(state.pushed_contexts, "pushed context");
  add(state.relaxed_threads, "relaxed capture mode");
  return report;
}

Work add_work(CUstream stream, bool is_held) {
  const std::scoped_lock lock(mutex);
  return enqueue({0, "caller", stream}, {}, {}, is_held);
}

void release_held_work() {
  const std::scoped_lock lock(mutex);
  state.scheduler.release_held();
  run_unless_deferred();
  tasks_released.notify_all();
}

void capture_graph(CUstream stream) {
  const std::scoped_lock lock(mutex);
  state.capturing = stream;
}

CUdeviceptr map_range(size_t bytes, size_t unmapped_bytes) {
  const std::scoped_lock lock(mutex);
  const CUdeviceptr start = state.memory.add(state.next_reservation, bytes).address;
  state.next_reservation += state.reservations[start] = bytes + unmapped_bytes;
  return start;
}

void fail_after(size_t calls, CUresult result, bool lasts) {
  const std::scoped_lock lock(mutex);
  state.injected_fault = {state.audit.value().report.calls.size() + calls, result, lasts};
}

}  // namespace jetpeg::emulator
