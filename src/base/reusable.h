#pragma once

#include <algorithm>
#include <atomic>
#include <list>
#include <mutex>
#include <optional>
#include <utility>

#include "base/scratch.h"

namespace jetpeg {

// A pool of objects that hold scratch memory, each lent to one thread at a time. A large one is
// kept only while recent inputs are large enough to need it, so a small file that claims a huge
// picture leaves nothing behind.
template <class Object>
class Reusable {
  struct Entry {
    ScratchTotal total;  // first, so that it outlives the object
    size_t counted_bytes = 0;
    std::optional<Object> object;
  };

 public:
  // While it lives, the object's ScratchTotal is its thread's current one.
  class Loan {
   public:
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;
    ~Loan() {
      Entry& entry = entry_.front();
      const size_t bytes = sizeof(Entry) + entry.total.bytes;
      std::list<Entry> outsized;  // freed after the lock has gone
      const std::lock_guard lock(owner_.mutex_);
      owner_.bytes_ += bytes - entry.counted_bytes;
      entry.counted_bytes = bytes;
      // The next borrower gets this one, whose memory is likeliest to be in cache.
      owner_.idle_.splice(owner_.idle_.begin(), entry_);
      owner_.move_outsized_to(outsized);
    }
    Object& operator*() { return *entry_.front().object; }
    Object* operator->() { return &**this; }

   private:
    friend class Reusable;
    Loan(Reusable& owner, std::list<Entry> entry)
        : owner_(owner), entry_(std::move(entry)), scope_(&entry_.front().total) {}
    template <class... Arguments>
    Loan(Reusable& owner, std::list<Entry> entry, std::in_place_t /*tag*/,
         const Arguments&... arguments)
        : Loan(owner, std::move(entry)) {  // by delegating, it is destroyed if the next line throws
      if (!entry_.front().object) entry_.front().object.emplace(arguments...);
    }
    Reusable& owner_;
    std::list<Entry> entry_;
    ScratchTotal::Scope scope_;
  };

  // The arguments construct a new object if none is idle.
  template <class... Arguments>
  Loan borrow(const Arguments&... arguments) {
    std::list<Entry> entry;
    if (const std::lock_guard lock(mutex_); !idle_.empty())
      entry.splice(entry.end(), idle_, idle_.begin());
    if (entry.empty()) entry.emplace_back();
    return {*this, std::move(entry), std::in_place, arguments...};
  }

  // Call this before borrowing, with the file's bytes or else the pixels. It raises the allowance
  // for kept memory to suit that input. The allowance decays by a sixteenth with each smaller one.
  void expect_input(uint64_t size) {
    const uint64_t own = std::min(size, kMostAllowance / kBytesPerInput) * kBytesPerInput;
    const uint64_t earlier = allowance_.load(std::memory_order_relaxed);
    allowance_.store(std::max(own, earlier - earlier / 16), std::memory_order_relaxed);
  }

  size_t bytes() {
    const std::lock_guard lock(mutex_);
    return bytes_;
  }

  void free_idle() {
    const std::lock_guard lock(mutex_);
    for (const Entry& entry : idle_) bytes_ -= entry.counted_bytes;
    idle_.clear();
  }

 private:
  static constexpr uint64_t kAlwaysKept = 32 << 20, kMostAllowance = 480 << 20;
  // A progressive photo needs 10 to 100 times its file's size.
  static constexpr uint64_t kBytesPerInput = 256;

  void move_outsized_to(std::list<Entry>& outsized) {
    const uint64_t most = kAlwaysKept + allowance_.load(std::memory_order_relaxed);
    for (auto next = idle_.begin(); next != idle_.end() && bytes_ > most;) {
      const auto entry = next++;
      if (entry->counted_bytes <= most) continue;
      bytes_ -= entry->counted_bytes;
      outsized.splice(outsized.end(), idle_, entry);
    }
  }

  std::atomic<uint64_t> allowance_ = 0;  // an update that is lost to another thread does no harm
  std::mutex mutex_;
  std::list<Entry> idle_;
  size_t bytes_ = 0;
};

}  // namespace jetpeg
