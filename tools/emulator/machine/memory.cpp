#include "machine/memory.h"

#include <algorithm>
#include <cstring>
#include <new>
#include <random>

namespace jetpeg::emulator {
namespace {

constexpr size_t kAlignment = 256;
constexpr size_t kGarbageRun = 4093;  // a prime, so that no stride meets the same bytes again
// A 64-bit process has its heaps and stacks above this, and the emulator's addresses are below.
constexpr uint64_t kFirstPageable = uint64_t{16} << 40;

}  // namespace

void fill_with_garbage(void* memory, size_t size) {
  static const auto kGarbage = [] {
    std::array<uint8_t, 2 * kGarbageRun> bytes{};
    std::ranges::generate(bytes, std::mt19937());
    return bytes;
  }();
  static size_t start = 0;
  for (size_t done = 0; done < size; done += kGarbageRun) {
    start = (start + 1531) % kGarbageRun;
    std::memcpy(static_cast<uint8_t*>(memory) + done, &kGarbage[start],
                std::min(kGarbageRun, size - done));
  }
}

Region& Memory::add(uint64_t address, size_t size, size_t copies) {
  void* bytes = nullptr;
  if (posix_memalign(&bytes, kAlignment, size * copies) != 0) throw std::bad_alloc();
  Region region = {address != 0 ? address : reinterpret_cast<uintptr_t>(bytes), size,
                   static_cast<uint8_t*>(bytes)};
  region.storage.reset(region.bytes);
  fill_with_garbage(bytes, size * copies);
  Region& place = regions_[region.address];
  return place = std::move(region);
}

Region* Memory::find(uint64_t address, size_t count) {
  const auto after = regions_.upper_bound(address);
  if (after == regions_.begin()) return nullptr;
  Region& region = std::prev(after)->second;
  return region.holds(address, count) ? &region : nullptr;
}

Region* AddressSpace::find(uint64_t address, size_t count) {
  for (Memory* memory : {&allocations, &kernel_variables, &module_variables}) {
    Region* region = memory->find(address, count);
    if (region != nullptr) return region->is_reached_from(context) ? region : nullptr;
  }
  return nullptr;
}

const Region* AddressSpace::find_even_if_pageable(uint64_t address, size_t count) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  static const Region kHost = {kFirstPageable, SIZE_MAX / 2,
                               reinterpret_cast<uint8_t*>(kFirstPageable)};
  if (const Region* region = find(address, count)) return region;
  return has_pageable_memory && kHost.holds(address, count) ? &kHost : nullptr;
}

}  // namespace jetpeg::emulator
