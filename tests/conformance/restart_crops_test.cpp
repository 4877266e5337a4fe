// Crops of files with restart markers, of which only the needed intervals are decoded.
#include "conformance/harness/choices.h"
#include "support/segments.h"

namespace jetpeg::test {
namespace {

jetpeg_request cropped_to(const jetpeg_rect& crop) {
  auto request = make<jetpeg_request>();
  request.crop = crop;
  return request;
}

void crops_of_any_interval(Suite& suite) {
  Random random(1);
  for (int i = 0; i < 24; ++i) {
    const uint32_t width = random.between(100, 300);
    JpegSpec spec = random_one_scan_spec(random, width, random.between(100, 200));
    spec.restart_interval = random.pick({1U, 2U, 3U, 8U, 50U});
    for (int j = 0; j < 4; ++j) {
      // Crops of one Source would share their entropy decoding, as those after these do.
      Source source = Source::made(spec);
      const auto right =
          static_cast<int32_t>(j % 2 == 0 ? spec.width : random.between(1, spec.width));
      const auto bottom =
          static_cast<int32_t>(j < 2 ? spec.height : random.between(1, spec.height));
      const auto left = static_cast<int32_t>(random.below(right));
      Case test = source.make_case(
          cropped_to({left, static_cast<int32_t>(random.below(bottom)), right, bottom}));
      if (j < 2) test.bytes_consumed = source.file().size();
      suite.add(test);
      if (j == 3) suite.add(source.make_case(cropped_to({40, 50, 60, 70})));
    }
  }
}

// Each MCU row has four intervals, and the crop needs the second of rows 10 and 11.
void damage_in_and_around_crop(Suite& suite) {
  const File file = make_jpeg(
      {.width = 256, .height = 160, .sampling = k444, .quality = 95, .restart_interval = 8});
  const std::vector<Segment> restarts = list_restarts(file);
  const auto add = [&](const File& damaged, uint32_t warning) {
    Source source = Source::damaged("case " + std::to_string(suite.cases().size()), damaged);
    jetpeg_request request = cropped_to({70, 83, 120, 95});
    Case test = source.make_case(request);
    test.required_warnings = warning;
    if (warning == 0) test.allowed_warnings = 0;
    test.file = std::make_shared<File>(damaged);  // or it would share what the strict one reads
    suite.add(test);
    request.flags = JETPEG_STRICT;
    suite.add(source.make_case(request));
  };
  for (const size_t interval : {5, 40, 41, 42, 44, 45}) {
    const Segment& before = restarts.at(interval - 1);
    const bool is_needed = interval == 41 || interval == 45;
    add(with_replaced(file, before.end + 5, restarts.at(interval).begin, {}),
        is_needed ? JETPEG_WARNING_SCAN_ENDS_EARLY : 0);
    // A wrong marker may move all that follows, so then nothing is skipped.
    add(with_replaced(file, before.begin, before.end, {}), JETPEG_WARNING_BAD_RESTART);
  }
  add(with_inserted(file, restarts.at(45).begin, File(20, 1)), 0);  // after the crop's last MCU
}

TEST_P(Conformance, CropsOfRestartIntervals) { check_suite<crops_of_any_interval>(GetParam()); }
TEST_P(Conformance, DamageInSkippedIntervals) {
  check_suite<damage_in_and_around_crop>(GetParam());
}

}  // namespace
}  // namespace jetpeg::test
