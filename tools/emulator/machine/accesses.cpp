// Loads, stores and atomics, each checked for its alignment and its bounds.
#include <cstring>
#include <sstream>

#include "machine/compute.h"
#include "machine/isa.h"

namespace jetpeg::emulator {
namespace {

// Where each lane's bytes are on the host. Idle lanes point to some that can be read.
struct Places {
  std::array<uint8_t*, kLanes> bytes;
  bool are_equal;
};

uint64_t address_of(const Warp& warp, uint32_t lane) {
  const Instruction& access = *warp.now;
  const uint64_t sum = get<uint64_t>(warp.operand(access.result_count), lane) + access.offset;
  return access.window == 0 ? sum : access.window + static_cast<uint32_t>(sum);
}

[[noreturn, gnu::noinline]] void fail_access(const Warp& warp, uint32_t lane, bool writes) {
  const uint64_t address = address_of(warp, lane);
  const uint32_t size = warp.now->access_bytes;
  const bool is_aligned = address % size == 0;
  std::ostringstream text;
  text << (is_aligned ? "out-of-bounds " : "misaligned ");
  if (window_of(address) == kSharedWindow) text << "shared ";
  if (window_of(address) == kLocalWindow) text << "local ";
  text << (writes ? "store" : "load") << " of " << size << " bytes at 0x" << std::hex << address;
  warp.fail(is_aligned ? Fault::kOutOfBounds : Fault::kMisaligned, lane, text.str());
}

const Region* region_at(const Warp& warp, uint64_t address) {
  const Region*& last = warp.grid->last_regions[warp.now->access_number];
  if (last == nullptr || !last->holds(address, warp.now->access_bytes)) {
    last = warp.grid->space.find_even_if_pageable(address, warp.now->access_bytes);
  }
  return last;
}

size_t bytes_per_thread(const Region& region) {
  return window_of(region.address) == kLocalWindow ? region.size : 0;
}

[[gnu::noinline]] void locate_each(const Warp& warp, uint32_t mask, bool writes, Places& places) {
  warp.for_lanes(mask, [&](uint32_t lane) {
    const uint64_t address = address_of(warp, lane);
    const Region* region = region_at(warp, address);
    if (region == nullptr || address % warp.now->access_bytes != 0) fail_access(warp, lane, writes);
    places.bytes[lane] =
        region->at(address) + (warp.first_thread + lane) * bytes_per_thread(*region);
  });
  for (uint32_t lane = 0; lane < kLanes; ++lane) {
    if ((mask >> lane & 1) == 0) places.bytes[lane] = places.bytes[std::countr_zero(mask)];
  }
  places.are_equal = false;
}

// The usual case, in vectors. False unless all lanes are aligned, and in the first 4 GiB of one
// region.
bool locate_together(const Warp& warp, uint32_t mask, Places& places) {
  const Instruction& access = *warp.now;
  const uint64_t first = address_of(warp, std::countr_zero(mask));
  const Region* region = region_at(warp, first);
  if (region == nullptr) return false;
  const Register& base = warp.operand(access.result_count);
  const uint64_t origin = region->address - access.offset;
  const uint32_t origin_low = origin, origin_high = origin >> 32;
  const uint32_t last = std::min<uint64_t>(region->size - access.access_bytes, UINT32_MAX);
  const uint32_t first_offset = first - region->address, start = region->address;
  const uint32_t odd_bits = access.access_bytes - 1, high_bits = access.window == 0 ? ~0U : 0;
  Row offsets;
  uint32_t faults = 0, differences = 0;
  for (uint32_t lane = 0; lane < kLanes; ++lane) {
    const uint32_t offset = base.low[lane] - origin_low, active = spread(mask, lane);
    const uint32_t high = base.high[lane] - origin_high - (base.low[lane] < origin_low ? 1 : 0);
    faults |=
        active & ((high & high_bits) | (offset > last ? 1 : 0) | ((start + offset) & odd_bits));
    differences |= active & (offset ^ first_offset);
    offsets[lane] = offset & active;
  }
  if (faults != 0) return false;
  const size_t stride = bytes_per_thread(*region);
  uint8_t* bytes = region->bytes + warp.first_thread * stride;
  for (uint32_t lane = 0; lane < kLanes; ++lane) places.bytes[lane] = bytes + offsets[lane];
  for (uint32_t lane = 0; stride != 0 && lane < kLanes; ++lane) {
    places.bytes[lane] += (mask >> lane & 1) * lane * stride;
  }
  places.are_equal = differences == 0 && stride == 0;
  return true;
}

const auto kLocateTogether = fastest<locate_together>();

[[gnu::noinline]] void count_access(Warp& warp, uint32_t mask, bool writes) {
  Access access = {{}, mask, warp.now->access_bytes, writes};
  for (uint32_t lane = 0; lane < kLanes; ++lane) access.addresses[lane] = address_of(warp, lane);
  warp.delay = warp.grid->counts->add_access(access, warp.grid->space);
}

Places locate(Warp& warp, uint32_t mask, bool writes) {
  Places places;
  if (!kLocateTogether(warp, mask, places)) locate_each(warp, mask, writes, places);
  if (warp.grid->counts != nullptr) count_access(warp, mask, writes);
  return places;
}

template <class T>
T read_element(const uint8_t* bytes, size_t index = 0) {
  T value;
  std::memcpy(&value, bytes + index * sizeof value, sizeof value);
  return value;
}

template <class T>
void load(Warp& warp, uint32_t mask) {
  const Places places = locate(warp, mask, false);
  for (size_t i = 0; i < warp.now->result_count; ++i) {
    if (places.are_equal) {
      const T value = read_element<T>(places.bytes[std::countr_zero(mask)], i);
      set_extended_result(warp, i, mask, [value](uint32_t /*lane*/) { return value; });
    } else {
      set_extended_result(warp, i, mask,
                          [&](uint32_t lane) { return read_element<T>(places.bytes[lane], i); });
    }
  }
}

template <class T>
void store(Warp& warp, uint32_t mask) {
  const Places places = locate(warp, mask, true);
  for (size_t i = 0; i + 1 < warp.now->operand_count; ++i) {
    const Register& values = warp.operand(1 + i);
    warp.for_lanes(mask, [&](uint32_t lane) {
      const T value = get<T>(values, lane);
      std::memcpy(places.bytes[lane] + i * sizeof value, &value, sizeof value);
    });
  }
}

template <class T, auto kFunction>
void atomic(Warp& warp, uint32_t mask) {
  const Places places = locate(warp, mask, true);
  warp.for_lanes(mask, [&](uint32_t lane) {
    const T old = read_element<T>(places.bytes[lane]), b = get<T>(warp.operand(2), lane);
    T value;
    if constexpr (kSourceCount<kFunction> == 3) {
      value = kFunction(old, b, get<T>(warp.operand(3), lane));
    } else {
      value = kFunction(old, b);
    }
    std::memcpy(places.bytes[lane], &value, sizeof value);
    set(warp.operand(0), lane, old);
  });
}

template <class T, auto kFunction>
void add_atomic(Operations& operations, const std::string& name) {
  operations["atom." + name + suffix<T>()] = {atomic<T, kFunction>, 1, kSourceCount<kFunction>,
                                              sizeof(T)};
}

}  // namespace

void add_accesses(Operations& operations) {
  AllIntegers::each([&]<class T>() {
    for (const uint8_t count : {1, 2, 4}) {
      const std::string form = (count == 1 ? "" : ".v" + std::to_string(count)) + suffix<T>();
      const uint8_t bytes = count * sizeof(T), with_address = count + 1;
      operations["ld" + form] = {fastest<load<T>>(), count, 1, bytes};
      operations["st" + form] = {fastest<store<std::make_unsigned_t<T>>>(), 0, with_address, bytes};
    }
  });
  Types<int32_t, uint32_t, int64_t, uint64_t>::each([&]<class T>() {
    add_atomic<T, op_add<T>>(operations, "add");
    add_atomic<T, op_min<T>>(operations, "min");
    add_atomic<T, op_max<T>>(operations, "max");
  });
  Types<uint32_t, uint64_t>::each([&]<class T>() {
    add_atomic<T, op_and<T>>(operations, "and");
    add_atomic<T, op_or<T>>(operations, "or");
    add_atomic<T, op_xor<T>>(operations, "xor");
    add_atomic<T, op_exch<T>>(operations, "exch");
    add_atomic<T, op_cas<T>>(operations, "cas");
  });
  add_atomic<uint16_t, op_cas<uint16_t>>(operations, "cas");
  add_atomic<uint32_t, op_inc<uint32_t>>(operations, "inc");
  add_atomic<uint32_t, op_dec<uint32_t>>(operations, "dec");
}

}  // namespace jetpeg::emulator
