// Some drivers keep a core busy in clWaitForEvents and clFinish, so the library sleeps elsewhere.
#include <atomic>
#include <chrono>
#include <future>
#include <mutex>

#include "opencl/harness.h"

namespace {

using Callback = void(CL_CALLBACK*)(cl_event, cl_int, void*);

enum class Callbacks : uint8_t { kPrompt, kLate, kRefused };

struct LateCallback {
  Callback function;
  void* user_data;
};

std::atomic<int> waiters_in_driver = 0;
std::atomic<Callbacks> callbacks = Callbacks::kPrompt;
std::atomic<cl_event> gate_of_reads = nullptr;
std::mutex late_mutex;
std::vector<LateCallback> late_callbacks;

template <class Wait>
cl_int count_waiter(const Wait& wait) {
  ++waiters_in_driver;
  const cl_int status = wait();
  --waiters_in_driver;
  return status;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
cl_int clWaitForEvents(cl_uint count, const cl_event* events) {
  return count_waiter([&] { return REAL(clWaitForEvents)(count, events); });
}

cl_int clFinish(cl_command_queue queue) {
  return count_waiter([&] { return REAL(clFinish)(queue); });
}

cl_int clSetEventCallback(cl_event event, cl_int state, Callback function, void* user_data) {
  if (callbacks == Callbacks::kPrompt) {
    return REAL(clSetEventCallback)(event, state, function, user_data);
  }
  if (callbacks == Callbacks::kRefused) return CL_OUT_OF_RESOURCES;
  const std::lock_guard lock(late_mutex);
  late_callbacks.push_back({function, user_data});
  return CL_SUCCESS;
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem from, cl_bool blocks, size_t offset,
                           size_t bytes, void* to, cl_uint wait_count, const cl_event* wait_events,
                           cl_event* done) {
  cl_event gate = gate_of_reads;
  return REAL(clEnqueueReadBuffer)(queue, from, blocks, offset, bytes, to,
                                   gate != nullptr ? 1 : wait_count,
                                   gate != nullptr ? &gate : wait_events, done);
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

namespace jetpeg::test {
namespace {

class Waiting : public OpenclTest, public testing::WithParamInterface<Callbacks> {
 protected:
  // `work` waits for a read from the device, which is held back for a while.
  template <class Work>
  static void expect_to_sleep(const Work& work) {
    work();  // allocates, and compiles the kernels
    const Owned<cl_event> gate(clCreateUserEvent(shared_cl_context(), nullptr), clReleaseEvent);
    callbacks = GetParam();
    gate_of_reads = gate.get();
    auto done = std::async(std::launch::async, work);
    // Gives a wait in the driver the time to show. A slow machine cannot fail this.
    EXPECT_EQ(done.wait_for(std::chrono::milliseconds(200)), std::future_status::timeout);
    EXPECT_EQ(waiters_in_driver, 0);
    check_cl(clSetUserEventStatus(gate.get(), CL_COMPLETE));
    done.get();
  }

  void TearDown() override {
    callbacks = Callbacks::kPrompt;
    gate_of_reads = nullptr;
    for (const auto& [function, user_data] : std::exchange(late_callbacks, {})) {
      function(nullptr, CL_COMPLETE, user_data);
    }
  }
};

constexpr const char* kNames[] = {"PromptCallback", "LateCallback", "NoCallback"};
INSTANTIATE_TEST_SUITE_P(, Waiting,
                         testing::Values(Callbacks::kPrompt, Callbacks::kLate, Callbacks::kRefused),
                         [](const auto& mode) { return kNames[mode.index]; });

TEST_P(Waiting, ForABatchSleeps) {
  const File file = make_jpeg({});
  const File pixels = Context().decode_image(file).pixels;
  expect_to_sleep([&] { EXPECT_TRUE(shared_decoder().decode_image(file).pixels == pixels); });
}

TEST_P(Waiting, ForACopySleeps) {
  const File written = {1, 2, 3};
  const Memory memory = shared_decoder().allocate(written.size());
  memory.write(0, written);
  expect_to_sleep([&] {
    File read(written.size());
    memory.read(0, read);
    EXPECT_EQ(read, written);
  });
}

}  // namespace
}  // namespace jetpeg::test
