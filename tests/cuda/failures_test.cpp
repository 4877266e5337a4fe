// Each call to the driver failing in turn.
#include <cstdio>
#include <set>

#include "cuda/harness.h"

namespace jetpeg::test {
namespace {

class CudaFailures : public Emulated {};

void use_everything(const Caller& caller, File& pixels) {
  const Context context(options_for("cuda"));
  const Memory memory = context.allocate(kImageBytes);
  const std::vector items = {item_at(memory.get()), host_item(pixels, 1)};
  const jetpeg_batch_options options = on(caller.stream);
  throw_first_error(context.decode(items, &options));
  throw_first_error(context.decode_async(items).wait());
  EXPECT_EQ(pixels, sample(1).pixels);
  memory.write(1, FileView(pixels).first(1));
  memory.read(0, pixels);
  EXPECT_EQ(pixels[1], sample(1).pixels[0]);
  EXPECT_TRUE(std::equal(pixels.begin() + 2, pixels.end(), sample().pixels.begin() + 2));
}

// Nobody can be told of these, since they are made by destructors.
bool may_pass_unreported(const std::string& call) {
  return testing::Value(call, testing::ContainsRegex("Destroy|Free|Unload|Release|Ctx(Push|Pop)|"
                                                     "CaptureMode"));
}

// Returns the call that failed, or nothing if there are not that many.
std::string run_with_fault(size_t calls, bool lasts) {
  start_emulator();
  File pixels;
  Outcome outcome;
  std::string call;
  {
    const Caller caller;
    emulator::fail_after(calls, CUDA_ERROR_UNKNOWN, lasts);
    outcome = attempt([&] { use_everything(caller, pixels); });
    call = emulator::report().failed_call;
  }
  SCOPED_TRACE("call " + std::to_string(calls) + ", " + call + (lasts ? ", and all later" : ""));
  if (outcome.status != JETPEG_OK || !(call.empty() || may_pass_unreported(call))) {
    // A lasting fault may be noticed only by a later call.
    const std::string culprit = lasts ? "" : call;
    EXPECT_THAT(outcome, is(JETPEG_ERROR_DEVICE_FAILED, culprit + " failed: refused by ptx-run"));
  }
  expect_clean_driver();
  return call;
}

TEST_F(CudaFailures, ReportsTheFailureOfEachCallInTurn) {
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
void expect_problem(const emulator::Machine& machine, const std::string& pattern,
                    size_t good_calls = SIZE_MAX) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto print_problem = [&] {
    emulator::reset(machine);
    emulator::fail_after(good_calls, CUDA_ERROR_UNKNOWN);
    const char* problem = jetpeg_backend_problem(JETPEG_BACKEND_CUDA);
    std::fputs(problem == nullptr ? "no problem" : problem, stderr);
    std::_Exit(emulator::report().alive.empty() ? 0 : 1);
  };
  EXPECT_EXIT(print_problem(), testing::ExitedWithCode(0), pattern);
}

TEST(CudaFailuresDeathTest, SaysWhyThereIsNoCard) {
  expect_problem({.version = 10020}, "supports CUDA 10.2 and this build needs .*update the driver");
  expect_problem({.init_result = CUDA_ERROR_NO_DEVICE}, "cuInit failed.*CUDA_VISIBLE_DEVICES");
  expect_problem({.init_result = CUDA_ERROR_SYSTEM_DRIVER_MISMATCH}, "reboot");
  expect_problem({.cards = {}}, "CUDA_VISIBLE_DEVICES");
  expect_problem({.cards = {{.capability = 35}}}, "compute capability 3.5 .*OpenCL");
  expect_problem({.cards = {{.capability = 35}, {.capability = 900}}}, "no problem");
  expect_problem({.version = CUDA_VERSION / 1000 * 1000, .cards = two_cards().cards}, "no problem");
}

TEST(CudaFailuresDeathTest, ReportsTheFailureOfEachCallThatListsCards) {
  size_t good_calls = 0;
  for (const std::string call : {"cuInit", "cuDeviceGetCount", "cuDeviceGet", "cuDeviceGetName",
                                 "cuDeviceGetAttribute", "cuDeviceTotalMem_v2"}) {
    expect_problem({}, call + " failed", ++good_calls);
  }
}

}  // namespace
}  // namespace jetpeg::test
