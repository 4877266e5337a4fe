#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <optional>

#include "api/fixtures.h"

namespace jetpeg::test {
namespace {

// Runs `body` in a forked child, whose failed expectations, crash or hang fail the test.
template <class Body>
void in_child(Body body) {
  std::fflush(nullptr);
  const pid_t child = fork();
  ASSERT_GE(child, 0);
  if (child == 0) {
    alarm(60);
    body();
    std::fflush(nullptr);
    _exit(testing::Test::HasFailure() ? 1 : 0);
  }
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
}

void expect_to_work(const Context& context) {
  Batch blocking = Batch::of(6);
  EXPECT_EQ(blocking.decode(context), JETPEG_OK);
  EXPECT_TRUE(blocking.all_right());
  Batch async = Batch::of(6);
  jetpeg_job_destroy(async.submit(context));
  EXPECT_TRUE(async.all_right());
}

class Fork : public testing::Test {
#ifdef __SANITIZE_THREAD__
  void SetUp() override { GTEST_SKIP() << "ThreadSanitizer allows no new thread after a fork"; }
#endif
};

TEST_F(Fork, WithIdleWorkers) {
  std::optional<Context> context = make_context(3);
  expect_to_work(*context);
  in_child([&] {
    expect_to_work(*context);
    in_child([&] { expect_to_work(*context); });
    context.reset();
    expect_to_work(make_context(2));
  });
  expect_to_work(*context);
}

TEST_F(Fork, ChildMayDestroyAContextThatItNeverUsed) {
  std::optional<Context> context = make_context(3);
  expect_to_work(*context);
  in_child([&] { context.reset(); });
}

TEST_F(Fork, FinishedJobKeepsItsStatus) {
  const Context context = make_context(2);
  Batch batch = Batch::of(2);
  jetpeg_job* job = batch.submit(context);
  ASSERT_EQ(jetpeg_job_wait(job), JETPEG_OK);
  in_child([&] { EXPECT_EQ(jetpeg_job_wait(job), JETPEG_OK); });
  jetpeg_job_destroy(job);
}

TEST_F(Fork, UnfinishedJobsAreCancelledInTheChildOnly) {
  std::optional<Context> context = make_context(1);
  HeldJob held(*context);
  Batch batch = Batch::of(3);
  jetpeg_job* job = batch.submit(*context);
  in_child([&] {
    EXPECT_EQ(jetpeg_job_poll(job), JETPEG_ERROR_CANCELLED);
    EXPECT_EQ(jetpeg_job_wait(job), JETPEG_ERROR_CANCELLED);
    EXPECT_EQ(jetpeg_job_wait_for(held.get(), UINT32_MAX), JETPEG_ERROR_CANCELLED);
    expect_to_work(*context);
    EXPECT_TRUE(batch.untouched(0));
    jetpeg_job_cancel(job);
    jetpeg_job_destroy(job);
    context.reset();
  });
  held.release();
  EXPECT_EQ(jetpeg_job_wait(job), JETPEG_OK);
  EXPECT_TRUE(batch.all_right());
  jetpeg_job_destroy(job);
}

TEST_F(Fork, WhileWorkersDecode) {
  const Context context = make_context(3);
  Batch batch = Batch::of(60, 200, 150);
  // Warm, because a sanitizer's allocator may stay locked in the child if a worker is inside it.
  for (int i = 0; i < 3; ++i) jetpeg_job_destroy(batch.submit(context));
  for (int round = 0; round < 8; ++round) {
    jetpeg_job* job = batch.submit(context);
    in_child([&] {
      EXPECT_THAT(jetpeg_job_wait(job), testing::AnyOf(JETPEG_OK, JETPEG_ERROR_CANCELLED));
      jetpeg_job_destroy(job);
      expect_to_work(context);
    });
    EXPECT_EQ(jetpeg_job_wait(job), JETPEG_OK);
    jetpeg_job_destroy(job);
  }
  EXPECT_TRUE(batch.all_right());
}

}  // namespace
}  // namespace jetpeg::test
