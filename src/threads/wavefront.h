// Work that comes in bands, each of which goes through the same stages, and where each stage has to
// take the bands in order. A thread takes a band through all stages, so that it stays in its cache,
// and follows the thread with the band before.
#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <vector>

namespace jetpeg {

class Wavefront {
 public:
  Wavefront(uint32_t bands, size_t stages) : bands_(bands), next_bands_(stages) {}

  // One thread's share: calls `step(band, stage)` until no band is left, or another's has thrown.
  template <class Step>
  void work(const Step& step) try {
    for (uint32_t band = unclaimed_++; band < bands_; band = unclaimed_++) {
      for (size_t stage = 0; stage < next_bands_.size(); ++stage) {
        std::unique_lock lock(mutex_);
        has_moved_.wait(lock, [&] { return next_bands_[stage] == band || has_failed_; });
        if (has_failed_) return;
        lock.unlock();
        step(band, stage);
        announce([&] { ++next_bands_[stage]; });
      }
    }
  } catch (...) {
    announce([this] { has_failed_ = true; });
    throw;
  }

 private:
  void announce(const auto& change) {
    const std::lock_guard lock(mutex_);
    change();
    has_moved_.notify_all();
  }

  uint32_t bands_;
  std::atomic<uint32_t> unclaimed_ = 0;
  std::mutex mutex_;
  std::condition_variable has_moved_;
  std::vector<uint32_t> next_bands_;  // by stage
  bool has_failed_ = false;
};

}  // namespace jetpeg
