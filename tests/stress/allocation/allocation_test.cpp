// Each of a call's allocations fails in its turn. LeakSanitizer looks for what is left behind.
#include <gmock/gmock.h>

#include <atomic>

#include "fuzz/every_kind.h"
#include "stress/failing_allocator.h"
#include "stress/work.h"

namespace jetpeg::test {
namespace {

using testing::AnyOf;
constexpr jetpeg_status kNoMemory = JETPEG_ERROR_OUT_OF_MEMORY;

// Calls `attempt` with its first allocation failing, then its second, until it needs no more. Then
// again, with the memory staying full. `judge` gets each status, and may allocate.
void fail_each_allocation(const std::function<jetpeg_status()>& attempt,
                          const std::function<void(jetpeg_status)>& judge) {
  for (const bool stays_full : {false, true}) {
    int64_t successes = 0;
    for (;; ++successes) {
      SCOPED_TRACE(testing::Message() << "after " << successes << ", stays full: " << stays_full);
      jetpeg_test_fail_allocations(successes, stays_full);
      const jetpeg_status status = attempt();
      const bool has_failed = jetpeg_test_stop_failing();
      if (status == kNoMemory) {
        EXPECT_TRUE(has_failed);
        EXPECT_STRNE(jetpeg_last_error(), "");
      }
      judge(status);
      if (testing::Test::HasFailure()) return;
      if (!has_failed) break;
    }
    EXPECT_GT(successes, 0) << "no allocation was made to fail";
  }
}

struct Case {
  std::string device;
  uint32_t threads;
  bool is_async;
};

class BatchAllocation : public testing::TestWithParam<std::tuple<Case, Call>> {};

// The callback must come once if the job starts, and else never.
jetpeg_status run_async(Work& work, jetpeg_context* context) {
  std::atomic<int> calls = 0;
  auto options = make<jetpeg_batch_options>();
  options.on_done = [](void* count, jetpeg_status) { ++*static_cast<decltype(calls)*>(count); };
  options.user_data = &calls;
  jetpeg_job* job = nullptr;
  const jetpeg_status started = work.start(context, &options, &job);
  EXPECT_EQ(job != nullptr, started == JETPEG_OK);
  const jetpeg_status status = job != nullptr ? jetpeg_job_wait(job) : started;
  jetpeg_job_destroy(job);
  EXPECT_EQ(calls, started == JETPEG_OK ? 1 : 0);
  return status;
}

TEST_P(BatchAllocation, FailsCleanlyAndLeavesTheContextUsable) {
  const Case setting = std::get<Case>(GetParam());
  if (const char* problem = problem_with(setting.device)) GTEST_SKIP() << problem;
  Work work(std::get<Call>(GetParam()));
  const Context context(options_for(setting.device, setting.threads));
  bool was_refused = false;
  fail_each_allocation(
      [&] { return setting.is_async ? run_async(work, context.get()) : work.run(context.get()); },
      [&](jetpeg_status status) {
        EXPECT_THAT(status, AnyOf(JETPEG_OK, JETPEG_SOME_FAILED, kNoMemory));
        if (status != kNoMemory) {
          EXPECT_TRUE(work.is_right(kNoMemory));
          EXPECT_FALSE(status == JETPEG_OK && work.has_result(kNoMemory));
          was_refused |= work.has_result(kNoMemory);
        }
        // With the scratch as the failure left it; then without, so that the next turn allocates.
        work.run(context.get());
        EXPECT_TRUE(work.is_right());
        jetpeg_context_trim(context.get());
      });
  EXPECT_TRUE(was_refused);
}

INSTANTIATE_TEST_SUITE_P(, BatchAllocation,
                         testing::Combine(testing::Values(Case{"cpu", 1, false},
                                                          Case{"cpu", 3, true},
                                                          Case{"opencl", 1, true}),
                                          testing::ValuesIn(kCalls)),
                         [](const auto& each) {
                           const Case& setting = std::get<Case>(each.param);
                           return setting.device + std::to_string(setting.threads) + "_" +
                                  name_of(std::get<Call>(each.param));
                         });

// From its creation to its end, which includes starting its threads.
TEST(Allocation, ThroughoutAContextsLife) {
  Work work(Call::kResize);
  const jetpeg_context_options options = options_for("cpu", 3);
  fail_each_allocation(
      [&] {
        jetpeg_context* context = nullptr;
        void* memory = nullptr;
        auto device = make<jetpeg_device_info>();
        jetpeg_status status = jetpeg_context_create(&options, &context);
        EXPECT_EQ(context != nullptr, status == JETPEG_OK);
        if (status == JETPEG_OK) status = jetpeg_context_get_device(context, &device);
        if (status == JETPEG_OK) status = jetpeg_memory_allocate(context, 100, &memory);
        if (status == JETPEG_OK) status = run_async(work, context);
        jetpeg_memory_free(context, memory);
        jetpeg_context_destroy(context);
        return status;
      },
      [&](jetpeg_status status) {
        if (status == kNoMemory) return;
        EXPECT_THAT(status, AnyOf(JETPEG_OK, JETPEG_SOME_FAILED));
        EXPECT_TRUE(work.is_right(kNoMemory));
      });
}

TEST(Allocation, WhileReadingHeadersOrWordingARefusal) {
  std::vector<File> files = files_of_every_kind();
  files.push_back({'n', 'o'});
  for (const File& file : files) {
    auto item = make<jetpeg_transcode_item>();
    item.data = file.data();
    item.size = file.size();
    item.flags = JETPEG_KEEP_METADATA;
    size_t right_bound = 0;
    const jetpeg_status right = jetpeg_get_transcode_bound(&item, &right_bound);
    size_t bound = 0;
    fail_each_allocation([&] { return jetpeg_get_transcode_bound(&item, &bound); },
                         [&](jetpeg_status status) {
                           EXPECT_THAT(status, AnyOf(right, kNoMemory));
                           EXPECT_TRUE(status != JETPEG_OK || bound == right_bound);
                         });
  }
}

}  // namespace
}  // namespace jetpeg::test
