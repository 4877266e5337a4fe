// The fuzzers' starting inputs and finds, through the same targets.
#include <gtest/gtest.h>

#include "fuzz/targets.h"

namespace jetpeg::fuzz {
namespace {

class Replay : public testing::TestWithParam<Target> {
  void SetUp() override {
    if (GetParam().run == fuzz_device && device_problem() != nullptr) {
      GTEST_SKIP() << device_problem();
    }
  }
};

TEST_P(Replay, Seeds) {
  const std::vector<File> seeds = GetParam().seeds();
  ASSERT_FALSE(seeds.empty());
  for (size_t i = 0; i < seeds.size(); ++i) {
    EXPECT_NO_THROW(GetParam().run(seeds[i])) << "seed-" << i + 1;
  }
}

// Every target takes any bytes, so each gets the others' finds too.
TEST_P(Replay, Finds) {
  EXPECT_NO_THROW(GetParam().run({}));
  for (const auto& find : std::filesystem::directory_iterator(JETPEG_FUZZ_FINDS)) {
    EXPECT_NO_THROW(GetParam().run(test::read_file(find.path()))) << find.path();
  }
}

INSTANTIATE_TEST_SUITE_P(, Replay, testing::ValuesIn(kTargets),
                         [](const auto& each) { return each.param.name; });

}  // namespace
}  // namespace jetpeg::fuzz
