#include "base/cancellation.h"

#include "base/failure.h"

namespace jetpeg {

Cancellation::Cancellation(Callback should_cancel, void* user_data)
    : should_cancel_(should_cancel), user_data_(user_data) {
  if (should_cancel == nullptr) return;
  caller_ = std::this_thread::get_id();
  next_poll_ = Clock::now() + kPollPeriod;
}

bool Cancellation::is_requested() noexcept {
  if (!is_requested_ && polls_on_this_thread() && Clock::now() >= next_poll_) {
    const Scope none(nullptr);  // the function may run a batch of its own
    if (should_cancel_(user_data_) != 0) request();
    next_poll_ = Clock::now() + kPollPeriod;
  }
  return is_requested_;
}

void Cancellation::throw_if_requested() {
  if (is_requested()) fail(JETPEG_ERROR_CANCELLED, "the job was cancelled");
}

void stop_if_cancelled() {
  // Some loops come here every few microseconds, too often to read the clock.
  constexpr uint32_t kCallsPerClock = 16;
  thread_local uint32_t calls = 0;
  Cancellation* cancellation = Cancellation::current();
  // jetpeg_job_cancel promises to leave each image whole or untouched.
  if (cancellation == nullptr || cancellation->should_cancel_ == nullptr) return;
  if (cancellation->is_requested_ || ++calls % kCallsPerClock == 0)
    cancellation->throw_if_requested();
}

}  // namespace jetpeg
