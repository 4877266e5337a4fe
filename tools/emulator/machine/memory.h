// All memory that kernels may touch, by generic address.
#pragma once

#include <cstdlib>
#include <map>
#include <memory>
#include <vector>

#include "machine/program.h"

namespace jetpeg::emulator {

// Different at every call.
void fill_with_garbage(void* memory, size_t size);

// An allocation or a variable. Local memory has a copy for each thread.
struct Region {
  struct Free {
    void operator()(uint8_t* memory) const { std::free(memory); }
  };
  // For counting: the last launch that touched a sector, and the last block that loaded it.
  struct Sector {
    uint32_t launch, block;
  };

  uint64_t address = 0;
  size_t size = 0;
  uint8_t* bytes = nullptr;
  const void* context = nullptr;  // that allocated it, if any did
  std::unique_ptr<uint8_t, Free> storage{};
  std::vector<Sector> sectors{};

  [[nodiscard]] bool holds(uint64_t first, size_t count) const {
    return first - address < size && count <= size - (first - address);
  }
  [[nodiscard]] bool is_on_host() const { return address == reinterpret_cast<uintptr_t>(bytes); }
  [[nodiscard]] bool is_reached_from(const void* other) const {
    return context == nullptr || context == other || is_on_host();
  }
  [[nodiscard]] uint8_t* at(uint64_t where) const { return bytes + (where - address); }
};

class Memory {
 public:
  // Holds garbage. Address 0 asks for pinned memory, which the host sees at the same address.
  Region& add(uint64_t address, size_t size, size_t copies = 1);
  void remove(uint64_t address) { regions_.erase(address); }
  // Null unless one region holds all of these bytes.
  Region* find(uint64_t address, size_t count);
  [[nodiscard]] const std::map<uint64_t, Region>& regions() const { return regions_; }

 private:
  std::map<uint64_t, Region> regions_;
};

// What one launch can reach.
struct AddressSpace {
  Memory& allocations;
  Memory& module_variables;
  const void* context;
  bool has_pageable_memory;
  Memory kernel_variables{};

  // Null for pageable memory too.
  Region* find(uint64_t address, size_t count);
  const Region* find_even_if_pageable(uint64_t address, size_t count);
};

}  // namespace jetpeg::emulator
