#pragma once

#include <algorithm>
#include <cstdint>
#include <jetpeg/jetpeg.hpp>
#include <memory>
#include <span>

namespace jetpeg::cli {

// Bytes that, unlike a vector's, are not zeroed when it grows. It keeps its memory for reuse.
class Buffer {
 public:
  Buffer() = default;
  // For JPEG files, where the context's device can fetch them. The context must outlive it.
  explicit Buffer(const Context& context) : context_(&context) {}

  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] std::span<uint8_t> bytes() const { return {data_.get(), size_}; }

  void reserve(size_t capacity) {
    if (capacity <= capacity_) return;
    FileMemory larger = context_ != nullptr
                            ? context_->allocate_for_files(capacity)
                            : FileMemory(std::make_unique_for_overwrite<Bytes>(capacity));
    std::ranges::copy(bytes(), larger.get());
    data_ = std::move(larger);
    capacity_ = capacity;
  }

  void resize(size_t size) {
    if (size > capacity_) reserve(std::max(size, capacity_ + capacity_ / 2));
    size_ = size;
  }

  // Resizes without keeping the content.
  void reset(size_t size = 0) {
    size_ = 0;
    resize(size);
  }

 private:
  using Bytes = uint8_t[];

  const Context* context_ = nullptr;
  FileMemory data_;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

}  // namespace jetpeg::cli
