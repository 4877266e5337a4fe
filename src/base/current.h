#pragma once

#include <utility>

namespace jetpeg {

// Makes an object this thread's current one of its type, for as long as this lives. Null is none.
template <class T>
class Current {
 public:
  explicit Current(T* object) : outer_(std::exchange(object_, object)) {}
  Current(const Current&) = delete;
  Current& operator=(const Current&) = delete;
  ~Current() { object_ = outer_; }

  static T* get() { return object_; }

 private:
  static inline thread_local T* object_ = nullptr;
  T* outer_;
};

}  // namespace jetpeg
