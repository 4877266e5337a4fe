// The blocking call on the CPU, and its scratch memory.
#include <cstring>

#include "api/fixtures.h"
#include "support/oracle.h"
#include "support/segments.h"

namespace jetpeg::test {
namespace {

TEST(Decode, ACropWarnsAlikeOnAnyNumberOfThreads) {
  const File whole = make_jpeg({.width = 1280, .height = 900, .restart_interval = 8});
  const File file = with_inserted(whole, whole.size() - 2, File(20, 1));
  for (const int32_t right : {900, 1280}) {
    auto request = make<jetpeg_request>();
    request.crop = {0, 0, right, 900};
    for (const uint32_t threads : {1, 4}) {
      EXPECT_EQ(make_context(threads).decode_image(file, request).result.warnings,
                right == 1280 ? uint32_t{JETPEG_WARNING_STRAY_BYTES} : 0);
    }
  }
}

TEST(Decode, AnyNumberOfThreadsGivesTheSameBytes) {
  for (const uint32_t threads : {1, 2, 7}) {
    Batch batch({make_jpeg({.width = 9}), make_jpeg({.width = 1100, .height = 900}), sample_file(),
                 make_jpeg({.width = 300, .height = 300, .progressive = true}),
                 make_jpeg({.width = 500, .restart_interval = 3})});
    EXPECT_EQ(batch.decode(make_context(threads)), JETPEG_OK);
    EXPECT_TRUE(batch.all_right()) << threads << " threads";
  }
}

TEST(Decode, EmptyBatch) {
  EXPECT_EQ(jetpeg_decode(Context().get(), nullptr, nullptr, 0, nullptr), JETPEG_OK);
}

TEST(Decode, ResultsMayBeReused) {
  Batch batch({sample_file()});
  jetpeg_result& result = batch.results[0];
  std::memset(&result, 'x', sizeof result);
  result.struct_size = sizeof result;
  EXPECT_EQ(batch.decode(Context()), JETPEG_OK);
  EXPECT_TRUE(batch.all_right());
}

TEST(Decode, CallsBackOnceBeforeItReturns) {
  std::vector<jetpeg_status> calls;
  auto record = [&](jetpeg_status status) { calls.push_back(status); };
  const jetpeg_batch_options options = calling(record);
  const Context context;
  EXPECT_EQ(Batch::of(3).decode(context, &options), JETPEG_OK);
  EXPECT_EQ(Batch({sample_file(), {}}).decode(context, &options), JETPEG_SOME_FAILED);
  EXPECT_EQ(Batch::of(0).decode(context, &options), JETPEG_OK);
  EXPECT_TRUE(refused(jetpeg_decode(context.get(), nullptr, nullptr, 1, &options)));
  EXPECT_THAT(calls, testing::ElementsAre(JETPEG_OK, JETPEG_SOME_FAILED, JETPEG_OK));
}

TEST(Decode, ItemsMayShareAFileAndTileOneCanvas) {
  const File& file = sample_file();
  Planes canvas = {Plane(64 * 3, 48)};
  std::vector requests(12, make<jetpeg_request>());
  std::vector items(12, make<jetpeg_decode_item>());
  for (int32_t i = 0; i < 12; ++i) {
    const int32_t left = i % 4 * 17;
    const int32_t top = i / 4 * 19;
    requests[i].crop = {left, top, std::min(left + 17, 64), std::min(top + 19, 48)};
    items[i].data = file.data();
    items[i].size = file.size();
    items[i].request = &requests[i];
    items[i].planes[0] = {canvas[0].bytes.data(),
                          static_cast<size_t>(top * 64 + left) * 3,
                          64 * 3,
                          canvas[0].bytes.size(),
                          {}};
  }
  for (const jetpeg_result& result : make_context(4).decode(items))
    EXPECT_EQ(result.status, JETPEG_OK);
  EXPECT_TRUE(same_planes(canvas, oracle_decode(file).planes));
}

TEST(Decode, BytesConsumedWalksAStreamOfFrames) {
  const File with_thumbnail =
      with_inserted(sample_file(), 2, make_segment(marker::kExif, make_jpeg({.width = 8})));
  const std::vector<File> frames = {sample_file(),
                                    make_jpeg({.restart_interval = 2}),
                                    make_jpeg({.width = 600, .height = 400, .quality = 95}),
                                    make_jpeg({.progressive = true}),
                                    make_jpeg({.scans = scan_per_component()}),
                                    with_thumbnail,
                                    without_segments(sample_file(), marker::kHuffmanTables)};
  File stream = {'e', 'n', 'd'};
  for (size_t i = frames.size(); i-- > 0;) stream = with_inserted(stream, 0, frames[i]);
  const Context context;
  FileView rest = stream;
  for (const File& frame : frames) {
    const Image image = context.decode_image(rest);
    EXPECT_EQ(image.result.warnings, 0);
    EXPECT_TRUE(image.pixels == oracle_decode(frame).planes.at(0).bytes);
    ASSERT_EQ(image.result.bytes_consumed, frame.size());
    rest = rest.subspan(frame.size());
  }
}

TEST(Decode, BytesConsumedIsZeroWhenACropEndsTheWork) {
  const Context context;
  auto request = make<jetpeg_request>();
  request.crop = {0, 0, 64, 8};
  EXPECT_EQ(context.decode_image(sample_file(), request).result.bytes_consumed, 0);
  request.flags = JETPEG_STRICT;
  EXPECT_EQ(context.decode_image(sample_file(), request).result.bytes_consumed,
            sample_file().size());
}

TEST(Decode, PathSaysWhichDecoderRan) {
  const auto path_of = [](const File& file) { return Context().decode_image(file).result.path; };
  for (const uint32_t interval : {0, 1, 40}) {
    EXPECT_EQ(path_of(make_jpeg({.width = 640, .height = 480, .restart_interval = interval})),
              JETPEG_PATH_CPU_FAST);
  }
  EXPECT_EQ(path_of(sample_file()), JETPEG_PATH_CPU_FAST);
  const File short_scan = make_jpeg({.optimize = true});
  EXPECT_EQ(path_of(short_scan), JETPEG_PATH_CPU_FAST);
  EXPECT_EQ(path_of(exact_copy({short_scan.data(), short_scan.size() - 40})),
            JETPEG_PATH_CPU_CAREFUL);
  EXPECT_EQ(path_of(make_jpeg({.progressive = true})), JETPEG_PATH_CPU_PROGRESSIVE);
  const File restarts = make_jpeg({.restart_interval = 2});
  EXPECT_EQ(path_of(without_segments(restarts, marker::kFirstRestart + 1)),
            JETPEG_PATH_CPU_CAREFUL);
}

size_t scratch_after(const JpegSpec& spec) {
  const Context context = make_context(1);
  EXPECT_EQ(Batch({make_jpeg(spec)}).decode(context), JETPEG_OK);
  return jetpeg_context_scratch_bytes(context.get());
}

TEST(Scratch, DoesNotGrowWithTheHeight) {
  for (const uint32_t interval : {0, 7}) {
    JpegSpec spec{.width = 512, .height = 2000, .quality = 90, .restart_interval = interval};
    const size_t bytes = scratch_after(spec);
    EXPECT_GT(bytes, 0);
    spec.height *= 6;
    EXPECT_EQ(scratch_after(spec), bytes);
  }
}

TEST(Scratch, IsStableOnceWarm) {
  const Context context = make_context(1);
  Batch batch({sample_file(), make_jpeg({.width = 700, .height = 300}),
               make_jpeg({.width = 200, .height = 200, .progressive = true})});
  ASSERT_EQ(batch.decode(context), JETPEG_OK);
  const size_t warm = jetpeg_context_scratch_bytes(context.get());
  for (int i = 0; i < 3; ++i) {
    EXPECT_EQ(batch.decode(context), JETPEG_OK);
    EXPECT_EQ(Batch({sample_file()}).decode(context), JETPEG_OK);
    EXPECT_EQ(jetpeg_context_scratch_bytes(context.get()), warm);
  }
}

TEST(Scratch, TrimGivesItBack) {
  const Context context = make_context(3);
  EXPECT_EQ(jetpeg_context_scratch_bytes(context.get()), 0);
  for (int round = 0; round < 2; ++round) {
    Batch batch = Batch::of(8, 200, 100);
    EXPECT_EQ(batch.decode(context), JETPEG_OK);
    EXPECT_TRUE(batch.all_right());
    EXPECT_GT(jetpeg_context_scratch_bytes(context.get()), 0);
    jetpeg_context_trim(context.get());
    EXPECT_EQ(jetpeg_context_scratch_bytes(context.get()), 0);
  }
}

TEST(Scratch, TrimLeavesRunningWorkAlone) {
  const Context context = make_context(2);
  Batch batch = Batch::of(24, 300, 200);
  jetpeg_job* job = batch.submit(context);
  while (jetpeg_job_poll(job) == JETPEG_PENDING) {
    jetpeg_context_trim(context.get());
    jetpeg_context_scratch_bytes(context.get());
  }
  jetpeg_job_destroy(job);
  EXPECT_TRUE(batch.all_right());
}

}  // namespace
}  // namespace jetpeg::test
