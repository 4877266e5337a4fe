// Stops a batch's work on the host. Long loops call stop_if_cancelled(), which finds the batch
// through the thread, so that it need not be passed to every decoder.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>
#include <utility>

#include "base/current.h"

namespace jetpeg {

class Cancellation {
 public:
  using Clock = std::chrono::steady_clock;
  using Callback = int (*)(void* user_data);
  static constexpr std::chrono::milliseconds kPollPeriod{50};

  // `should_cancel` may be null. Only the thread that makes this object ever calls it.
  Cancellation(Callback should_cancel, void* user_data);

  void request() noexcept { is_requested_ = true; }
  // Both first call `should_cancel`, if a poll is due.
  bool is_requested() noexcept;
  void throw_if_requested();

  // Waits until `is_done`, and keeps polling meanwhile.
  template <class Condition, class Lock, class Predicate>
  void wait(Condition& condition, Lock& lock, const Predicate& is_done) {
    if (!polls_on_this_thread()) return condition.wait(lock, is_done);
    while (!condition.wait_for(lock, kPollPeriod, is_done)) {
      lock.unlock();
      is_requested();
      lock.lock();
    }
  }

  // Names the batch that this thread works for.
  using Scope = Current<Cancellation>;
  static Cancellation* current() { return Scope::get(); }

 private:
  friend void stop_if_cancelled();
  [[nodiscard]] bool polls_on_this_thread() const {
    return should_cancel_ != nullptr && std::this_thread::get_id() == caller_;
  }

  std::atomic<bool> is_requested_ = false;
  Callback should_cancel_;
  void* user_data_;
  std::thread::id caller_;
  Clock::time_point next_poll_;
};

// Throws Failure once `should_cancel` has stopped this thread's batch. Call it every millisecond.
void stop_if_cancelled();

// Fills in pieces, since the system can take a second to map a whole picture's fresh memory.
template <class Value>
void fill_unless_cancelled(Value* first, size_t count, std::type_identity_t<Value> value) {
  constexpr size_t kAtOnce = (size_t{1} << 20) / sizeof(Value);
  for (size_t done = 0; done < count; done += kAtOnce) {
    stop_if_cancelled();
    std::fill_n(first + done, std::min(kAtOnce, count - done), value);
  }
}

}  // namespace jetpeg
