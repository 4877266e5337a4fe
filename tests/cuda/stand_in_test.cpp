// The CUDA back end, through the public API, on the stand-in driver. No kernel runs here.
#include "cuda/stand_in/stand_in.h"

#include <gmock/gmock.h>
#include <jetpeg/cuda.h>

#include <algorithm>
#include <cstdio>
#include <functional>
#include <jetpeg/jetpeg.hpp>
#include <list>
#include <map>
#include <thread>

#include "support/jpeg_maker.h"

extern "C" jetpeg_queue default_queue_of_a_per_thread_file();

namespace jetpeg::test {
namespace {

using stand_in::Work;
using testing::Contains;
using testing::Each;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr size_t kImageBytes = size_t{64} * 48 * 3;

const File& sample_file() {
  static const File file = make_jpeg({.width = 64, .height = 48});
  return file;
}

jetpeg_context_options options_for(const char* device) {
  auto options = make<jetpeg_context_options>();
  options.device = device;
  options.threads = 1;
  return options;
}

jetpeg_batch_options on(CUstream stream) {
  auto options = make<jetpeg_batch_options>();
  options.queue = jetpeg_cuda_queue(stream);
  return options;
}

jetpeg_decode_item item_at(void* pointer) {
  const jetpeg_output output = get_output(read_info(sample_file()), make<jetpeg_request>());
  auto item = make<jetpeg_decode_item>();
  item.data = sample_file().data();
  item.size = sample_file().size();
  check(jetpeg_cuda_place_planes(&output, pointer, 0, kImageBytes, &item));
  return item;
}

jetpeg_decode_item item_at(CUdeviceptr address) { return item_at(jetpeg_cuda_pointer(address)); }

jetpeg_decode_item host_item(std::vector<uint8_t>& pixels) {
  pixels.assign(kImageBytes, 1);
  jetpeg_decode_item item = item_at(pixels.data());
  item.memory = JETPEG_MEMORY_HOST;
  return item;
}

// What a call throws, or else what a result holds.
struct Outcome {
  jetpeg_status status = JETPEG_OK;
  std::string message;
};

std::ostream& operator<<(std::ostream& out, const Outcome& outcome) {
  return out << jetpeg_status_name(outcome.status) << ": " << outcome.message;
}

Outcome attempt(const std::function<void()>& action) {
  try {
    action();
    return {};
  } catch (const Error& error) {
    return {error.status(), error.what()};
  }
}

void throw_first_error(const std::vector<jetpeg_result>& results) {
  for (const jetpeg_result& result : results) {
    if (result.status != JETPEG_OK) throw Error(result.status, result.message);
  }
}

Outcome decode(const Context& context, const jetpeg_decode_item& item,
               const jetpeg_batch_options& options = make<jetpeg_batch_options>()) {
  return attempt([&] { throw_first_error(context.decode({&item, 1}, &options)); });
}

testing::Matcher<Outcome> is(jetpeg_status status, const std::string& text = "") {
  return testing::FieldsAre(status, HasSubstr(text));
}

std::vector<Work> work_named(const std::string& name) {
  std::vector<Work> work = stand_in::report().work;
  std::erase_if(work, [&](const Work& one) { return one.name != name; });
  return work;
}

Work last(const std::string& name) {
  const std::vector<Work> work = work_named(name);
  return work.at(work.size() - 1);
}

size_t count_calls(const std::string& name) {
  return std::ranges::count(stand_in::report().calls, name);
}

void expect_clean_driver() {
  const stand_in::Report report = stand_in::report();
  EXPECT_THAT(report.complaints, IsEmpty());
  EXPECT_THAT(report.alive, IsEmpty());
}

// A program's own use of a card: a stream and some memory in its primary context.
class Caller {
 public:
  explicit Caller(CUdevice device = 0) : device_(device) {
    cuDevicePrimaryCtxRetain(&context, device);
    inside([&] {
      cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING);
      cuMemAlloc(&memory, kImageBytes);
    });
  }
  Caller(const Caller&) = delete;
  Caller& operator=(const Caller&) = delete;
  ~Caller() {
    inside([&] {
      cuMemFree(memory);
      cuStreamDestroy(stream);
    });
    cuDevicePrimaryCtxRelease(device_);
  }

  void inside(const std::function<void()>& action) const {
    const bool pushed = cuCtxPushCurrent(context) == CUDA_SUCCESS;
    action();
    if (pushed) cuCtxPopCurrent(nullptr);
  }

  Work add_work(CUstream to, bool is_held = false) const {
    Work work{};
    inside([&] { work = stand_in::add_work(to, is_held); });
    return work;
  }

  CUcontext context = nullptr;
  CUstream stream = nullptr;
  CUdeviceptr memory = 0;

 private:
  CUdevice device_;
};

// Every test also checks that the driver had no complaint and got everything back.
class CudaStandIn : public testing::Test {
 protected:
  void SetUp() override {
    stand_in::reset();
    ASSERT_STREQ(jetpeg_backend_problem(JETPEG_BACKEND_CUDA), nullptr);
  }
  void TearDown() override { expect_clean_driver(); }
};

// ---- The stand-in itself

TEST_F(CudaStandIn, NoticesLeaksRacesOverrunsAndMissingContexts) {
  {
    const Caller caller;
    const Caller other;
    EXPECT_THAT(stand_in::report().alive, testing::IsSupersetOf({"stream", "device memory"}));
    std::vector<uint8_t> bytes(kImageBytes);
    cuMemcpyHtoDAsync(caller.memory, bytes.data(), 1, caller.stream);
    caller.inside([&] {
      cuMemcpyHtoDAsync(caller.memory + 1, bytes.data(), kImageBytes, caller.stream);
      cuMemcpyHtoDAsync(caller.memory, bytes.data(), 1, caller.stream);
      cuMemcpyHtoDAsync(caller.memory, bytes.data(), 1, other.stream);
    });
  }
  EXPECT_THAT(stand_in::report().complaints,
              testing::ElementsAre(HasSubstr("no live context"), HasSubstr("out of bounds"),
                                   HasSubstr("races"), HasSubstr("in use"), HasSubstr("in use")));
  stand_in::reset();
}

// ---- Contexts

TEST_F(CudaStandIn, DescribesTheChosenCard) {
  const jetpeg_device_info info = Context(options_for("cuda:1")).device();
  EXPECT_STREQ(info.id, "cuda:1");
  EXPECT_STREQ(info.name, "Stand-in 1");
  EXPECT_THAT(info.driver, HasSubstr("CUDA " + std::to_string(CUDA_VERSION / 1000)));
  EXPECT_EQ(info.compute_units, 41U);
  EXPECT_EQ(info.memory_bytes, stand_in::Machine().memory_bytes);
}

TEST_F(CudaStandIn, RefusesACardThatIsAbsentOrTooOld) {
  EXPECT_THAT(attempt([] { const Context context(options_for("cuda:2")); }),
              is(JETPEG_ERROR_DEVICE_UNAVAILABLE, "cuda:2"));
  stand_in::machine().cards[1] = 35;
  EXPECT_THAT(attempt([] { const Context context(options_for("cuda:1")); }),
              is(JETPEG_ERROR_DEVICE_UNAVAILABLE, "compute capability 3.5"));
}

TEST_F(CudaStandIn, LeavesTheCallersContextCurrent) {
  const Caller first(0), second(1);
  first.inside([&] {
    EXPECT_THAT(decode(Context(options_for("cuda:1")), item_at(second.memory), on(second.stream)),
                is(JETPEG_OK));
    CUcontext current = nullptr;
    cuCtxGetCurrent(&current);
    EXPECT_EQ(current, first.context);
  });
}

TEST_F(CudaStandIn, ThreadsShareAContext) {
  auto options = options_for("cuda");
  options.threads = 3;
  const Context context(options);
  std::vector<std::jthread> threads(6);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      const Caller caller;
      for (int i = 0; i < 4; ++i) {
        EXPECT_THAT(decode(context, item_at(caller.memory), on(caller.stream)), is(JETPEG_OK));
        if (i == 1) jetpeg_context_trim(context.get());
      }
    });
  }
}

// ---- Streams

TEST_F(CudaStandIn, WritesPlanesInTheOrderOfAnyKindOfStream) {
  const Caller caller;
  const Context context(options_for("cuda"));
  const jetpeg_decode_item item = item_at(caller.memory);
  const std::vector<CUstream> streams = {caller.stream, CU_STREAM_PER_THREAD, CU_STREAM_LEGACY,
                                         nullptr};
  for (CUstream stream : streams) {
    SCOPED_TRACE(stream);
    const Work before = caller.add_work(stream, true);
    const jetpeg_batch_options options = on(stream);
    Job job = context.decode_async({&item, 1}, &options);
    const Work after = caller.add_work(stream);
    EXPECT_FALSE(job.done());
    stand_in::release_held_work();
    EXPECT_EQ(job.wait()[0].status, JETPEG_OK);
    EXPECT_TRUE(last("jp_write_planes").follows(before));
    EXPECT_TRUE(after.follows(last("jp_write_planes")));
    EXPECT_FALSE(last("jp_idct").follows(before)) << "only the planes need to wait";
  }
}

TEST_F(CudaStandIn, LeavesOtherStreamsAlone) {
  const Caller caller;
  const Work before = caller.add_work(CU_STREAM_LEGACY);
  EXPECT_THAT(
      decode(Context(options_for("cuda")), item_at(caller.memory), on(CU_STREAM_PER_THREAD)),
      is(JETPEG_OK));
  EXPECT_FALSE(last("jp_write_planes").follows(before));
  EXPECT_FALSE(caller.add_work(CU_STREAM_LEGACY).follows(last("jp_write_planes")));
}

TEST_F(CudaStandIn, NullIsTheDefaultStreamOfTheCallersFile) {
  EXPECT_EQ(jetpeg_cuda_queue(nullptr).handle, nullptr);
  EXPECT_EQ(default_queue_of_a_per_thread_file().handle, CU_STREAM_PER_THREAD);
}

TEST_F(CudaStandIn, OrdersEveryPartOfASplitBatch) {
  const Caller caller;
  auto options = options_for("cuda");
  {
    const Context context(options);
    ASSERT_THAT(decode(context, item_at(caller.memory)), is(JETPEG_OK));
    options.max_scratch_bytes = 3 * context.counters().device_bytes;
  }
  const Context context(options);
  const Work before = caller.add_work(caller.stream);
  const jetpeg_batch_options batch = on(caller.stream);
  std::vector<jetpeg_decode_item> items;
  std::ranges::generate_n(std::back_inserter(items), 24,
                          [] { return item_at(stand_in::map_range(kImageBytes)); });
  Job job = context.decode_async(items, &batch);
  const Work after = caller.add_work(caller.stream);
  throw_first_error(job.wait());
  const std::vector<Work> writes = work_named("jp_write_planes");
  EXPECT_GT(writes.size(), 5U);
  for (const Work& write : std::span(writes).subspan(1)) {
    EXPECT_TRUE(write.follows(before) && after.follows(write)) << write.id;
  }
}

TEST_F(CudaStandIn, ReusesScratchOnlyAfterItsWork) {
  const Caller first, second;
  const Context context(options_for("cuda"));
  std::list<Job> jobs;
  for (const Caller* caller : {&first, &second}) {
    caller->add_work(caller->stream, true);
    const jetpeg_decode_item item = item_at(caller->memory);
    const jetpeg_batch_options options = on(caller->stream);
    jobs.push_back(context.decode_async({&item, 1}, &options));
  }
  jetpeg_context_trim(context.get());
  stand_in::release_held_work();
  jobs.clear();
  const std::vector<Work> writes = work_named("jp_write_planes");
  EXPECT_NE(writes.at(0).address, writes.at(1).address);
  EXPECT_FALSE(last("upload").follows(writes.at(0))) << "an upload overlaps the previous batch";

  const size_t allocations = count_calls("cuMemAlloc_v2") + count_calls("cuMemHostAlloc");
  EXPECT_THAT(decode(context, item_at(first.memory), on(first.stream)), is(JETPEG_OK));
  EXPECT_EQ(count_calls("cuMemAlloc_v2") + count_calls("cuMemHostAlloc"), allocations);
}

TEST_F(CudaStandIn, RefusesQueuesThatItCannotUse) {
  const Caller caller(0), other(1);
  const Context context(options_for("cuda:0"));
  const jetpeg_decode_item item = item_at(caller.memory);
  EXPECT_THAT(decode(context, item, on(other.stream)),
              is(JETPEG_ERROR_INVALID_ARGUMENT, "another card"));
  jetpeg_batch_options options = on(caller.stream);
  options.queue.done_event = &options;
  EXPECT_THAT(decode(context, item, options), is(JETPEG_ERROR_INVALID_ARGUMENT, "OpenCL"));
  stand_in::capture_graph(caller.stream);
  EXPECT_THAT(decode(context, item, on(caller.stream)), is(JETPEG_ERROR_INVALID_ARGUMENT, "graph"));
  stand_in::capture_graph(nullptr);
  EXPECT_THAT(stand_in::report().work, IsEmpty());
}

TEST_F(CudaStandIn, SparesAGraphThatIsBeingCapturedOnAnotherStream) {
  const Caller caller, capturer;
  stand_in::capture_graph(capturer.stream);
  EXPECT_THAT(decode(Context(options_for("cuda")), item_at(caller.memory), on(caller.stream)),
              is(JETPEG_OK));
  stand_in::capture_graph(nullptr);
}

// ---- Memory

TEST_F(CudaStandIn, HostPlanesGetWhatWasDownloaded) {
  std::vector<uint8_t> pixels;
  EXPECT_THAT(decode(Context(options_for("cuda")), host_item(pixels)), is(JETPEG_OK));
  EXPECT_THAT(pixels, Each(0));
  EXPECT_TRUE(last("download").follows(last("jp_write_planes")));
}

TEST_F(CudaStandIn, LaunchesAsManyKernelsForManyBuffersAsForOne) {
  const Context context(options_for("cuda"));
  std::vector items = {item_at(stand_in::map_range(kImageBytes))};
  throw_first_error(context.decode(items));
  const size_t launches = count_calls("cuLaunchKernel");
  EXPECT_EQ(context.counters().launches, launches);
  while (items.size() < 8) items.push_back(item_at(stand_in::map_range(kImageBytes)));
  throw_first_error(context.decode(items));
  EXPECT_EQ(count_calls("cuLaunchKernel"), 2 * launches);
}

TEST_F(CudaStandIn, CopiesToAndFromItsOwnMemory) {
  const Context context(options_for("cuda"));
  const Memory memory = context.allocate(100);
  const auto address = reinterpret_cast<CUdeviceptr>(memory.get());
  std::vector<uint8_t> bytes(30, 1);
  memory.write(70, bytes);
  EXPECT_EQ(last("upload").address, address + 70);
  EXPECT_EQ(last("upload").bytes, 30U);
  memory.read(5, bytes);
  EXPECT_EQ(last("download").address, address + 5);
  EXPECT_THAT(bytes, Each(0));
  EXPECT_THAT(attempt([&] { memory.read(71, bytes); }), is(JETPEG_ERROR_BUFFER_TOO_SMALL));
}

TEST_F(CudaStandIn, ChecksTheCallersPointers) {
  const Caller caller(0), other(1);
  const Context context(options_for("cuda:0"));
  EXPECT_THAT(decode(context, item_at(caller.memory + 1)),
              is(JETPEG_ERROR_BUFFER_TOO_SMALL, "allocation ends"));
  EXPECT_THAT(decode(context, item_at(other.memory)),
              is(JETPEG_ERROR_INVALID_ARGUMENT, "cuda:0 cannot reach"));

  jetpeg_decode_item item = item_at(caller.memory);
  item.planes[0] = jetpeg_cuda_plane(item.planes[0].data, 256, 48);
  EXPECT_THAT(decode(context, item), is(JETPEG_ERROR_BUFFER_TOO_SMALL, "allocation ends"));
  item.planes[0] = jetpeg_cuda_plane(item.planes[0].data, 192, 48);
  EXPECT_THAT(decode(context, item), is(JETPEG_OK));

  const CUdeviceptr mapped = stand_in::map_range(kImageBytes / 2);
  EXPECT_THAT(decode(context, item_at(mapped)), is(JETPEG_ERROR_BUFFER_TOO_SMALL));
  stand_in::map_range(kImageBytes / 2);
  EXPECT_THAT(decode(context, item_at(mapped)), is(JETPEG_OK));
}

TEST_F(CudaStandIn, TakesHostPointersOnlyIfTheCardReachesThem) {
  std::vector<uint8_t> pixels(kImageBytes);
  EXPECT_THAT(decode(Context(options_for("cuda")), item_at(pixels.data())),
              is(JETPEG_ERROR_INVALID_ARGUMENT, "JETPEG_MEMORY_HOST"));
  stand_in::machine().reaches_pageable_memory = true;
  EXPECT_THAT(decode(Context(options_for("cuda")), item_at(pixels.data())), is(JETPEG_OK));
}

TEST_F(CudaStandIn, SurvivesExhaustedMemory) {
  std::vector<uint8_t> pixels;
  for (auto limit : {&stand_in::Machine::free_bytes, &stand_in::Machine::pinnable_bytes}) {
    const Context context(options_for("cuda"));
    stand_in::machine().*limit = 1000;
    const auto is_full = is(JETPEG_ERROR_OUT_OF_MEMORY, "free some memory");
    EXPECT_THAT(decode(context, host_item(pixels)), is_full);
    EXPECT_THAT(attempt([&] { check(jetpeg_context_reserve(context.get(), 1 << 20, 1 << 20)); }),
                is_full);
    stand_in::machine() = {};
    EXPECT_THAT(decode(context, host_item(pixels)), is(JETPEG_OK));
  }
}

// It calls the driver without making a context current, as a framework's allocator does.
struct Allocator {
  jetpeg_context_options options() {
    auto options = options_for("cuda:1");
    options.allocator.allocate = [](void* data, size_t bytes, void* queue) {
      auto& self = *static_cast<Allocator*>(data);
      CUdeviceptr address = 0;
      if (cuMemAlloc(&address, bytes + self.skew) != CUDA_SUCCESS) return jetpeg_cuda_pointer(0);
      self.streams[address] = queue;
      return jetpeg_cuda_pointer(address + self.skew);
    };
    options.allocator.release = [](void* data, void* memory) {
      cuMemFree(reinterpret_cast<CUdeviceptr>(memory) - static_cast<Allocator*>(data)->skew);
    };
    options.allocator.user_data = this;
    return options;
  }

  size_t skew = 0;
  std::map<CUdeviceptr, void*> streams;
};

TEST_F(CudaStandIn, TakesAllScratchFromTheCallersAllocator) {
  Allocator allocator;
  std::vector<uint8_t> pixels;
  const Context context(allocator.options());
  EXPECT_THAT(decode(context, host_item(pixels)), is(JETPEG_OK));
  EXPECT_EQ(count_calls("cuMemAlloc_v2"), allocator.streams.size());
  EXPECT_EQ(allocator.streams.at(last("jp_idct").address), last("upload").stream);
  jetpeg_context_trim(context.get());
  EXPECT_THAT(stand_in::report().alive, testing::Not(Contains("device memory")));
}

TEST_F(CudaStandIn, ReportsAnAllocatorThatIsFullOrMisaligned) {
  Allocator allocator;
  std::vector<uint8_t> pixels;
  const Context context(allocator.options());
  allocator.skew = 128;
  EXPECT_THAT(decode(context, host_item(pixels)), is(JETPEG_ERROR_INVALID_ARGUMENT, "aligned"));
  stand_in::machine().free_bytes = 0;
  EXPECT_THAT(decode(context, host_item(pixels)), is(JETPEG_ERROR_OUT_OF_MEMORY, "allocator"));
}

// ---- Failures of the driver

void use_everything(const Caller& caller, std::vector<uint8_t>& pixels) {
  const Context context(options_for("cuda"));
  const Memory memory = context.allocate(kImageBytes);
  const std::vector items = {item_at(memory.get()), host_item(pixels)};
  const jetpeg_batch_options options = on(caller.stream);
  throw_first_error(context.decode(items, &options));
  throw_first_error(context.decode_async(items).wait());
  memory.write(0, pixels);
  memory.read(0, pixels);
}

// Nobody can be told of these, since they are made by destructors.
bool may_pass_unreported(const std::string& call) {
  return testing::Value(call, testing::ContainsRegex("Destroy|Free|Unload|Release|Ctx(Push|Pop)|"
                                                     "CaptureMode"));
}

// Returns the call that failed, or nothing if there are not that many.
std::string run_with_fault(size_t calls, bool lasts) {
  stand_in::reset();
  std::vector<uint8_t> pixels;
  Outcome outcome;
  std::string call;
  {
    const Caller caller;
    stand_in::fail_after(calls, CUDA_ERROR_UNKNOWN, lasts);
    outcome = attempt([&] { use_everything(caller, pixels); });
    call = stand_in::report().failed_call;
  }
  SCOPED_TRACE("call " + std::to_string(calls) + ", " + call + (lasts ? ", and all later" : ""));
  if (outcome.status != JETPEG_OK || !(call.empty() || may_pass_unreported(call))) {
    // A lasting fault may be noticed only by a later call.
    const std::string culprit = lasts ? "" : call;
    EXPECT_THAT(outcome, is(JETPEG_ERROR_DEVICE_FAILED, culprit + " failed: the stand-in says no"));
  }
  expect_clean_driver();
  return call;
}

TEST_F(CudaStandIn, ReportsTheFailureOfEachCallInTurn) {
  for (const bool lasts : {false, true}) {
    std::set<std::string> failed;
    for (size_t calls = 0; !failed.contains("") && !HasFailure(); ++calls) {
      failed.insert(run_with_fault(calls, lasts));
    }
    EXPECT_THAT(failed, testing::IsSupersetOf({"cuModuleLoadData", "cuLaunchKernel",
                                               "cuEventSynchronize", "cuModuleUnload"}));
  }
}

// The list of cards is made once, so each of these needs a new process.
void expect_problem(const stand_in::Machine& machine, const std::string& pattern,
                    size_t good_calls = SIZE_MAX) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto print_problem = [&] {
    stand_in::reset(machine);
    stand_in::fail_after(good_calls, CUDA_ERROR_UNKNOWN);
    const char* problem = jetpeg_backend_problem(JETPEG_BACKEND_CUDA);
    std::fputs(problem == nullptr ? "no problem" : problem, stderr);
    std::_Exit(stand_in::report().alive.empty() ? 0 : 1);
  };
  EXPECT_EXIT(print_problem(), testing::ExitedWithCode(0), pattern);
}

TEST(CudaStandInDeathTest, SaysWhyThereIsNoCard) {
  expect_problem({.version = 10020}, "supports CUDA 10.2 and this build needs .*update the driver");
  expect_problem({.init_result = CUDA_ERROR_NO_DEVICE}, "cuInit failed.*CUDA_VISIBLE_DEVICES");
  expect_problem({.init_result = CUDA_ERROR_SYSTEM_DRIVER_MISMATCH}, "reboot");
  expect_problem({.cards = {}}, "CUDA_VISIBLE_DEVICES");
  expect_problem({.cards = {35}}, "compute capability 3.5 .*OpenCL");
  expect_problem({.cards = {35, 900}}, "no problem");
  expect_problem({.version = CUDA_VERSION / 1000 * 1000}, "no problem");
}

TEST(CudaStandInDeathTest, ReportsTheFailureOfEachCallThatListsCards) {
  size_t good_calls = 0;
  for (const std::string call : {"cuInit", "cuDeviceGetCount", "cuDeviceGet", "cuDeviceGetName",
                                 "cuDeviceGetAttribute", "cuDeviceTotalMem_v2"}) {
    expect_problem({}, call + " failed", ++good_calls);
  }
}

}  // namespace
}  // namespace jetpeg::test
