#pragma once

#include "gpu/workshop.h"

namespace jetpeg::gpu {

// The images of a batch that go through the device together, in one slot. Usually that is all.
class Part {
 public:
  Part(Workshop& workshop, Batch& batch) : workshop_(workshop), batch_(batch) {}

  // Takes the group, unless the arena would become too large.
  bool try_add(std::unique_ptr<GroupWork>& group);

  // Stages and enqueues everything. If `before_planes` is given, the caller's planes wait for it,
  // and it becomes the event of their completion. A failure becomes the images' result.
  void start(std::unique_ptr<Event>* before_planes) noexcept;

  // Waits for the device, sets the results and gives the slot back.
  void finish() noexcept;

 private:
  struct Launch {
    Step step;
    MemoryHandle buffer;
    uint32_t first_tile, tiles;
  };

  std::vector<Ticket*> number_tickets();
  static std::vector<Launch> list_launches(std::span<Ticket* const> tickets);
  void stage(const ArenaLayout& layout);
  void enqueue(const ArenaLayout& layout, std::span<const Launch> outputs,
               std::unique_ptr<Event>* before_planes);
  void fail_all() noexcept;

  Workshop& workshop_;
  Batch& batch_;
  std::vector<std::unique_ptr<GroupWork>> groups_;
  std::vector<Usage> starts_;  // of each group, from the first one's
  Usage total_;
  Slots::Loan slot_;
  std::unique_ptr<Event> done_;
};

}  // namespace jetpeg::gpu
