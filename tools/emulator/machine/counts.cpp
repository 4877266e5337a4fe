#include "machine/counts.h"

#include <bit>
#include <utility>

namespace jetpeg::emulator {
namespace {

constexpr uint32_t kSector = 32, kLine = 128, kBanks = 32, kBankBytes = 4;

// Of all kernels, since they share the regions' records.
uint32_t launch_number = 0, block_number = 1;

// The distinct units, such as sectors, that some lanes' addresses lie in.
class Units {
 public:
  Units(const Access& access, uint32_t mask, uint32_t unit_bytes) {
    uint64_t greatest = 0;
    for (; mask != 0; mask &= mask - 1) {
      const uint64_t unit =
          access.addresses[std::countr_zero(mask)] >> std::countr_zero(unit_bytes);
      // Addresses mostly rise, which saves the search.
      if (unit > greatest || (unit < greatest && std::find(begin(), end(), unit) == end())) {
        units_[count_++] = unit;
      }
      greatest = std::max(greatest, unit);
    }
  }

  [[nodiscard]] const uint64_t* begin() const { return units_.data(); }
  [[nodiscard]] const uint64_t* end() const { return begin() + count_; }
  [[nodiscard]] size_t size() const { return count_; }

 private:
  std::array<uint64_t, kLanes> units_;
  size_t count_ = 0;
};

template <class Predicate>
uint32_t lanes_where(const Access& access, const Predicate& is_wanted) {
  uint32_t mask = 0;
  for (uint32_t lane = 0; lane < kLanes; ++lane) {
    mask |= uint32_t{is_wanted(access.addresses[lane])} << lane;
  }
  return mask & access.mask;
}

}  // namespace

void Counts::start_launch() {
  for (Peak* peak : {&longest, &path, &clocks}) *peak = {peak->total(), 0};
  ++launch_number;
}

void Counts::add_block(uint64_t own_issued, uint64_t own_path, uint64_t own_clocks) {
  ++blocks;
  ++block_number;
  issued += own_issued;
  held += own_clocks;
  longest.note(own_issued);
  path.note(own_path);
  clocks.note(own_clocks);
}

uint32_t Counts::add_global_access(const Access& access, AddressSpace& space) {
  const uint32_t mask = lanes_where(access, [](uint64_t at) { return at >= kFirstGlobal; });
  if (mask == 0) return 0;
  uint32_t delay = kHitDelay;
  Region* region = nullptr;
  for (const uint64_t sector : Units(access, mask, kSector)) {
    ++(access.writes ? stores : loads);
    const uint64_t address = sector * kSector;
    if (region == nullptr || !region->holds(address, 1)) region = space.find(address, 1);
    if (region == nullptr) continue;  // a variable that starts inside the sector
    region->sectors.resize(region->size / kSector + 1);
    Region::Sector& last = region->sectors[(address - region->address) / kSector];
    if (std::exchange(last.launch, launch_number) != launch_number) ++distinct;
    if (access.writes || std::exchange(last.block, block_number) != block_number) {
      delay = kMissDelay;
    }
  }
  ideal += (Units(access, mask, access.size).size() * access.size + kSector - 1) / kSector;
  passes += Units(access, mask, kLine).size();
  return delay;
}

// Shared memory serves 8-byte accesses by half warps, and 16-byte ones by quarters.
uint32_t Counts::add_shared_access(const Access& access) {
  const uint32_t mask =
      lanes_where(access, [](uint64_t at) { return window_of(at) == kSharedWindow; });
  if (mask == 0) return 0;
  const uint32_t unit = std::max(access.size, kBankBytes), together = kBankBytes * kBanks / unit;
  for (uint32_t first = 0; first < kLanes; first += together) {
    std::array<uint32_t, kBanks> in_bank{};
    uint32_t most = 0;
    for (const uint64_t word : Units(access, mask & ~0U >> (kLanes - together) << first, unit)) {
      most = std::max(most, ++in_bank[word & (together - 1)]);
    }
    passes += most;
    replays += std::max(most, 1U) - 1;
  }
  return kSharedDelay;
}

uint32_t Counts::add_access(const Access& access, AddressSpace& space) {
  const uint64_t passes_before = passes;
  // Parameters, constants and local memory take as long as arithmetic.
  const uint32_t delay =
      std::max({kArithmeticDelay, add_global_access(access, space), add_shared_access(access)});
  return delay + (passes - passes_before);
}

}  // namespace jetpeg::emulator
