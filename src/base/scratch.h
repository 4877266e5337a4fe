#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <type_traits>

namespace jetpeg {

template <class T>
constexpr T divide_up(T value, std::type_identity_t<T> divisor) {
  return (value + divisor - 1) / divisor;
}

template <class T>
constexpr T round_up(T value, std::type_identity_t<T> multiple) {
  return divide_up(value, multiple) * multiple;
}

// Aligned memory that only grows, so that a warm decoder allocates nothing.
class Scratch {
 public:
  static constexpr size_t kAlignment = 64;

  // Room for `count` elements. What it held is lost if it has to grow.
  template <class T>
  T* reserve(size_t count) {
    if (count * sizeof(T) > bytes_) {
      memory_.reset();
      bytes_ = 0;
      memory_.reset(::operator new (count * sizeof(T), std::align_val_t{kAlignment}));
      bytes_ = count * sizeof(T);
    }
    return static_cast<T*>(memory_.get());
  }

  [[nodiscard]] size_t bytes() const { return bytes_; }

 private:
  struct Free {
    void operator()(void* memory) const {
      ::operator delete (memory, std::align_val_t{kAlignment});
    }
  };
  std::unique_ptr<void, Free> memory_;
  size_t bytes_ = 0;
};

}  // namespace jetpeg
