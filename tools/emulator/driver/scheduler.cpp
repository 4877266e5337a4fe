#include "driver/scheduler.h"

#include <algorithm>

namespace jetpeg::emulator {

bool Scheduler::run_one() {
  auto best = waiting_.end();
  for (auto next = waiting_.begin(); next != waiting_.end(); ++next) {
    const Task& task = **next;
    if (task.is_held || !std::ranges::all_of(task.after, &Task::is_done)) continue;
    if (best == waiting_.end() || task.priority > (*best)->priority) best = next;
  }
  if (best == waiting_.end()) return false;
  if ((*best)->action) (*best)->action();
  end(**best);
  waiting_.erase(best);
  return true;
}

void Scheduler::release_held() {
  for (const auto& task : waiting_) task->is_held = false;
}

void Scheduler::abandon() {
  for (const auto& task : waiting_) end(*task);
  waiting_.clear();
}

void Scheduler::end(Task& task) {
  // Some time passes between any two, however coarse the host's clock is.
  clock_ = std::max(std::chrono::steady_clock::now(), clock_ + std::chrono::nanoseconds(1));
  task = {{}, {}, task.priority, false, true, clock_};
}

}  // namespace jetpeg::emulator
