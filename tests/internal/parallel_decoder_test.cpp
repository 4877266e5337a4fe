// Threads that share an image cut its scan into pieces. Whatever their size, they have to give
// what one thread gives, or else give up.
#include <gtest/gtest.h>

#include <jetpeg/jetpeg.hpp>

#include "cpu/file_decoder.h"
#include "cpu/parallel/parallel_decoder.h"
#include "support/guarded_planes.h"
#include "support/jpeg_maker.h"
#include "support/random.h"
#include "support/segments.h"

namespace jetpeg::test {
namespace {

constexpr uint32_t kPieceSizes[] = {4, 50, 600};

class ParallelDecoding : public testing::Test {
 protected:
  ParallelDecoding() {
    for (const uint32_t size : kPieceSizes)
      parallel_.emplace_back(choose_kernels(""), decoders_, size);
  }

  struct Counts {
    size_t tried = 0, finished = 0;
  };

  void compare_with_one_thread(const File& file, const jetpeg_request& request) {
    Parser parser(file);
    Plan plan = make_plan(parser, request, cache_);
    const auto decode_with = [&plan](const auto& decode) {
      GuardedPlanes planes({plan.output.shape.planes, plan.output.shape.plane_count});
      auto item = make<jetpeg_decode_item>();
      planes.attach_to(item);
      plan.planes = check_planes(item.planes, plan.output.shape);
      decode();
      EXPECT_TRUE(planes.guards_intact());
      return planes.rows();
    };
    ScanReport expected;
    const Planes expected_rows =
        decode_with([&] { expected = alone_.decode(parser, std::array{&std::as_const(plan)}); });

    for (size_t i = 0; i < parallel_.size(); ++i) {
      SCOPED_TRACE(testing::Message() << "pieces of " << kPieceSizes[i] << " blocks");
      Parser again(file);
      const uint32_t threads = parallel_[i].useful_threads(again, plan, random_.between(2, 5));
      if (threads == 1) continue;
      ++counts_.tried;
      std::optional<ScanEnd> end;
      const Planes rows = decode_with([&] {
        end = parallel_[i].decode(again, plan, {pool_, threads});
      });
      if (!end) continue;
      ++counts_.finished;
      EXPECT_TRUE(same_planes(rows, expected_rows));
      const ScanReport report = end_only_scan(again, plan.to_read.bottom, *end, {});
      EXPECT_EQ(report.warnings, expected.warnings);
      EXPECT_EQ(report.bytes_consumed, expected.bytes_consumed);
    }
  }

  JpegSpec random_spec() {
    return {.width = random_.between(17, 500),
            .height = random_.between(17, 300),
            .seed = random_.next(),
            .content = random_.pick(kContents),
            .color = random_.pick({Color::kGray, Color::kYcbcr, Color::kYcbcr, Color::kYcbcr}),
            .sampling = random_.pick({k444, k420, k420, k422, k440, k410}),
            .quality = random_.pick({5U, 50U, 75U, 95U, 100U}),
            .restart_interval = random_.pick({0U, 0U, 0U, 1U, 5U, 200U}),
            .optimize = random_.one_in(2)};
  }

  jetpeg_request random_request(const JpegSpec& spec) {
    jetpeg_request request =
        make_request(random_.pick({"rgb", "rgb", "bgra", "y", "i420", "nv12"}));
    if (random_.one_in(3)) {
      const auto within = [this](uint32_t side) {
        return static_cast<int32_t>(random_.below(side));
      };
      const int32_t left = within(spec.width / 2);
      const int32_t top = within(spec.height / 2);
      request.crop = {left, top, left + 1 + within(spec.width / 2),
                      top + 1 + within(spec.height / 2)};
    } else if (random_.one_in(3)) {
      request.layout = JETPEG_LAYOUT_RGB;
      request.chroma_step_x = request.chroma_step_y = 0;
      request.reduce = random_.pick({0, 2, 4, 8});
      request.fit = random_.pick({JETPEG_FIT_NONE, JETPEG_FIT_EXACT});
      if (request.fit == JETPEG_FIT_EXACT) request.width = request.height = 45;
    }
    return request;
  }

  Random random_{1};
  Counts counts_;

 private:
  PlanCache cache_;
  Reusable<PieceDecoder> decoders_;
  ThreadPool pool_{4};
  FileDecoder alone_{choose_kernels("")};
  std::deque<ParallelDecoder> parallel_;  // reused from image to image, as in the product
};

TEST_F(ParallelDecoding, EqualsOneThread) {
  for (int i = 0; i < 200; ++i) {
    const JpegSpec spec = random_spec();
    SCOPED_TRACE(describe(spec));
    compare_with_one_thread(make_jpeg(spec), random_request(spec));
    ASSERT_EQ(counts_.finished, counts_.tried);
  }
  EXPECT_GT(counts_.tried, 300);
}

TEST_F(ParallelDecoding, StopsWhereTheImageEndsThoughAnotherFollows) {
  for (int i = 0; i < 20; ++i) {
    const JpegSpec spec = random_spec();
    SCOPED_TRACE(describe(spec));
    File file = make_jpeg(spec);
    const File second = make_jpeg(random_spec());
    file.insert(file.end(), second.begin(), second.end());
    compare_with_one_thread(file, make<jetpeg_request>());
    ASSERT_EQ(counts_.finished, counts_.tried);
  }
  EXPECT_GT(counts_.tried, 20);
}

TEST_F(ParallelDecoding, LeavesLongRunsOfFillBytesToOneThread) {
  File file =
      make_jpeg({.width = 640, .height = 480, .content = Content::kFlat, .restart_interval = 1});
  const auto markers = list_restarts(file);
  for (size_t i = 4; i != 0; --i) {
    file.insert(file.begin() + static_cast<ptrdiff_t>(markers[i].begin), 1 << 20, 0xFF);
  }
  compare_with_one_thread(file, make<jetpeg_request>());
  EXPECT_EQ(counts_.tried, std::size(kPieceSizes));
  EXPECT_EQ(counts_.finished, 0);
}

TEST_F(ParallelDecoding, GivesUpOrEqualsOneThreadWhenTheScanIsDamaged) {
  for (int i = 0; i < 300; ++i) {
    const JpegSpec spec = random_spec();
    File file = make_jpeg(spec);
    const size_t data = Parser(file).scan().data_offset;
    const size_t place = data + random_.below(file.size() - data);
    file[place] = random_.one_in(4) ? 0xFF : random_.byte();
    if (random_.one_in(5)) file = exact_copy({file.data(), place});
    SCOPED_TRACE(describe(spec) + ", damaged at " + std::to_string(place));
    compare_with_one_thread(file, random_request(spec));
  }
  EXPECT_GT(counts_.finished, 0);
  EXPECT_LT(counts_.finished, counts_.tried);
}

}  // namespace
}  // namespace jetpeg::test
