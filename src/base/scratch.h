#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/current.h"
#include "os/memory.h"

namespace jetpeg {

template <class T>
constexpr T divide_up(T value, std::type_identity_t<T> divisor) {
  return (value + divisor - 1) / divisor;
}

template <class T>
constexpr T round_up(T value, std::type_identity_t<T> multiple) {
  return divide_up(value, multiple) * multiple;
}

// The scratch memory of one object and all its members, which count themselves: each Scratch,
// ScratchVector or ScratchCount adds to the total that was current when it was constructed.
struct ScratchTotal {
  using Scope = Current<ScratchTotal>;

  std::atomic<size_t> bytes = 0;
};

// So many bytes in a ScratchTotal, for as long as it lives.
class ScratchCount {
 public:
  ScratchCount() = default;
  ScratchCount(const ScratchCount&) = delete;
  ScratchCount& operator=(const ScratchCount&) = delete;
  ~ScratchCount() { set(0); }

  void set(size_t bytes) {
    if (total_ != nullptr && bytes != bytes_) total_->bytes += bytes - bytes_;
    bytes_ = bytes;
  }
  [[nodiscard]] size_t get() const { return bytes_; }

 private:
  ScratchTotal* total_ = ScratchTotal::Scope::get();
  size_t bytes_ = 0;
};

// Aligned memory that only grows, so that a warm decoder allocates nothing.
class Scratch {
 public:
  static constexpr size_t kAlignment = 64;

  // Room for `count` elements. What it held is lost if it has to grow.
  template <class T>
  T* reserve(size_t count) {
    if (count * sizeof(T) > bytes_.get()) {
      memory_.reset();
      bytes_.set(0);
      memory_.reset(::operator new (count * sizeof(T), std::align_val_t{kAlignment}));
      bytes_.set(count * sizeof(T));
    }
    return static_cast<T*>(memory_.get());
  }

  // The same for memory of which all will be written, so that huge pages waste none.
  template <class T>
  T* reserve_densely(size_t count) {
    const bool grows = count * sizeof(T) > bytes_.get();
    T* memory = reserve<T>(count);
    if (grows) os::prefer_huge_pages(memory, bytes_.get());
    return memory;
  }

 private:
  struct Free {
    void operator()(void* memory) const {
      ::operator delete (memory, std::align_val_t{kAlignment});
    }
  };
  std::unique_ptr<void, Free> memory_;
  ScratchCount bytes_;
};

template <class T>
struct ScratchAllocator {
  using value_type = T;
  T* allocate(size_t count) {
    T* memory = std::allocator<T>().allocate(count);
    if (total != nullptr) total->bytes += count * sizeof(T);
    return memory;
  }
  void deallocate(T* memory, size_t count) {
    if (total != nullptr) total->bytes -= count * sizeof(T);
    std::allocator<T>().deallocate(memory, count);
  }
  bool operator==(const ScratchAllocator&) const = default;

  ScratchTotal* total = ScratchTotal::Scope::get();
};

template <class T>
using ScratchVector = std::vector<T, ScratchAllocator<T>>;

}  // namespace jetpeg
