#include "support/plane.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <stdexcept>

namespace jetpeg::test {
namespace {

testing::AssertionResult same_plane(const Plane& actual, const Plane& expected) {
  if (actual.row_bytes != expected.row_bytes || actual.rows != expected.rows) {
    return testing::AssertionFailure()
           << actual.rows << " rows of " << actual.row_bytes << " bytes, not " << expected.rows
           << " of " << expected.row_bytes;
  }
  const std::vector<uint8_t>& got = actual.bytes;
  if (got == expected.bytes) return testing::AssertionSuccess();
  const auto [wrong, right] = std::mismatch(got.begin(), got.end(), expected.bytes.begin());
  const auto index = static_cast<size_t>(wrong - got.begin());
  return testing::AssertionFailure()
         << std::inner_product(wrong, got.end(), right, 0, std::plus(), std::not_equal_to())
         << " of " << got.size() << " bytes differ, first in row " << index / actual.row_bytes
         << " at byte " << index % actual.row_bytes << ": " << +*wrong << ", not " << +*right;
}

}  // namespace

template <class Byte>
PlaneOf<Byte> PlaneOf<Byte>::slice(size_t left, size_t top, size_t width, size_t height) const {
  if (left + width > row_bytes || top + height > rows) throw std::out_of_range("Plane::slice");
  PlaneOf part(width, height);
  for (size_t y = 0; y < height; ++y) std::copy_n(row(top + y) + left, width, part.row(y));
  return part;
}

template struct PlaneOf<uint8_t>;
template struct PlaneOf<uint16_t>;

testing::AssertionResult same_planes(const Planes& actual, const Planes& expected) {
  if (actual.size() != expected.size()) {
    return testing::AssertionFailure() << actual.size() << " planes, not " << expected.size();
  }
  for (size_t i = 0; i < actual.size(); ++i) {
    testing::AssertionResult same = same_plane(actual[i], expected[i]);
    if (!same) return same << " (plane " << i << ")";
  }
  return testing::AssertionSuccess();
}

}  // namespace jetpeg::test
