// What the stand-in knows. All of it is used under `mutex`.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <thread>

#include "cuda/stand_in/stand_in.h"

namespace jetpeg::test::stand_in {

// Ends a call with an error.
struct Refusal {
  CUresult result;
};

// Handles are numbers that are never used twice, so a stale one is always noticed.
template <class Handle>
Handle to_handle(uintptr_t number) {
  return reinterpret_cast<Handle>(number);  // NOLINT(performance-no-int-to-ptr)
}

using WorkSet = std::set<size_t>;

struct Object {
  std::string kind;
  CUcontext context = nullptr;
  WorkSet work{};      // of a stream or an event
  std::string text{};  // a module's declarations, or a function's name
  CUmodule module = nullptr;
  bool sleeps = false;  // an event's waiter
  bool is_timed = false;
};

struct Block {
  CUcontext context;
  size_t bytes;
  std::vector<uint8_t> pinned{};  // empty for device memory, whose addresses lead nowhere
};

// Work that the host has not waited for.
struct Pending {
  bool is_held = false;
  CUdeviceptr block = 0;
  uint8_t* host = nullptr;
  std::vector<uint8_t> uploaded{};
};

struct Fault {
  size_t call;
  CUresult result;
  bool lasts;
};

struct State {
  Machine machine;
  Report log;
  std::optional<Fault> fault;
  std::map<CUcontext, int> references;
  int pushed_contexts = 0, relaxed_threads = 0;
  CUstream capturing = nullptr;

  uintptr_t next_handle = 0x1000;
  CUdeviceptr next_address = CUdeviceptr{1} << 52, next_mapping = CUdeviceptr{1} << 53;
  std::map<const void*, Object> objects;
  std::map<std::pair<CUcontext, std::thread::id>, Object> default_streams;
  std::map<CUdeviceptr, Block> blocks;
  std::map<size_t, Pending> pending;

  void complain(const std::string& text);
  // Complains and refuses the call unless the condition holds.
  void require(bool condition, const std::string& text);

  void* create(Object object);
  Object& find(const void* handle, const std::string& kind);
  Object& stream(CUstream handle, CUcontext current);
  // The start of the block that holds an address, or 0.
  [[nodiscard]] CUdeviceptr block_around(CUdeviceptr address) const;
  [[nodiscard]] size_t bytes_in_use(bool pinned) const;
  void free_block(CUdeviceptr start, bool pinned);

  Work enqueue(Work work, Pending effects, CUcontext current);
  [[nodiscard]] bool is_held(const WorkSet& work) const;
  void end(const WorkSet& work);

 private:
  void check_for_races(const Work& work, const Pending& effects);
};

extern State state;
extern std::mutex mutex;
extern std::condition_variable_any held_work_released;

CUcontext current_context();

}  // namespace jetpeg::test::stand_in
