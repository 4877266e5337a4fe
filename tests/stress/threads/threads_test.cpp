// Contexts and jobs under many threads. ThreadSanitizer judges the most, but any build runs these.
#include <atomic>
#include <deque>
#include <latch>
#include <optional>
#include <thread>

#include "stress/work.h"
#include "support/jpeg_maker.h"

namespace jetpeg::test {
namespace {

// Runs `body(index)` on that many threads, which start together.
void in_parallel(size_t count, const std::function<void(size_t)>& body) {
  std::latch start(static_cast<ptrdiff_t>(count));
  std::vector<std::jthread> threads(count);
  for (size_t i = 0; i < count; ++i) {
    threads[i] = std::jthread([&, i] {
      start.arrive_and_wait();
      body(i);
    });
  }
}

bool has_run(jetpeg_status status) { return status == JETPEG_OK || status == JETPEG_SOME_FAILED; }

class Threads : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (const char* problem = problem_with(GetParam())) GTEST_SKIP() << problem;
    context_.emplace(options_for(GetParam(), 3));
    for (size_t i = 0; i < 2 * kCalls.size(); ++i) works_.emplace_back(kCalls[i % kCalls.size()]);
  }

  jetpeg_context* context() { return context_->get(); }

  std::vector<jetpeg_job*> start_all(const jetpeg_batch_options* options = nullptr) {
    std::vector<jetpeg_job*> jobs(works_.size());
    for (size_t i = 0; i < jobs.size(); ++i) {
      EXPECT_EQ(works_[i].start(context(), options, &jobs[i]), JETPEG_OK);
    }
    return jobs;
  }

  void expect_all_right(jetpeg_status excuse = JETPEG_PENDING) {
    for (const Work& work : works_) EXPECT_TRUE(work.is_right(excuse));
  }

  std::deque<Work> works_;
  std::optional<Context> context_;
};

TEST_P(Threads, ShareAContext) {
  in_parallel(works_.size(), [&](size_t i) {
    for (int round = 0; round < 2; ++round) {
      EXPECT_TRUE(has_run(works_[i].run(context())));
      EXPECT_TRUE(works_[i].is_right());
    }
  });
}

TEST_P(Threads, StartAndStopTracesAroundWorkInFlight) {
  ASSERT_EQ(jetpeg_trace_start("/dev/null", 0), JETPEG_OK);
  for (jetpeg_job* job : start_all()) {
    jetpeg_job_destroy(job);
    EXPECT_EQ(jetpeg_trace_stop(nullptr), JETPEG_OK);
    EXPECT_EQ(jetpeg_trace_start("/dev/null", 0), JETPEG_OK);
  }
  EXPECT_EQ(jetpeg_trace_stop(nullptr), JETPEG_OK);
  expect_all_right();
}

TEST_P(Threads, HaveAContextEach) {
  in_parallel(3, [&](size_t i) {
    EXPECT_TRUE(has_run(works_[i].run(Context(options_for(GetParam(), 2)).get())));
    EXPECT_TRUE(works_[i].is_right());
  });
}

TEST_P(Threads, OverlapBatchesAndWaitForEachOthers) {
  const std::vector<jetpeg_job*> jobs = start_all();
  in_parallel(3, [&](size_t thread) {
    for (size_t i = jobs.size(); i-- != 0;) {
      while (thread == 0 && jetpeg_job_poll(jobs[i]) == JETPEG_PENDING) std::this_thread::yield();
      while (thread == 1 && jetpeg_job_wait_for(jobs[i], 1) == JETPEG_PENDING) {
      }
      EXPECT_TRUE(has_run(jetpeg_job_wait(jobs[i])));
      EXPECT_TRUE(works_[i].is_right());
    }
  });
  for (jetpeg_job* job : jobs) jetpeg_job_destroy(job);
}

TEST_P(Threads, TrimAndInspectAContextAtWork) {
  for (jetpeg_job* job : start_all()) {
    do {
      jetpeg_context_trim(context());
      jetpeg_context_scratch_bytes(context());
      EXPECT_EQ(context_->counters().struct_size, sizeof(jetpeg_counters));
      EXPECT_NE(context_->allocate(64).get(), nullptr);
    } while (jetpeg_job_wait_for(job, 1) == JETPEG_PENDING);
    jetpeg_job_destroy(job);
  }
  expect_all_right();
}

TEST_P(Threads, CancelJobsThatOthersWaitFor) {
  const std::vector<jetpeg_job*> jobs = start_all();
  in_parallel(2, [&](size_t thread) {
    for (size_t i = 0; i < jobs.size(); ++i) {
      if (thread == 0) jetpeg_job_cancel(jobs[jobs.size() - 1 - i]);
      if (thread == 1) {
        EXPECT_TRUE(has_run(jetpeg_job_wait(jobs[i])));
      }
    }
  });
  for (jetpeg_job* job : jobs) jetpeg_job_destroy(job);
  expect_all_right(JETPEG_ERROR_CANCELLED);
}

TEST_P(Threads, DestroyAContextWithWorkInFlight) {
  std::atomic<size_t> done = 0;
  auto options = make<jetpeg_batch_options>();
  options.on_done = [](void* count, jetpeg_status) { ++*static_cast<decltype(done)*>(count); };
  options.user_data = &done;
  const std::vector<jetpeg_job*> jobs = start_all(&options);
  in_parallel(2, [&](size_t thread) {
    if (thread == 0) {
      context_.reset();
      EXPECT_EQ(done, jobs.size());
      expect_all_right();
      return;
    }
    for (jetpeg_job* job : jobs) EXPECT_TRUE(has_run(jetpeg_job_wait(job)));
  });
  for (jetpeg_job* job : jobs) jetpeg_job_destroy(job);
}

TEST_P(Threads, DestroyAContextWhoseCallbacksSubmitMore) {
  struct Chain {
    static void go_on(void* data, jetpeg_status /*status*/) {
      auto& chain = *static_cast<Chain*>(data);
      const size_t index = chain.next++;
      if (index >= chain.works.size()) return;
      auto options = make<jetpeg_batch_options>();
      options.on_done = go_on;
      options.user_data = data;
      EXPECT_EQ(chain.works[index].start(chain.context, &options, nullptr), JETPEG_OK);
    }
    jetpeg_context* context;
    std::deque<Work>& works;
    std::atomic<size_t> next = 0;
  } chain{context(), works_};
  for (int strand = 0; strand < 2; ++strand) Chain::go_on(&chain, JETPEG_OK);
  context_.reset();
  expect_all_right();
}

INSTANTIATE_TEST_SUITE_P(, Threads, testing::Values("cpu", "opencl"),
                         [](const auto& each) { return each.param; });

TEST(ProgressiveImage, IsSharedByThreads) {
  const File file = make_jpeg({.width = 832, .height = 424, .sampling = k444, .progressive = true});
  EXPECT_TRUE(Context(options_for("cpu", 3)).decode_image(file).pixels ==
              Context(options_for("cpu", 1)).decode_image(file).pixels);
}

TEST(LastError, IsEachThreadsOwn) {
  in_parallel(4, [](size_t thread) {
    const std::string name = "format " + std::to_string(thread);
    auto request = make<jetpeg_request>();
    for (int round = 0; round < 50; ++round) {
      EXPECT_EQ(jetpeg_request_set_format(&request, name.c_str()), JETPEG_ERROR_INVALID_ARGUMENT);
      EXPECT_NE(std::string(jetpeg_last_error()).find(name), std::string::npos);
    }
  });
}

#ifdef __SANITIZE_THREAD__
TEST(SanitizerDeathTest, SeesARaceInsideTheLibrary) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto race = [] {
    auto request = make<jetpeg_request>();
    std::atomic<int> turn = 0;
    // In turns that order nothing, since the sanitizer can miss accesses at the very same time.
    in_parallel(2, [&](size_t thread) {
      while (turn.load(std::memory_order_relaxed) != static_cast<int>(thread)) {
      }
      jetpeg_request_set_format(&request, "rgb");
      turn.store(1, std::memory_order_relaxed);
    });
    std::exit(0);
  };
  EXPECT_DEATH(race(), "data race");
}
#endif

}  // namespace
}  // namespace jetpeg::test
