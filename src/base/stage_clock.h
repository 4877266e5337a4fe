// Where a thread's time goes, for the batches that ask. For the others a scope costs one branch.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <utility>

#include "jetpeg/jetpeg.h"

namespace jetpeg {

using StageTimes = std::array<std::atomic<uint64_t>, JETPEG_MAX_STAGES>;  // in nanoseconds

// Counts its life towards a stage, less that of the scopes inside it.
class StageScope {
 public:
  // For a thread's outermost scope. `times` may be null.
  StageScope(uint32_t stage, StageTimes* times) : stage_(stage), times_(times) {
    if (times_ != nullptr) enter();
  }
  explicit StageScope(uint32_t stage) : StageScope(stage, current_times()) {}
  StageScope(const StageScope&) = delete;
  StageScope& operator=(const StageScope&) = delete;
  ~StageScope() {
    if (times_ == nullptr) return;
    const Clock::duration spent = Clock::now() - start_;
    (*times_)[stage_] += static_cast<uint64_t>(std::chrono::nanoseconds(spent - inside_).count());
    innermost() = outer_;
    if (outer_ != nullptr) outer_->inside_ += spent;
  }

  // To hand on to other threads.
  static StageTimes* current_times() {
    return innermost() != nullptr ? innermost()->times_ : nullptr;
  }

 private:
  using Clock = std::chrono::steady_clock;

  static StageScope*& innermost() {
    thread_local StageScope* scope = nullptr;
    return scope;
  }
  void enter() {
    outer_ = std::exchange(innermost(), this);
    start_ = Clock::now();
  }

  uint32_t stage_;
  StageTimes* times_;
  StageScope* outer_ = nullptr;
  Clock::time_point start_;
  Clock::duration inside_{};
};

}  // namespace jetpeg
