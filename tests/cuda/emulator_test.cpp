// The emulator's driver by itself: its audit, its streams and what it refuses to load.
// test_ptx_run.py has the kernels and the command.
#include <cstring>

#include "cuda/harness.h"

namespace jetpeg::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Emulator : public testing::Test {
 protected:
  void SetUp() override { start_emulator(); }

  static std::vector<std::string> complaints() { return emulator::report().complaints; }
};

TEST_F(Emulator, NoticesLeaksRacesOverrunsAndMissingContexts) {
  {
    const Caller caller, other;
    EXPECT_THAT(emulator::report().alive, testing::IsSupersetOf({"stream", "device memory"}));
    File bytes(kImageBytes);
    cuMemcpyHtoDAsync(caller.memory, bytes.data(), 1, caller.stream);
    caller.inside([&] {
      cuMemcpyHtoDAsync(caller.memory + 1, bytes.data(), kImageBytes, caller.stream);
      cuMemcpyHtoDAsync(caller.memory, bytes.data(), 1, caller.stream);
      cuMemcpyHtoDAsync(caller.memory, bytes.data(), 1, other.stream);
    });
  }
  EXPECT_THAT(complaints(),
              ElementsAre(HasSubstr("no live context"), HasSubstr("out of bounds"),
                          HasSubstr("races"), HasSubstr("in use"), HasSubstr("in use")));
}

TEST_F(Emulator, NoticesSpinningBlockingStreamsStaleHandlesAndOtherCards) {
  const Caller caller(0), other(1);
  caller.inside([&] {
    CUevent event = nullptr;
    CUstream stream = nullptr;
    uint8_t byte = 0;
    cuEventCreate(&event, CU_EVENT_DEFAULT);
    cuEventSynchronize(event);
    cuStreamCreate(&stream, CU_STREAM_DEFAULT);
    cuStreamDestroy(stream);
    EXPECT_EQ(cuEventRecord(event, stream), CUDA_ERROR_INVALID_HANDLE);
    cuMemcpyDtoHAsync(&byte, other.memory, 1, caller.stream);
    emulator::capture_graph(other.stream);
    cuStreamSynchronize(caller.stream);
    emulator::capture_graph(nullptr);
  });
  EXPECT_THAT(complaints(), ElementsAre(HasSubstr("keep a core busy"), HasSubstr("legacy"),
                                        HasSubstr("not a live stream"), HasSubstr("another card"),
                                        HasSubstr("capture")));
}

TEST_F(Emulator, ReadsPinnedMemoryWhenAnUploadRunsAndPageableMemoryAtOnce) {
  const Caller caller;
  caller.inside([&] {
    void* pinned = nullptr;
    cuMemHostAlloc(&pinned, 1, 0);
    uint8_t pageable = 1;
    std::memset(pinned, 1, 1);
    cuMemcpyHtoDAsync(caller.memory, pinned, 1, caller.stream);
    cuMemcpyHtoDAsync(caller.memory + 1, &pageable, 1, caller.stream);
    std::memset(pinned, 2, 1);
    std::memset(&pageable, 2, 1);
  });
  EXPECT_THAT(caller.read(caller.memory, 2), ElementsAre(2, 1));
  EXPECT_THAT(complaints(), ElementsAre(HasSubstr("source changed")));
}

TEST_F(Emulator, DeliversADownloadOnlyToAHostThatWaits) {
  const Caller caller;
  File back = sample().pixels;
  caller.inside([&] {
    cuMemcpyHtoDAsync(caller.memory, back.data(), kImageBytes, caller.stream);
    cuMemcpyDtoHAsync(back.data(), caller.memory, kImageBytes, caller.stream);
    EXPECT_NE(back, sample().pixels);
    cuStreamSynchronize(caller.stream);
  });
  EXPECT_EQ(back, sample().pixels);
}

TEST_F(Emulator, FaultsForGoodIfWorkFindsItsMemoryFreed) {
  const Caller caller;
  caller.inside([&] {
    CUdeviceptr memory = 0;
    cuMemAlloc(&memory, 1);
    cuMemcpyHtoDAsync(memory, "", 1, caller.stream);
    cuMemFree(memory);
    EXPECT_EQ(cuStreamSynchronize(caller.stream), CUDA_ERROR_ILLEGAL_ADDRESS);
    EXPECT_EQ(cuMemAlloc(&memory, 1), CUDA_ERROR_ILLEGAL_ADDRESS);
  });
}

// Which of two streams' writes comes last, for each of some seeds. Null stands for a new stream.
std::vector<int> last_writers(CUstream first_default, CUstream second_default, bool waits = false) {
  std::vector<int> writers;
  for (uint32_t seed = 0; seed < 16; ++seed) {
    start_emulator(seed);
    const Caller caller, other;
    CUstream first = first_default != nullptr ? first_default : other.stream;
    CUstream second = second_default != nullptr ? second_default : caller.stream;
    caller.inside([&] {
      CUevent event = nullptr;
      cuEventCreate(&event, CU_EVENT_BLOCKING_SYNC);
      cuMemcpyHtoDAsync(caller.memory, "\1", 1, first);
      cuEventRecord(event, first);
      if (waits) cuStreamWaitEvent(second, event, 0);
      cuMemcpyHtoDAsync(caller.memory, "\2", 1, second);
      cuStreamSynchronize(second);
      cuEventSynchronize(event);
    });
    writers.push_back(caller.read(caller.memory, 1)[0]);
  }
  return writers;
}

TEST_F(Emulator, RunsStreamsInAnOrderThatTheSeedDecides) {
  const std::vector<int> writers = last_writers(nullptr, nullptr);
  EXPECT_THAT(writers, testing::IsSupersetOf({1, 2}));
  EXPECT_EQ(last_writers(nullptr, nullptr), writers);
  EXPECT_THAT(last_writers(CU_STREAM_LEGACY, nullptr), testing::IsSupersetOf({1, 2}));
}

TEST_F(Emulator, KeepsTheOrderOfEventsAndOfTheLegacyStream) {
  EXPECT_THAT(last_writers(nullptr, nullptr, true), testing::Each(2));
  EXPECT_THAT(last_writers(CU_STREAM_LEGACY, CU_STREAM_PER_THREAD), testing::Each(2));
  EXPECT_THAT(last_writers(CU_STREAM_PER_THREAD, CU_STREAM_LEGACY), testing::Each(2));
}

// Why a kernel with this body is refused; empty if it is not.
std::string objection_to(const std::string& body, const std::string& before = "") {
  try {
    emulator::check_ptx(".version 9.0\n.target sm_80\n.address_size 64\n" + before +
                        "\n.visible .entry k(.param .u64 a)\n{\n"
                        ".reg .b32 %r<4>; .reg .b64 %rd<2>; .reg .pred %p<3>;\n" +
                        body + ";\nret;\n}\n");
    return "";
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

TEST_F(Emulator, RefusesInstructionsThatItLacksByTheirLine) {
  EXPECT_EQ(objection_to("@!%p1 add.s32 %r1, %r2, -0x10"), "");
  for (const std::string body :
       {"add.f32 %r1, %r2, %r3", "ld.global.f32 %r1, [%rd1]", "add.cc.u32 %r1, %r2, %r3",
        "vabsdiff4.u32.u32.u32 %r1, %r2, %r3, %r0", "prmt.b32.f4e %r1, %r2, %r3, %r0",
        "cp.async.wait_all", "bar.sync 1", "bar.sync 0, 64", "bar.red.or.pred %p1, 0, %p2",
        "setp.lt.u32 %p1|%p2, %r1, %r2", "setp.lt.and.u32 %p1, %r1, %r2, %p2", "call.uni f, ()",
        "cvta.shared.u32 %r1, %r2", "fence.acq_rel.gpu", "add.s32 %r1, %r2", ".param .b32 p0"}) {
    EXPECT_EQ(objection_to(body), "line 8: not implemented: " + body);
  }
}

TEST_F(Emulator, RefusesOperandsAndDeclarationsThatItLacks) {
  for (const std::string operand : {"%tid.y", "%clock", "0f3F800000", "017", "!%p1", "nowhere"}) {
    EXPECT_THAT(objection_to("mov.b32 %r1, " + operand), HasSubstr("operand " + operand));
  }
  for (const char* declaration : {".extern .shared .align 16 .b8 dynamic[];", ".global .f32 x;",
                                  ".func f()\n{\nret;\n}", ".global .u64 p = generic(x);"}) {
    EXPECT_THAT(objection_to("ret", declaration), HasSubstr("not implemented")) << declaration;
  }
  EXPECT_THAT(objection_to("bra nowhere"), HasSubstr("a branch to no label"));
  EXPECT_THAT(objection_to("{ ret"), HasSubstr("cannot read the PTX"));
}

}  // namespace
}  // namespace jetpeg::test
