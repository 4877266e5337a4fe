// A struct that has grown since its first release, with callers from before that.
#include "base/sized_struct.h"

#include <gtest/gtest.h>

namespace jetpeg {

struct Grown {
  size_t struct_size, first, added;
};
JETPEG_FIRST_ENDED_WITH(Grown, first);

namespace {

constexpr size_t kOldSize = offsetof(Grown, added);

TEST(SizedStruct, AnOlderArrayKeepsItsStrideAndGetsDefaults) {
  const size_t words[] = {kOldSize, 11, kOldSize, 22, 99, 99};
  const auto* array = reinterpret_cast<const Grown*>(words);
  const Grown second = read_element(array, checked_size(array, "array"), 1, "array");
  EXPECT_EQ(second.first, 22);
  EXPECT_EQ(second.added, 0);
}

TEST(SizedStruct, AnOlderStructIsFilledOnlyAsFarAsItGoes) {
  Grown theirs = {kOldSize, 0, 99};
  write_struct(&theirs, Grown{0, 1, 2}, "struct");
  EXPECT_EQ(theirs.struct_size, kOldSize);
  EXPECT_EQ(theirs.first, 1);
  EXPECT_EQ(theirs.added, 99);
}

}  // namespace
}  // namespace jetpeg
