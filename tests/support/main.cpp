// GoogleTest's main, plus a summary that is appended to the file named by JETPEG_TEST_SUMMARY.
// It goes by JETPEG_TEST_NAME, or else by the program's name.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <string>

namespace {

std::string skip_reason(const testing::TestResult& result) {
  for (int i = 0; i < result.total_part_count(); ++i) {
    const testing::TestPartResult& part = result.GetTestPartResult(i);
    if (part.skipped()) return part.message();
  }
  return "its suite was skipped";
}

std::string summarize(const std::string& program, const testing::UnitTest& tests) {
  std::map<std::string, int> skipped;
  for (int i = 0; i < tests.total_test_suite_count(); ++i) {
    const testing::TestSuite& suite = *tests.GetTestSuite(i);
    for (int j = 0; j < suite.total_test_count(); ++j) {
      const testing::TestResult& result = *suite.GetTestInfo(j)->result();
      if (result.Skipped()) ++skipped[skip_reason(result)];
    }
  }
  std::ostringstream text;
  text << program << ": " << tests.successful_test_count() << " passed, "
       << tests.failed_test_count() << " failed, " << tests.skipped_test_count() << " skipped\n";
  for (const auto& [reason, count] : skipped)
    text << "  " << count << " skipped: " << reason << '\n';
  return text.str();
}

}  // namespace

int main(int argc, char** argv) {
  const char* summary_path = std::getenv("JETPEG_TEST_SUMMARY");
  const char* name = std::getenv("JETPEG_TEST_NAME");
  testing::InitGoogleMock(&argc, argv);
  const int status = RUN_ALL_TESTS();
  if (summary_path != nullptr) {
    std::ofstream(summary_path, std::ios::app)
        << summarize(name != nullptr ? name : std::filesystem::path(argv[0]).filename(),
                     *testing::UnitTest::GetInstance());
  }
  return status;
}
