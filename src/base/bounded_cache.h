#pragma once

#include <map>
#include <memory>
#include <mutex>

namespace jetpeg {

// Thread-safe. It is emptied when it is full, and values that are in use live on.
template <class Key, class Value>
class BoundedCache {
 public:
  static constexpr size_t kMostBytes = size_t{64} << 20;

  size_t bytes() {
    const std::lock_guard lock(mutex_);
    return bytes_;
  }

  void clear() {
    const std::lock_guard lock(mutex_);
    values_.clear();
    bytes_ = 0;
  }

 protected:
  struct Made {
    std::shared_ptr<const Value> value;
    size_t bytes;
  };

  // `make` runs without the lock, so two threads may both make a value.
  template <class Make>
  std::shared_ptr<const Value> find_or_make(const Key& key, const Make& make) {
    std::unique_lock lock(mutex_);
    if (const auto found = values_.find(key); found != values_.end()) return found->second;
    lock.unlock();
    const Made made = make();
    if (made.bytes > kMostBytes) return made.value;
    lock.lock();
    if (bytes_ + made.bytes > kMostBytes) {
      values_.clear();
      bytes_ = 0;
    }
    if (values_.emplace(key, made.value).second) bytes_ += made.bytes;
    return made.value;
  }

 private:
  std::mutex mutex_;
  std::map<Key, std::shared_ptr<const Value>> values_;
  size_t bytes_ = 0;
};

}  // namespace jetpeg
