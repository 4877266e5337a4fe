// Decides when the streams' work runs.
#pragma once

#include <chrono>
#include <functional>
#include <list>
#include <memory>
#include <vector>

namespace jetpeg::emulator {

struct Task {
  std::function<void()> action;  // empty for a wait, or for an event's record
  std::vector<std::shared_ptr<Task>> after;
  uint32_t priority = 0;
  bool is_held = false, is_done = false;
  std::chrono::steady_clock::time_point ended{};
};

// A task is ready unless it is held or comes after one that is not done. Of the ready ones, that of
// the highest priority runs first, and then the oldest.
class Scheduler {
 public:
  void add(std::shared_ptr<Task> task) { waiting_.push_back(std::move(task)); }
  [[nodiscard]] bool is_idle() const { return waiting_.empty(); }

  // False if none is ready. What an action throws comes through.
  bool run_one();
  void release_held();
  // Ends all tasks without running them, as a card does that has failed.
  void abandon();

 private:
  void end(Task& task);

  std::list<std::shared_ptr<Task>> waiting_;
  std::chrono::steady_clock::time_point clock_{};
};

}  // namespace jetpeg::emulator
