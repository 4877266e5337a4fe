// The calls that allocate, copy and describe memory.
#include <cstring>

#include "driver/call.h"
#include "driver/streams.h"
#include "machine/launch.h"

namespace jetpeg::emulator {
namespace {

constexpr uint64_t kPromisedAlignment = 256, kMebibyte = 1 << 20;

void require_room(size_t bytes, bool is_pinned) {
  require(bytes != 0, "an allocation of no bytes");
  size_t room = is_pinned ? state.machine.pinnable_bytes : state.machine.free_bytes;
  for (const auto& [start, region] : state.memory.regions()) {
    if (region.is_on_host() == is_pinned) room -= std::min(room, region.size);
  }
  if (bytes > room) throw Refusal{CUDA_ERROR_OUT_OF_MEMORY};
}

void free_allocation(CUdeviceptr address, bool is_pinned) {
  const Region* region = state.memory.find(address, 1);
  require(region != nullptr && region->address == address && region->is_on_host() == is_pinned,
          "not an allocation of this kind");
  if (state.audit) state.audit->note_free(address);
  state.memory.remove(address);
}

// The allocation that a copy touches.
CUdeviceptr allocation_of(CUdeviceptr address, size_t bytes) {
  const Region* region = state.memory.find(address, 1);
  require(region != nullptr, "the copy's address is not in device memory");
  require(region->is_reached_from(current_context()), "the copy's memory is another card's");
  require(region->holds(address, bytes), "the copy is out of bounds");
  return region->address;
}

// Looked up when the copy runs, which may be after the memory was freed.
uint8_t* bytes_at(CUdeviceptr address, size_t bytes) {
  const Region* region = state.memory.find(address, bytes);
  if (region == nullptr) throw Fault{Fault::kOutOfBounds, "a copy's memory has been freed"};
  return region->at(address);
}

Footprint footprint_of(CUdeviceptr device, const void* host, size_t bytes) {
  const auto address = reinterpret_cast<CUdeviceptr>(host);
  const bool is_pinned = state.memory.find(address, 1) != nullptr;
  return {{allocation_of(device, bytes)}, is_pinned ? allocation_of(address, bytes) : 0};
}

void upload(CUdeviceptr to, const uint8_t* from, size_t bytes, CUstream stream) {
  Footprint footprint = footprint_of(to, from, bytes);
  std::function<void()> copy;
  if (footprint.pinned != 0) {
    footprint.source = {from, bytes};
    copy = [=] {
      std::memmove(bytes_at(to, bytes), bytes_at(reinterpret_cast<CUdeviceptr>(from), bytes),
                   bytes);
    };
  } else if (runs_work_at_once()) {
    copy = [=] { std::memcpy(bytes_at(to, bytes), from, bytes); };
  } else {
    // A driver has staged pageable memory by the time that the call returns.
    copy = [=, staged = std::vector(from, from + bytes)] {
      std::memcpy(bytes_at(to, bytes), staged.data(), bytes);
    };
  }
  enqueue({0, "upload", stream, to, bytes}, std::move(footprint), std::move(copy));
  state.tally.uploads.add(bytes);
}

void download(uint8_t* to, CUdeviceptr from, size_t bytes, CUstream stream) {
  Footprint footprint = footprint_of(from, to, bytes);
  const bool is_pinned = footprint.pinned != 0;
  // Or else a reader who does not wait might find an earlier download's right answer.
  if (state.audit) fill_with_garbage(to, bytes);
  enqueue({0, "download", stream, from, bytes}, std::move(footprint), [=] {
    std::memmove(is_pinned ? bytes_at(reinterpret_cast<CUdeviceptr>(to), bytes) : to,
                 bytes_at(from, bytes), bytes);
  });
  state.tally.downloads.add(bytes);
}

// The start and the size of the allocation or the reservation around an address, or zeros.
std::pair<CUdeviceptr, size_t> range_around(CUdeviceptr address) {
  for (const auto& [start, size] : state.reservations) {
    if (address - start < size) return {start, size};
  }
  const Region* region = state.memory.find(address, 1);
  if (region == nullptr) return {};
  return {region->address, region->size};
}

// cuda.h does not say which type an address has that is reserved and not mapped. Here it is the
// device's, which is the more misleading answer.
void describe_pointer(CUpointer_attribute attribute, void* value, CUdeviceptr address) {
  const auto give = [value](auto answer) { std::memcpy(value, &answer, sizeof answer); };
  const auto [start, size] = range_around(address);
  const Region* region = state.memory.find(address, 1);
  const void* context = region != nullptr ? region->context : nullptr;
  const bool is_pinned = region != nullptr && region->is_on_host();
  switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT:
      return give(reinterpret_cast<uintptr_t>(context));
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
      if (size == 0) return give(0U);
      return give(is_pinned ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE);
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
      return give(size == 0 ? CU_DEVICE_INVALID : device_of(context));
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER: {
      const bool is_local = device_of(context) == device_of(current_context());
      return give(size != 0 && (is_pinned || is_local) ? address : 0);
    }
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
      return give(start);
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
      return give(size);
    case CU_POINTER_ATTRIBUTE_MAPPED:
      return give(region != nullptr);
    default:
      refuse_call("not implemented: this attribute of a pointer", CUDA_ERROR_NOT_SUPPORTED);
  }
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" {

CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
  return call(__func__, kReachesCard | kSpoilsCaptures, [&] {
    require_room(bytes, false);
    // Aligned no better than promised, and with nothing right after it.
    Region& region = state.memory.add(state.next_address + kPromisedAlignment, bytes);
    state.next_address += (bytes / kMebibyte + 2) * kMebibyte;
    region.context = current_context();
    *address = region.address;
  });
}

CUresult cuMemFree(CUdeviceptr address) {
  return call(__func__, kReachesCard | kSpoilsCaptures | kGivesBack,
              [&] { free_allocation(address, false); });
}

CUresult cuMemHostAlloc(void** pointer, size_t bytes, unsigned /*flags*/) {
  return call(__func__, kReachesCard | kSpoilsCaptures, [&] {
    require_room(bytes, true);
    Region& region = state.memory.add(0, bytes);
    region.context = current_context();
    *pointer = region.bytes;
  });
}

CUresult cuMemFreeHost(void* pointer) {
  return call(__func__, kReachesCard | kSpoilsCaptures | kGivesBack,
              [&] { free_allocation(reinterpret_cast<CUdeviceptr>(pointer), true); });
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t bytes, CUstream stream) {
  return call(__func__, kReachesCard, [&] {
    expect(bytes != 0, "a copy of no bytes");
    if (bytes != 0) upload(to, static_cast<const uint8_t*>(from), bytes, stream);
  });
}

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return call(__func__, kReachesCard, [&] {
    expect(bytes != 0, "a copy of no bytes");
    if (bytes != 0) download(static_cast<uint8_t*>(to), from, bytes, stream);
  });
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes, void** values,
                                CUdeviceptr address) {
  return call(__func__, kWantsContext, [&] {
    for (unsigned i = 0; i < count; ++i) describe_pointer(attributes[i], values[i], address);
  });
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

}  // namespace jetpeg::emulator
