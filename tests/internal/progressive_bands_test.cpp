// Bands of any size, on any number of threads, have to give what one scan after another gives.
#include "cpu/parallel/progressive_bands.h"

#include <gtest/gtest.h>

#include "cpu/kernels/kernels.h"
#include "support/jpeg_maker.h"
#include "support/random.h"

namespace jetpeg::test {
namespace {

using Coefficients = std::vector<int16_t>;

void append_rows(Coefficients& all, const Frame& frame, const CoefficientPlanes& planes,
                 uint32_t first, uint32_t end) {
  for (uint32_t row = first; row < end; ++row) {
    for (uint32_t i = 0; i < frame.component_count; ++i) {
      const uint32_t v = frame.component_count == 1 ? 1 : frame.components[i].v;
      all.insert(all.end(), planes[i].block(0, row * v), planes[i].block(0, (row + 1) * v));
    }
  }
}

File random_progressive_file(Random& random, bool is_damaged) {
  File file = make_jpeg({.width = random.between(9, 120),
                         .height = random.between(150, 300),
                         .seed = random.next(),
                         .content = random.pick(kContents),
                         .color = random.pick({Color::kGray, Color::kYcbcr, Color::kCmyk}),
                         .sampling = random.pick({k444, k420, k422}),
                         .quality = random.pick({30U, 75U, 98U}),
                         .restart_interval = random.pick({0U, 0U, 3U}),
                         .progressive = true});
  if (!is_damaged) return file;
  const size_t place = random.between(Parser(file).scan().data_offset, file.size() - 3);
  file[place] = random.byte();
  // Without its last scans, the picture is smoothed.
  if (random.one_in(3)) std::copy_n("\xFF\xD9", 2, &file[place]);
  return file;
}

TEST(ProgressiveBands, EqualOneScanAfterAnother) {
  Random random(1);
  ThreadPool pool(4);
  ScanDecoder whole(choose_kernels("").entropy, true);
  ScanDecoder banded(choose_kernels("").entropy, true);
  size_t compared = 0;
  for (int i = 0; i < 200; ++i) {
    SCOPED_TRACE(i);
    const File file = random_progressive_file(random, i % 2 == 1);
    Parser parser(file);
    const Frame& frame = parser.frame();
    Region mcus = all_mcus(frame);
    if (random.one_in(3)) mcus.bottom -= random.below(mcus.bottom / 3);
    const ScanReport expected = whole.decode_into_planes(parser, mcus, {});
    Coefficients expected_rows;
    append_rows(expected_rows, frame, whole.planes(), 0, mcus.bottom);

    Parser again(file);
    Coefficients rows;
    const std::optional<ScanReport> report =
        ProgressiveBands(random.pick({1U, 1U, 40U}))
            .decode(banded, again, mcus.bottom, {}, {pool, random.between(1, 4)},
                    [&](const CoefficientPlanes& planes, uint32_t first, uint32_t end) {
                      append_rows(rows, frame, planes, first, std::min(end, mcus.bottom));
                    });
    if (!report) continue;
    ++compared;
    EXPECT_TRUE(rows == expected_rows);
    EXPECT_EQ(report->warnings, expected.warnings);
    EXPECT_EQ(report->bytes_consumed, expected.bytes_consumed);
  }
  EXPECT_GT(compared, 120);
}

TEST(ProgressiveBands, AFailureEndsEveryThread) {
  const File file = make_jpeg({.width = 64, .height = 640, .progressive = true});
  ThreadPool pool(4);
  ScanDecoder scans(choose_kernels("").entropy, true);
  Parser parser(file);
  const auto fail_midway = [](const CoefficientPlanes&, uint32_t first, uint32_t) {
    if (first == 9) throw std::bad_alloc();
  };
  EXPECT_THROW(ProgressiveBands(1).decode(scans, parser, 40, {}, {pool, 4}, fail_midway),
               std::bad_alloc);
}

}  // namespace
}  // namespace jetpeg::test
