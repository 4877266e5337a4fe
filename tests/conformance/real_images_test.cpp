#include <filesystem>

#include "conformance/choices.h"

namespace jetpeg::test {
namespace {

Source load(const std::filesystem::path& path) {
  return Source::found(path.lexically_relative(images_folder()), read_file(path));
}

void add_folder(Suite& suite, const std::string& folder) {
  for (const auto& path : list_images(folder)) suite.add(load(path).make_case());
}

void photos(Suite& suite) { add_folder(suite, "photos"); }
void large(Suite& suite) { add_folder(suite, "large"); }
void formats(Suite& suite) { add_folder(suite, "formats"); }

void wild(Suite& suite) {
  for (const auto& path : list_images("wild")) {
    Source source = load(path);
    Case test = source.make_case();
    const bool is_progressive = source.info().process == JETPEG_PROCESS_PROGRESSIVE;
    if (is_progressive && test.allowed_warnings != 0 && !oracle_is_current()) test.digest.reset();
    suite.add(test);
  }
}

void other_requests(Suite& suite) {
  Random random(1);
  for (const char* folder : {"photos", "formats", "wild"}) {
    for (const auto& path : list_images(folder)) {
      if (std::filesystem::file_size(path) > 150000 || !random.one_in(5)) continue;
      Source source = load(path);
      if (source.make_case().allowed_warnings == 0) suite.add(random_case(random, source));
    }
  }
}

template <void (*Fill)(Suite&)>
void check_all_decode_silently(const Target& target) {
  for (const Case& test : check_suite<Fill>(target).cases()) {
    EXPECT_TRUE(test.digest && test.allowed_warnings == 0) << test.name;
  }
}

TEST_P(Conformance, Photos) {
  if (list_images("photos").empty()) GTEST_SKIP() << why_no_images();
  check_all_decode_silently<photos>(GetParam());
}

TEST_P(Conformance, LargeImages) {
  if (list_images("large").empty()) GTEST_SKIP() << why_no_images();
  check_all_decode_silently<large>(GetParam());
}

TEST_P(Conformance, ImagesOfEveryFormat) {
  if (list_images("formats").empty()) GTEST_SKIP() << why_no_images();
  check_suite<formats>(GetParam());
}

TEST_P(Conformance, ImagesFromTheWild) {
  if (list_images("wild").empty()) GTEST_SKIP() << why_no_images();
  check_suite<wild>(GetParam());
  if (!oracle_is_current()) {
    GTEST_SKIP() << "the pixels of damaged progressive files: " << kWhyOracleIsOld;
  }
}

TEST_P(Conformance, RealImagesCroppedAndInOtherLayouts) {
  if (list_images("photos").empty()) GTEST_SKIP() << why_no_images();
  check_suite<other_requests>(GetParam());
}

}  // namespace
}  // namespace jetpeg::test
