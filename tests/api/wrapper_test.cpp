// jetpeg.hpp.
#include <atomic>
#include <chrono>

#include "api/fixtures.h"
#include "support/oracle.h"

namespace jetpeg::test {
namespace {

auto throws(jetpeg_status status, const std::string& text) {
  return testing::Throws<Error>(testing::AllOf(testing::Property(&Error::status, status),
                                               testing::Property(&Error::what, HasSubstr(text))));
}

TEST(Wrapper, CheckThrowsOnlyForErrors) {
  for (const jetpeg_status status : {JETPEG_OK, JETPEG_PENDING, JETPEG_SOME_FAILED}) {
    EXPECT_EQ(check(status), status);
  }
  EXPECT_THROW(check(JETPEG_ERROR_INVALID_ARGUMENT), Error);
}

TEST(Wrapper, WrongCallsThrowWithTheirCause) {
  EXPECT_THAT([] { make_request("rbg"); }, throws(JETPEG_ERROR_INVALID_ARGUMENT, "rbg"));
  EXPECT_THAT([] { read_info({}); }, throws(JETPEG_ERROR_NOT_JPEG, "empty"));
  EXPECT_THAT([] { make_context(5000); }, throws(JETPEG_ERROR_INVALID_ARGUMENT, "1024"));
  const jetpeg_output output = get_output(read_info(sample_file()), make_request("y"));
  std::vector<uint8_t> small(output.total_bytes - 1);
  EXPECT_THAT([&] { make_item(sample_file(), nullptr, output, small); },
              throws(JETPEG_ERROR_BUFFER_TOO_SMALL, "3072"));
}

TEST(Wrapper, DecodeImageGivesPlaneAfterPlane) {
  const Image image = Context().decode_image(sample_file(), make_request("i420"));
  std::vector<uint8_t> expected;
  for (const Plane& plane : oracle_decode(sample_file(), OracleOutput::kRaw).planes) {
    expected.insert(expected.end(), plane.bytes.begin(), plane.bytes.end());
  }
  EXPECT_EQ(image.output.plane_count, 3);
  EXPECT_EQ(image.pixels, expected);
}

TEST(Wrapper, DecodeImageThrowsIfTheImageFails) {
  const FileView cut = FileView(sample_file()).first(800);
  auto request = make<jetpeg_request>();
  const jetpeg_result result = Context().decode_image(cut, request).result;
  EXPECT_NE(result.warnings & JETPEG_WARNING_TRUNCATED, 0);
  request.flags = JETPEG_STRICT;
  EXPECT_THAT([&] { return Context().decode_image(cut, request); },
              throws(JETPEG_ERROR_DAMAGED, result.message));
}

TEST(Wrapper, ABadImageInABatchDoesNotThrow) {
  Batch batch({{}, sample_file()});
  batch.results = Context().decode(batch.items);
  EXPECT_EQ(batch.results.at(0).status, JETPEG_ERROR_NOT_JPEG);
  EXPECT_TRUE(batch.is_right(1));
  EXPECT_TRUE(Context().decode({}).empty());
}

TEST(Wrapper, JobsPollWaitCancelAndMove) {
  const Context context = make_context(1);
  Batch batch = Batch::of(2);
  HeldJob held(context);
  Job cancelled = context.decode_async(batch.items);
  Job first = context.decode_async(batch.items);
  EXPECT_FALSE(first.done());
  Job moved = std::move(first);
  cancelled.cancel();
  held.release();
  EXPECT_TRUE(moved.wait_for(std::chrono::hours(1)));
  EXPECT_TRUE(moved.done());
  batch.results = moved.wait();
  EXPECT_TRUE(batch.all_right());
  EXPECT_EQ(cancelled.wait().at(1).status, JETPEG_ERROR_CANCELLED);
}

TEST(Wrapper, DroppingOrReplacingAJobWaitsForIt) {
  const Context context = make_context(2);
  Batch first = Batch::of(8, 300, 200);
  Batch second = Batch::of(8, 300, 200);
  std::atomic<int> calls = 0;
  auto count = [&](jetpeg_status) { ++calls; };
  const jetpeg_batch_options options = calling(count);
  {
    Job job = context.decode_async(first.items, &options);
    job = context.decode_async(second.items, &options);
    EXPECT_GE(calls, 1);
  }
  EXPECT_EQ(calls, 2);
}

}  // namespace
}  // namespace jetpeg::test
