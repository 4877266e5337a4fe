// The driver's entry points. They are defined under their plain names, so that cuda.h itself
// decides each symbol's version and signature.
#include <algorithm>
#include <cstdio>
#include <cstring>
#include <string_view>

#include "cuda/stand_in/state.h"

namespace jetpeg::test::stand_in {
namespace {

constexpr uintptr_t kFirstContext = 0x100;

thread_local std::vector<CUcontext> context_stack;
thread_local CUstreamCaptureMode capture_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

enum Trait : unsigned {
  kNeedsContext = 1,
  kSpoilsCaptures = 2,  // unless the thread's mode is relaxed
  kGivesBack = 4,       // waits too: a real one fails when the card has, and then its work is over
};

CUresult injected_result(const char* name) {
  const size_t index = state.log.calls.size();
  state.log.calls.emplace_back(name);
  const std::optional<Fault>& fault = state.fault;
  if (!fault || index < fault->call || (index > fault->call && !fault->lasts)) return CUDA_SUCCESS;
  if (index == fault->call) state.log.failed_call = name;
  if (fault->lasts) state.pending.clear();
  return fault->result;
}

void check_thread(unsigned traits) {
  // After a fault, it is right to try to wait and to free even if the context cannot be made
  // current.
  if ((traits & kGivesBack) != 0 && !state.log.failed_call.empty()) return;
  if ((traits & kNeedsContext) != 0) {
    state.require(state.references[current_context()] > 0, "no live context is current");
  }
  if ((traits & kSpoilsCaptures) != 0 && state.capturing != nullptr) {
    state.require(capture_mode == CU_STREAM_CAPTURE_MODE_RELAXED, "it spoils a graph's capture");
  }
}

template <class Body>
CUresult call(const char* name, unsigned traits, const Body& body) {
  const std::scoped_lock lock(mutex);
  const CUresult result = injected_result(name);
  if (result != CUDA_SUCCESS && (traits & kGivesBack) == 0) return result;
  try {
    check_thread(traits);
    body();
  } catch (const Refusal& refusal) {
    return refusal.result;
  }
  return result;
}

int capability(CUdevice device) {
  state.require(static_cast<size_t>(device) < state.machine.cards.size(), "no such device");
  return state.machine.cards[device];
}

CUcontext context_of(CUdevice device) { return to_handle<CUcontext>(kFirstContext + device); }

int device_of(CUcontext context) {
  return context == nullptr ? 0 : reinterpret_cast<uintptr_t>(context) - kFirstContext;
}

void destroy(const void* handle, const std::string& kind) {
  state.find(handle, kind);
  state.objects.erase(handle);
}

void wait_for(const WorkSet& work) {
  held_work_released.wait(mutex, [&] { return !state.is_held(work); });
  state.end(work);
}

CUdeviceptr reachable_block(CUdeviceptr address, size_t bytes) {
  const CUdeviceptr start = state.block_around(address);
  state.require(start != 0, "the address is not in device memory");
  const Block& block = state.blocks[start];
  state.require(block.context == nullptr || block.context == current_context(), "another card's");
  state.require(bytes != 0 && bytes <= start + block.bytes - address, "out of bounds");
  return start;
}

void copy(const char* name, CUdeviceptr device, uint8_t* host, size_t bytes, CUstream stream) {
  Pending effects{.block = reachable_block(device, bytes), .host = host};
  const auto host_address = reinterpret_cast<uintptr_t>(host);
  const bool is_pinned = state.block_around(host_address) != 0;
  if (is_pinned) reachable_block(host_address, bytes);
  if (std::strcmp(name, "upload") == 0) {
    effects.uploaded.assign(host, host + bytes);
    if (!is_pinned) effects.host = nullptr;  // the driver has made its own copy
  } else {
    std::fill_n(host, bytes, 0xA5);  // what a reader gets who does not wait
  }
  state.enqueue({0, name, stream, device, bytes, {}}, std::move(effects), current_context());
}

std::string read_fatbin(const void* image) {
  struct Header {
    uint32_t magic;
    uint16_t version, size;
    uint64_t payload_size;
  } header{};
  state.require(reinterpret_cast<uintptr_t>(image) % 8 == 0, "the image is misaligned");
  std::memcpy(&header, image, sizeof header);
  state.require(header.magic == 0xBA55ED50, "the image is not a fatbin");
  const std::string_view bytes(static_cast<const char*>(image), header.size + header.payload_size);
  static std::map<const void*, std::string> known;  // searching takes long under sanitizers
  std::string& entries = known[image];
  if (!entries.empty()) return entries;
  for (size_t at = 0; (at = bytes.find(".entry ", at)) != std::string_view::npos; ++at) {
    entries += bytes.substr(at, bytes.find('{', at) - at);
  }
  return entries;
}

// A kernel's head in the PTX: its parameters and its limits.
std::string_view declaration(std::string_view entries, const std::string& name) {
  const size_t start = entries.find(".entry " + name + "(");
  state.require(start != std::string_view::npos, name + " is not in the fatbin");
  return entries.substr(start, entries.find(".entry ", start + 1) - start);
}

std::string parameter_types(std::string_view head) {
  std::string types;
  for (size_t at = 0; (at = head.find(".param ", at)) != std::string_view::npos;) {
    at += std::strlen(".param ");
    types += head.substr(at, head.find(' ', at) - at);
  }
  return types;
}

void describe_pointer(CUpointer_attribute attribute, void* value, CUdeviceptr address) {
  const auto give = [value](auto answer) { std::memcpy(value, &answer, sizeof answer); };
  const CUdeviceptr start = state.block_around(address);
  static const Block unknown{nullptr, 0};
  const Block& block = start != 0 ? state.blocks[start] : unknown;
  const bool is_pinned = !block.pinned.empty();
  switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT:
      return give(static_cast<void*>(block.context));
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
      if (start == 0) return give(0U);
      return give(is_pinned ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE);
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
      return give(device_of(block.context));
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER: {
      const bool is_local = device_of(block.context) == device_of(current_context());
      return give(start != 0 && (is_pinned || is_local) ? address : 0);
    }
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
      return give(start);
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
      return give(block.bytes);
    default:
      state.require(false, "the stand-in lacks this attribute");
  }
}

int describe_device(CUdevice_attribute attribute, CUdevice device) {
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
      return capability(device) / 10;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
      return capability(device) % 10;
    case CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS:
      return state.machine.reaches_pageable_memory ? 1 : 0;
    default:
      state.require(attribute == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, "unknown attribute");
      return 40 + device;
  }
}

}  // namespace

CUcontext current_context() { return context_stack.empty() ? nullptr : context_stack.back(); }

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" {

CUresult cuGetErrorName(CUresult error, const char** name) {
  thread_local std::string text;
  text = "CUDA_ERROR_" + std::to_string(error);
  *name = text.c_str();
  return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult /*error*/, const char** meaning) {
  *meaning = "the stand-in says no";
  return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int* version) {
  return call(__func__, 0, [&] { *version = state.machine.version; });
}

CUresult cuInit(unsigned flags) {
  return call(__func__, 0, [&] {
    state.require(flags == 0, "flags must be 0");
    if (state.machine.init_result != CUDA_SUCCESS) throw Refusal{state.machine.init_result};
  });
}

CUresult cuDeviceGetCount(int* count) {
  return call(__func__, 0, [&] { *count = state.machine.cards.size(); });
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return call(__func__, 0, [&] {
    capability(ordinal);
    *device = ordinal;
  });
}

CUresult cuDeviceGetName(char* name, int length, CUdevice device) {
  return call(__func__, 0, [&] { std::snprintf(name, length, "Stand-in %d", device); });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  return call(__func__, 0, [&] { *value = describe_device(attribute, device); });
}

CUresult cuDeviceTotalMem(size_t* bytes, CUdevice /*device*/) {
  return call(__func__, 0, [&] { *bytes = state.machine.memory_bytes; });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  return call(__func__, 0, [&] { ++state.references[*context = context_of(device)]; });
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  return call(__func__, kGivesBack, [&] {
    state.require(state.references[context_of(device)] > 0, "the context is not retained");
    --state.references[context_of(device)];
  });
}

CUresult cuCtxPushCurrent(CUcontext context) {
  return call(__func__, 0, [&] {
    state.require(state.references[context] > 0, "the context is not retained");
    context_stack.push_back(context);
    ++state.pushed_contexts;
  });
}

CUresult cuCtxPopCurrent(CUcontext* context) {
  return call(__func__, kGivesBack, [&] {
    state.require(!context_stack.empty(), "no context is current");
    if (context != nullptr) *context = context_stack.back();
    context_stack.pop_back();
    --state.pushed_contexts;
  });
}

CUresult cuCtxGetCurrent(CUcontext* context) {
  *context = current_context();
  return CUDA_SUCCESS;
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) {
  const bool relaxes = *mode == CU_STREAM_CAPTURE_MODE_RELAXED;
  return call(__func__, relaxes ? 0U : kGivesBack, [&] {
    state.relaxed_threads += int{relaxes} - int{capture_mode == CU_STREAM_CAPTURE_MODE_RELAXED};
    std::swap(*mode, capture_mode);
  });
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  return call(__func__, kNeedsContext | kSpoilsCaptures, [&] {
    *module = static_cast<CUmodule>(
        state.create({.kind = "module", .context = current_context(), .text = read_fatbin(image)}));
  });
}

CUresult cuModuleUnload(CUmodule module) {
  return call(__func__, kNeedsContext | kSpoilsCaptures | kGivesBack, [&] {
    destroy(module, "module");
    std::erase_if(state.objects, [&](const auto& entry) { return entry.second.module == module; });
  });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  return call(__func__, kNeedsContext, [&] {
    declaration(state.find(module, "module").text, name);
    *function = static_cast<CUfunction>(state.create(
        {.kind = "function", .context = current_context(), .text = name, .module = module}));
  });
}

CUresult cuLaunchKernel(CUfunction handle, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void** parameters, void** extra) {
  return call(__func__, kNeedsContext, [&] {
    const Object& function = state.find(handle, "function");
    const std::string_view head =
        declaration(state.find(function.module, "module").text, function.text);
    state.require(function.context == current_context(), "the kernel is of another context");
    state.require(grid_x != 0 && grid_x <= INT32_MAX && grid_y == 1 && grid_z == 1, "bad grid");
    const std::string block = ".maxntid " + std::to_string(block_x) + ", " +
                              std::to_string(block_y) + ", " + std::to_string(block_z) + "\n";
    state.require(head.find(block) != std::string_view::npos, "not the kernel's group size");
    state.require(parameter_types(head) == ".u64.u64.u32", "not the kernel's parameters");
    state.require(shared_bytes == 0 && extra == nullptr, "bad arguments");
    CUdeviceptr arena = 0, target = 0;
    std::memcpy(&arena, parameters[0], sizeof arena);
    std::memcpy(&target, parameters[1], sizeof target);
    const uint32_t first_group = *static_cast<uint32_t*>(parameters[2]);
    state.require(first_group <= UINT32_MAX - grid_x, "the groups' numbers overflow");
    if (target != 0) reachable_block(target, 1);
    state.enqueue({0, function.text, stream, arena, 0, {}}, {.block = reachable_block(arena, 1)},
                  current_context());
  });
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
  return call(__func__, kNeedsContext | kSpoilsCaptures, [&] {
    state.require(bytes != 0, "no bytes");
    const size_t limit = state.machine.free_bytes;
    if (bytes > limit || state.bytes_in_use(false) > limit - bytes) {
      throw Refusal{CUDA_ERROR_OUT_OF_MEMORY};
    }
    *address = state.next_address;
    state.blocks[*address] = {current_context(), bytes};
    state.next_address += (bytes / 256 + 2) * 256;
  });
}

CUresult cuMemFree(CUdeviceptr address) {
  return call(__func__, kNeedsContext | kSpoilsCaptures | kGivesBack,
              [&] { state.free_block(address, false); });
}

CUresult cuMemHostAlloc(void** pointer, size_t bytes, unsigned /*flags*/) {
  return call(__func__, kNeedsContext | kSpoilsCaptures, [&] {
    state.require(bytes != 0, "no bytes");
    if (state.bytes_in_use(true) + bytes > state.machine.pinnable_bytes) {
      throw Refusal{CUDA_ERROR_OUT_OF_MEMORY};
    }
    Block block{current_context(), bytes, std::vector<uint8_t>(bytes + 63, 0xA5)};
    *pointer = block.pinned.data() + (-reinterpret_cast<uintptr_t>(block.pinned.data()) & 63);
    state.blocks[reinterpret_cast<uintptr_t>(*pointer)] = std::move(block);
  });
}

CUresult cuMemFreeHost(void* pointer) {
  return call(__func__, kNeedsContext | kSpoilsCaptures | kGivesBack,
              [&] { state.free_block(reinterpret_cast<uintptr_t>(pointer), true); });
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t bytes, CUstream stream) {
  auto* host = static_cast<uint8_t*>(const_cast<void*>(from));
  return call(__func__, kNeedsContext, [&] { copy("upload", to, host, bytes, stream); });
}

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t bytes, CUstream stream) {
  auto* host = static_cast<uint8_t*>(to);
  return call(__func__, kNeedsContext, [&] { copy("download", from, host, bytes, stream); });
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes, void** values,
                                CUdeviceptr address) {
  return call(__func__, kNeedsContext, [&] {
    for (unsigned i = 0; i < count; ++i) describe_pointer(attributes[i], values[i], address);
  });
}

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  return call(__func__, kNeedsContext, [&] {
    state.require(flags == CU_STREAM_NON_BLOCKING, "the stream would wait for the legacy one");
    *stream = static_cast<CUstream>(state.create({"stream", current_context()}));
  });
}

CUresult cuStreamDestroy(CUstream stream) {
  return call(__func__, kNeedsContext | kGivesBack, [&] { destroy(stream, "stream"); });
}

CUresult cuStreamSynchronize(CUstream stream) {
  return call(__func__, kNeedsContext | kSpoilsCaptures | kGivesBack,
              [&] { wait_for(WorkSet(state.stream(stream, current_context()).work)); });
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
  return call(__func__, kNeedsContext, [&] {
    state.require(flags == 0, "flags are only for captures");
    const WorkSet& work = state.find(event, "event").work;
    state.stream(stream, current_context()).work.insert(work.begin(), work.end());
  });
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext* context) {
  return call(__func__, kNeedsContext, [&] {
    state.require(stream == nullptr || stream != state.capturing, "it may spoil the capture");
    *context = state.stream(stream, current_context()).context;
  });
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus* status) {
  return call(__func__, kNeedsContext, [&] {
    state.stream(stream, current_context());
    const bool is_capturing = stream != nullptr && stream == state.capturing;
    *status = is_capturing ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE;
  });
}

CUresult cuEventCreate(CUevent* event, unsigned flags) {
  return call(__func__, kNeedsContext, [&] {
    const bool sleeps = (flags & CU_EVENT_BLOCKING_SYNC) != 0;
    *event =
        static_cast<CUevent>(state.create({.kind = "event",
                                           .context = current_context(),
                                           .sleeps = sleeps,
                                           .is_timed = (flags & CU_EVENT_DISABLE_TIMING) == 0}));
  });
}

CUresult cuEventDestroy(CUevent event) {
  return call(__func__, kNeedsContext | kGivesBack, [&] { destroy(event, "event"); });
}

CUresult cuEventRecord(CUevent handle, CUstream stream) {
  return call(__func__, kNeedsContext, [&] {
    Object& event = state.find(handle, "event");
    const Object& queue = state.stream(stream, current_context());
    state.require(event.context == queue.context, "the event and the stream differ in context");
    event.work = queue.work;
  });
}

// cuda.h maps the plain name to a later version.
#undef cuEventElapsedTime
CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  return call(__func__, kNeedsContext, [&] {
    for (CUevent handle : {start, end}) {
      state.require(state.find(handle, "event").is_timed, "the event was made without timing");
    }
    *milliseconds = 1;
  });
}

CUresult cuEventSynchronize(CUevent handle) {
  return call(__func__, kNeedsContext | kSpoilsCaptures | kGivesBack, [&] {
    const Object event = state.find(handle, "event");
    state.require(event.sleeps, "the wait would keep a core busy");
    wait_for(event.work);
  });
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

}  // namespace jetpeg::test::stand_in
