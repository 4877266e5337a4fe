#include "cuda/stand_in/state.h"

#include <algorithm>
#include <utility>

namespace jetpeg::test::stand_in {

State state;
std::mutex mutex;
std::condition_variable_any held_work_released;

void State::complain(const std::string& text) {
  log.complaints.push_back((log.calls.empty() ? "" : log.calls.back() + ": ") + text);
}

void State::require(bool condition, const std::string& text) {
  if (condition) return;
  complain(text);
  throw Refusal{CUDA_ERROR_INVALID_VALUE};
}

void* State::create(Object object) {
  void* handle = to_handle<void*>(next_handle++);
  objects[handle] = std::move(object);
  return handle;
}

Object& State::find(const void* handle, const std::string& kind) {
  require(objects.contains(handle) && objects[handle].kind == kind, "not a live " + kind);
  Object& object = objects[handle];
  require(references[object.context] > 0, "a " + kind + " has outlived its context");
  return object;
}

Object& State::stream(CUstream handle, CUcontext current) {
  const bool is_per_thread = handle == CU_STREAM_PER_THREAD;
  if (handle != nullptr && handle != CU_STREAM_LEGACY && !is_per_thread) {
    return find(handle, "stream");
  }
  const std::thread::id owner = is_per_thread ? std::this_thread::get_id() : std::thread::id();
  return default_streams.try_emplace({current, owner}, Object{"stream", current}).first->second;
}

CUdeviceptr State::block_around(CUdeviceptr address) const {
  const auto next = blocks.upper_bound(address);
  if (next == blocks.begin()) return 0;
  const auto& [start, block] = *std::prev(next);
  return address - start < block.bytes ? start : 0;
}

size_t State::bytes_in_use(bool pinned) const {
  size_t sum = 0;
  for (const auto& [start, block] : blocks) sum += block.pinned.empty() != pinned ? block.bytes : 0;
  return sum;
}

void State::free_block(CUdeviceptr start, bool pinned) {
  require(blocks.contains(start) && blocks[start].pinned.empty() != pinned, "not an allocation");
  for (auto& [id, effects] : pending) {
    if (effects.block == start ||
        block_around(reinterpret_cast<uintptr_t>(effects.host)) == start) {
      complain("the memory is still in use by " + log.work[id].name);
      effects.host = nullptr;
    }
  }
  blocks.erase(start);
}

void State::check_for_races(const Work& work, const Pending& effects) {
  for (const auto& [id, other] : pending) {
    if (effects.block != 0 && other.block == effects.block && !work.after.contains(id)) {
      complain(work.name + " races with " + log.work[id].name);
    }
  }
}

Work State::enqueue(Work work, Pending effects, CUcontext current) {
  Object& queue = stream(work.stream, current);
  require(queue.context == current, "the stream is not of the current context");
  work.id = log.work.size();
  work.after = queue.work;
  check_for_races(work, effects);
  queue.work.insert(work.id);
  pending[work.id] = std::move(effects);
  return log.work.emplace_back(std::move(work));
}

bool State::is_held(const WorkSet& work) const {
  return std::ranges::any_of(pending, [&](const auto& entry) {
    return entry.second.is_held && work.contains(entry.first);
  });
}

void State::end(const WorkSet& work) {
  for (const size_t id : work) {
    const auto node = pending.extract(id);
    if (node.empty() || node.mapped().host == nullptr) continue;
    const Pending& copy = node.mapped();
    if (copy.uploaded.empty()) {
      std::fill_n(copy.host, log.work[id].bytes, 0);
    } else if (!std::equal(copy.uploaded.begin(), copy.uploaded.end(), copy.host)) {
      complain("an upload's source changed before the upload had ended");
    }
  }
}

void reset(const Machine& machine) {
  const std::scoped_lock lock(mutex);
  state = {};
  state.machine = machine;
}

Machine& machine() { return state.machine; }

Report report() {
  const std::scoped_lock lock(mutex);
  Report report = state.log;
  std::vector<std::string>& alive = report.alive;
  for (const auto& [handle, object] : state.objects) alive.push_back(object.kind);
  for (const auto& [start, block] : state.blocks) {
    if (block.context == nullptr) continue;
    alive.emplace_back(block.pinned.empty() ? "device memory" : "pinned memory");
  }
  for (const auto& [context, count] : state.references) alive.insert(alive.end(), count, "context");
  alive.insert(alive.end(), state.pushed_contexts, "pushed context");
  alive.insert(alive.end(), state.relaxed_threads, "relaxed capture mode");
  return report;
}

Work add_work(CUstream stream, bool is_held) {
  const std::scoped_lock lock(mutex);
  return state.enqueue({0, "caller", stream, 0, 0, {}}, {.is_held = is_held}, current_context());
}

void release_held_work() {
  const std::scoped_lock lock(mutex);
  for (auto& [id, effects] : state.pending) effects.is_held = false;
  held_work_released.notify_all();
}

void capture_graph(CUstream stream) {
  const std::scoped_lock lock(mutex);
  state.capturing = stream;
}

CUdeviceptr map_range(size_t bytes) {
  const std::scoped_lock lock(mutex);
  state.blocks[state.next_mapping] = {nullptr, bytes};
  return std::exchange(state.next_mapping, state.next_mapping + bytes);
}

void fail_after(size_t calls, CUresult result, bool lasts) {
  const std::scoped_lock lock(mutex);
  state.fault = {state.log.calls.size() + calls, result, lasts};
}

}  // namespace jetpeg::test::stand_in
