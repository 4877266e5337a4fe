#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <random>

namespace jetpeg::test {

// The same numbers for a seed on every platform, which the standard distributions do not give.
class Random {
 public:
  explicit Random(uint32_t seed) : engine_(seed) {}

  uint32_t next() { return static_cast<uint32_t>(engine_()); }
  uint32_t below(size_t end) { return static_cast<uint32_t>(next() % end); }
  uint32_t between(uint32_t first, uint32_t last) { return first + below(last - first + 1); }
  bool one_in(uint32_t count) { return below(count) == 0; }
  uint8_t byte() { return static_cast<uint8_t>(next()); }

  template <class List>
  auto pick(const List& list) {
    return list[below(std::size(list))];
  }
  template <class Value>
  Value pick(std::initializer_list<Value> list) {
    return list.begin()[below(list.size())];
  }

 private:
  std::mt19937 engine_;
};

}  // namespace jetpeg::test
