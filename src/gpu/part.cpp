#include "gpu/part.h"

#include <algorithm>

#include "batch/results.h"
#include "cpu/tasks.h"

namespace jetpeg::gpu {

bool Part::try_add(std::unique_ptr<GroupWork>& group) {
  Usage total = total_;
  total += group->usage();
  if (ArenaLayout(total).arena_bytes > workshop_.slots.largest_arena()) return false;
  starts_.push_back(total_);
  groups_.push_back(std::move(group));
  total_ = total;
  return true;
}

void Part::start(std::unique_ptr<Event>* before_planes) noexcept {
  try {
    batch_.throw_if_cancelled();
    const ArenaLayout layout(total_);
    slot_ = workshop_.slots.borrow(layout.arena_bytes, layout.staging_bytes());
    const std::vector<Ticket*> tickets = number_tickets();
    stage(layout);
    enqueue(layout, list_launches(tickets), before_planes);
  } catch (...) {
    fail_all();
  }
}

std::vector<Ticket*> Part::number_tickets() {
  const HostTimer timer(workshop_.tally);
  std::vector<Ticket*> tickets;
  for (const auto& group : groups_) {
    for (Ticket& ticket : group->tickets()) tickets.push_back(&ticket);
  }
  std::ranges::stable_sort(tickets, {}, [](const Ticket* ticket) {
    return std::pair(ticket->step, reinterpret_cast<uintptr_t>(ticket->buffer));
  });
  Usage numbered;
  for (Ticket* ticket : tickets) {
    const uint32_t tiling = kernel_of(ticket->step).tiling;
    ticket->job = numbered.jobs[tiling]++;
    ticket->first_tile = numbered.tiles[tiling];
    numbered.tiles[tiling] += ticket->tiles;
  }
  return tickets;
}

std::vector<Part::Launch> Part::list_launches(std::span<Ticket* const> tickets) {
  std::vector<Launch> launches;
  for (const Ticket* ticket : tickets) {
    if (ticket->is_idle) continue;
    if (launches.empty() || launches.back().step != ticket->step ||
        launches.back().buffer != ticket->buffer) {
      launches.push_back({ticket->step, ticket->buffer, ticket->first_tile, 0});
    }
    launches.back().tiles = ticket->first_tile + ticket->tiles - launches.back().first_tile;
  }
  return launches;
}

void Part::stage(const ArenaLayout& layout) {
  uint8_t* staging = slot_->staging->data();
  std::memcpy(staging, &layout.manifest, sizeof layout.manifest);
  const uint64_t arena_address = workshop_.runtime->has_flat_addresses()
                                     ? reinterpret_cast<uintptr_t>(slot_->arena->handle())
                                     : 0;
  run_loop(workshop_.pool, groups_.size(), [&](size_t i) {
    const HostTimer timer(workshop_.tally);
    Usage start = layout.start;
    start += starts_[i];
    groups_[i]->stage({staging, layout.manifest, start, workshop_.decoders.kernels}, arena_address,
                      batch_, workshop_.decoders);
  });
}

void Part::enqueue(const ArenaLayout& layout, std::span<const Launch> outputs,
                   std::unique_ptr<Event>* before_planes) {
  Queue& queue = *slot_->queue;
  MemoryHandle arena = slot_->arena->handle();
  MemoryHandle own_target = workshop_.runtime->has_flat_addresses() ? nullptr : arena;
  jetpeg_counters counters{};
  counters.device_bytes = layout.arena_bytes;
  counters.staging_bytes = layout.staging_bytes();
  const auto launch = [&](Kernel kernel, uint64_t groups, MemoryHandle target = nullptr,
                          uint32_t first_group = 0) {
    if (groups == 0) return;
    queue.launch(kernel, static_cast<uint32_t>(groups), arena,
                 target != nullptr ? target : own_target, first_group);
    ++counters.launches;
  };
  const Manifest& manifest = layout.manifest;
  const uint32_t scans = total_.jobs[kByRange];

  queue.upload(slot_->staging->data(), arena, 0, layout.upload_bytes);
  launch(Kernel::kClear, divide_up(manifest.cleared_end - manifest.cleared, kClearTileBytes));
  launch(Kernel::kCountBytes, total_.tiles[kByFileTile]);
  launch(Kernel::kPrepareScans, scans);
  launch(Kernel::kUnstuff, total_.tiles[kByFileTile]);
  launch(Kernel::kSynchronise, total_.tiles[kByRange]);
  launch(Kernel::kStitch, scans);
  launch(Kernel::kWriteCoefficients, total_.tiles[kByRange]);
  launch(Kernel::kSumDc, total_.tiles[kByMcuTile]);
  launch(Kernel::kCarryDc, scans);
  launch(Kernel::kRepair, scans);
  launch(Kernel::kIdct, total_.tiles[kByBlockTile]);
  // All of the above overlaps whatever the caller's queue is still doing.
  if (before_planes != nullptr) queue.wait_for(**before_planes);
  for (const Launch& output : outputs) {
    launch(kernel_of(output.step).kernel, output.tiles, output.buffer, output.first_tile);
  }
  if (before_planes != nullptr) *before_planes = queue.record();
  if (layout.download_bytes() != 0) {
    queue.download(arena, manifest.states, layout.download_bytes(),
                   slot_->staging->data() + layout.upload_bytes);
  }
  done_ = queue.record();
  workshop_.tally.add(counters);
}

void Part::finish() noexcept {
  if (!slot_) return;
  try {
    done_->wait();
    const ArenaLayout layout(total_);
    // Results alone are not worth waking threads for.
    const size_t grain = total_.bytes[kDownloaded] != 0 ? 1 : groups_.size();
    run_loop(workshop_.pool, groups_.size() / grain, [&](size_t run) {
      jetpeg_counters counters{};
      for (const auto& group : std::span(groups_).subspan(run * grain, grain)) {
        group->collect(layout, slot_->staging->data(), batch_, counters);
      }
      workshop_.tally.add(counters);
    });
  } catch (...) {
    fail_all();
  }
  done_.reset();
  slot_.reset();
}

void Part::fail_all() noexcept {
  const jetpeg_result result = failed_result(current_failure());
  for (const auto& group : groups_) group->fail(batch_, result);
  try {
    if (slot_) slot_->queue->drain();
  } catch (...) {  // NOLINT(bugprone-empty-catch): the first failure is the one to report
  }
  slot_.reset();
}

}  // namespace jetpeg::gpu
