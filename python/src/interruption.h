// What ends a batch call early: a signal handler that raises, a flag, or Python's exit.
#pragma once

#include <atomic>

#include "binding.h"

namespace jetpeg::python {

struct CancelFlag {
  std::atomic<bool> is_set = false;
};

class Interruption {
 public:
  // Runs `call` without the GIL. `flag` may be null.
  template <class Call>
  static Context::Results run(const OwnedContext& context, jetpeg_batch_options options,
                              const CancelFlag* flag, Call call) {
    const Context& usable = context.for_work();
    Interruption self(context, flag);
    options.user_data = &self;
    options.should_cancel = [](void* data) {
      return static_cast<Interruption*>(data)->should_cancel() ? 1 : 0;
    };
    Context::Results results;
    try {
      Unlocked unlocked;
      self.unlocked_ = &unlocked;
      results = call(usable, &options);
    } catch (const Error&) {
      if (!self.has_raised_) throw;
    }
    if (self.has_raised_) throw nb::python_error();
    return results;
  }

 private:
  Interruption(const OwnedContext& context, const CancelFlag* flag)
      : context_(context), flag_(flag) {}

  bool should_cancel() {
    if (has_raised_ || has_exited() || (flag_ != nullptr && flag_->is_set)) return true;
    if (!is_main_thread()) return false;
    unlocked_->with_gil([this] {
      ++context_.running_handlers_;
      has_raised_ = PyErr_CheckSignals() != 0;
      --context_.running_handlers_;
    });
    return has_raised_;
  }

  const OwnedContext& context_;
  const CancelFlag* flag_;
  Unlocked* unlocked_ = nullptr;
  bool has_raised_ = false;  // the exception waits in the thread's state
};

}  // namespace jetpeg::python
