// Instructions in which a warp's lanes work together.
#include "machine/compute.h"
#include "machine/isa.h"

namespace jetpeg::emulator {
namespace {

constexpr uint32_t kUndefinedValue = 0xBAD1A9E5;

// Each lane's members, from the last operand. A GPU would wait for them. Here they have been waited
// for already, if they can come.
Row members(const Warp& warp, uint32_t mask) {
  const Row& masks = warp.operand(warp.now->operand_count - 1).low;
  Row named;
  uint32_t wrong = 0;
  for (uint32_t lane = 0; lane < kLanes; ++lane) {
    named[lane] = masks[lane] & warp.live;
    const uint32_t mismatch = (named[lane] & ~mask) | (~named[lane] & kLaneBits[lane]);
    wrong |= mismatch != 0 ? kLaneBits[lane] : 0;
  }
  warp.for_lanes(wrong & mask, [&](uint32_t lane) {
    warp.fail(Fault::kOther, lane, "the member mask does not match the lanes that are here");
  });
  return named;
}

void sync_warp(Warp& warp, uint32_t mask) { members(warp, mask); }

void active_mask(Warp& warp, uint32_t mask) {
  set_result(warp, 0, mask, [mask](uint32_t /*lane*/) { return mask; });
}

enum class Vote { kAll, kAny, kBallot };

template <Vote kMode>
void vote(Warp& warp, uint32_t mask) {
  const Row voters = members(warp, mask);
  const uint32_t ayes = true_lanes(warp.operand(1));
  set_result(warp, 0, mask, [&](uint32_t lane) {
    const uint32_t ballot = ayes & voters[lane];
    if (kMode == Vote::kBallot) return ballot;
    return (kMode == Vote::kAll ? ballot == voters[lane] : ballot != 0) ? 1U : 0U;
  });
}

template <class T, Vote kMode>
void match(Warp& warp, uint32_t mask) {
  const Row present = members(warp, mask);
  const Register values = warp.operand(2);
  warp.delay = kSharedDelay;
  warp.for_lanes(mask, [&](uint32_t lane) {
    uint32_t equal = 0;
    for (uint32_t other = 0; other < kLanes; ++other) {
      equal |= get<T>(values, other) == get<T>(values, lane) ? kLaneBits[other] : 0;
    }
    equal &= present[lane];
    warp.operand(0).low[lane] = kMode == Vote::kAny || equal == present[lane] ? equal : 0;
    warp.operand(1).low[lane] = equal == present[lane] ? 1 : 0;
  });
}

template <class T, auto kFunction>
void reduce(Warp& warp, uint32_t mask) {
  const Row present = members(warp, mask), values = warp.operand(1).low;
  warp.delay = kSharedDelay;
  warp.for_lanes(mask, [&](uint32_t lane) {
    T total = values[lane];
    warp.for_lanes(present[lane] & ~kLaneBits[lane],
                   [&](uint32_t other) { total = kFunction(total, values[other]); });
    warp.operand(0).low[lane] = total;
  });
}

enum class Shuffle { kUp, kDown, kButterfly, kIndex };

template <Shuffle kMode>
void shuffle(Warp& warp, uint32_t mask) {
  const Row present = members(warp, mask);
  const Row values = warp.operand(2).low;
  const Row &amounts = warp.operand(3).low, &bounds = warp.operand(4).low;
  warp.delay = kSharedDelay;
  Row sources, is_in_range;
  for (int lane = 0; lane < int{kLanes}; ++lane) {
    const int b = amounts[lane] & 31, segment = bounds[lane] >> 8 & 31;
    const int limit = (lane & segment) | (bounds[lane] & 31 & ~segment);
    const int by_mode[] = {lane - b, lane + b, lane ^ b, (lane & segment) | (b & ~segment)};
    const int wanted = by_mode[static_cast<int>(kMode)];
    is_in_range[lane] = (kMode == Shuffle::kUp ? wanted >= limit : wanted <= limit) ? 1 : 0;
    sources[lane] = is_in_range[lane] != 0 ? wanted : lane;
  }
  set_result(warp, 0, mask, [&](uint32_t lane) {
    const uint32_t value = values[sources[lane]];
    return (present[lane] >> sources[lane] & 1) != 0 ? value : kUndefinedValue;
  });
  set_result(warp, 1, mask, [&](uint32_t lane) { return is_in_range[lane]; });
}

}  // namespace

void add_collectives(Operations& operations) {
  operations["bar.warp.sync"] = {fastest<sync_warp>(), 0, 1};
  operations["activemask.u32"] = {active_mask, 1, 0};
  operations["vote.sync.all.pred"] = {fastest<vote<Vote::kAll>>(), 1, 2};
  operations["vote.sync.any.pred"] = {fastest<vote<Vote::kAny>>(), 1, 2};
  operations["vote.sync.ballot.u32"] = {fastest<vote<Vote::kBallot>>(), 1, 2};
  operations["shfl.sync.up.u32"] = {fastest<shuffle<Shuffle::kUp>>(), 2, 4};
  operations["shfl.sync.down.u32"] = {fastest<shuffle<Shuffle::kDown>>(), 2, 4};
  operations["shfl.sync.bfly.u32"] = {fastest<shuffle<Shuffle::kButterfly>>(), 2, 4};
  operations["shfl.sync.idx.u32"] = {fastest<shuffle<Shuffle::kIndex>>(), 2, 4};
  Types<uint32_t, uint64_t>::each([&]<class T>() {
    operations["match.any.sync" + suffix<T>()] = {fastest<match<T, Vote::kAny>>(), 2, 2};
    operations["match.all.sync" + suffix<T>()] = {fastest<match<T, Vote::kAll>>(), 2, 2};
  });
  Types<int32_t, uint32_t>::each([&]<class T>() {
    operations["redux.sync.add" + suffix<T>()] = {reduce<T, op_add<T>>, 1, 2};
    operations["redux.sync.min" + suffix<T>()] = {reduce<T, op_min<T>>, 1, 2};
    operations["redux.sync.max" + suffix<T>()] = {reduce<T, op_max<T>>, 1, 2};
  });
  operations["redux.sync.and.u32"] = {reduce<uint32_t, op_and<uint32_t>>, 1, 2};
  operations["redux.sync.or.u32"] = {reduce<uint32_t, op_or<uint32_t>>, 1, 2};
  operations["redux.sync.xor.u32"] = {reduce<uint32_t, op_xor<uint32_t>>, 1, 2};
}

}  // namespace jetpeg::emulator
