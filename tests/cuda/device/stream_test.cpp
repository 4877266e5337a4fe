// What only a real card can show: jetpeg beside the CUDA runtime, in its context and on its
// streams.
#include <cuda_runtime_api.h>
#include <gtest/gtest.h>
#include <jetpeg/cuda.h>

#include <chrono>
#include <jetpeg/jetpeg.hpp>
#include <optional>
#include <thread>

#include "support/jpeg_maker.h"

namespace jetpeg::test {
namespace {

constexpr uint32_t kWidth = 333, kHeight = 217;
constexpr size_t kRowBytes = size_t{3} * kWidth, kBytes = kRowBytes * kHeight;

void check_cuda(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
}

using Allocation = std::unique_ptr<void, cudaError_t (*)(void*)>;

template <class Allocate>
Allocation own(const Allocate& allocate, cudaError_t (*release)(void*) = cudaFree) {
  void* pointer = nullptr;
  check_cuda(allocate(&pointer));
  return {pointer, release};
}

Allocation device_memory() {
  return own([](void** pointer) { return cudaMalloc(pointer, kBytes); });
}

Allocation pinned_memory() {
  return own([](void** pointer) { return cudaMallocHost(pointer, kBytes); }, cudaFreeHost);
}

class CudaCard : public testing::Test {
 protected:
  void SetUp() override {
    if (const char* problem = jetpeg_backend_problem(JETPEG_BACKEND_CUDA)) GTEST_SKIP() << problem;
    auto options = make<jetpeg_context_options>();
    options.device = "cuda:0";
    context_.emplace(options);
    check_cuda(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
  }
  void TearDown() override {
    if (stream_ != nullptr) check_cuda(cudaStreamDestroy(stream_));
  }

  [[nodiscard]] Job start(void* pointer, cudaStream_t stream, size_t pitch = kRowBytes) const {
    auto item = make<jetpeg_decode_item>();
    item.data = file_.data();
    item.size = file_.size();
    item.memory = JETPEG_MEMORY_CUDA;
    item.planes[0] = jetpeg_cuda_plane(pointer, pitch, kHeight);
    auto options = make<jetpeg_batch_options>();
    options.queue = jetpeg_cuda_queue(stream);
    return context_->decode_async({&item, 1}, &options);
  }

  // Copies on the stream without waiting for the job.
  void expect_pixels(Job job, void* pointer, cudaStream_t stream, const Allocation& on_host,
                     size_t pitch = kRowBytes) const {
    check_cuda(cudaMemcpy2DAsync(on_host.get(), kRowBytes, pointer, pitch, kRowBytes, kHeight,
                                 cudaMemcpyDefault, stream));
    check_cuda(cudaStreamSynchronize(stream));
    EXPECT_TRUE(std::equal(pixels_.begin(), pixels_.end(), static_cast<uint8_t*>(on_host.get())));
    const jetpeg_result& result = job.wait()[0];
    EXPECT_EQ(result.status, JETPEG_OK) << result.message;
  }

  void expect_decodes_into(void* pointer, size_t pitch = kRowBytes) const {
    expect_pixels(start(pointer, stream_, pitch), pointer, stream_, pinned_memory(), pitch);
  }

  // Pixels written too early are wiped, and pixels written too late are not copied.
  void expect_order_on(cudaStream_t stream) const {
    const Allocation on_device = device_memory(), on_host = pinned_memory();
    start(on_device.get(), stream).wait();  // allocating scratch might wait for the whole card
    const auto stall = [](void* /*unused*/) {
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
    };
    check_cuda(cudaLaunchHostFunc(stream, stall, nullptr));
    check_cuda(cudaMemsetAsync(on_device.get(), 0x55, kBytes, stream));
    expect_pixels(start(on_device.get(), stream), on_device.get(), stream, on_host);
  }

  File file_ = make_jpeg({.width = kWidth, .height = kHeight});
  std::vector<uint8_t> pixels_ = Context().decode_image(file_).pixels;
  std::optional<Context> context_;
  cudaStream_t stream_ = nullptr;
};

TEST_F(CudaCard, KeepsTheOrderOfTheCallersStream) { expect_order_on(stream_); }

TEST_F(CudaCard, KeepsTheOrderOfTheLegacyStream) {
  expect_order_on(nullptr);
  expect_order_on(cudaStreamLegacy);
}

TEST_F(CudaCard, KeepsTheOrderOfEachThreadsOwnStream) {
  const std::jthread other([this] { EXPECT_NO_THROW(expect_order_on(cudaStreamPerThread)); });
  expect_order_on(cudaStreamPerThread);
}

TEST_F(CudaCard, WritesToPitchedMemory) {
  size_t pitch = 0;
  const Allocation memory =
      own([&](void** pointer) { return cudaMallocPitch(pointer, &pitch, kRowBytes, kHeight); });
  expect_decodes_into(memory.get(), pitch);
}

TEST_F(CudaCard, WritesToMemoryOfAStreamsPool) {
  expect_decodes_into(
      own([&](void** pointer) { return cudaMallocAsync(pointer, kBytes, stream_); }).get());
}

TEST_F(CudaCard, WritesToPinnedMemory) { expect_decodes_into(pinned_memory().get()); }

TEST_F(CudaCard, SharesItsOwnMemoryWithTheRuntime) {
  expect_decodes_into(context_->allocate(kBytes).get());
}

TEST_F(CudaCard, RefusesPlanesThatLeaveTheirAllocation) {
  const Allocation memory = device_memory();
  EXPECT_EQ(start(memory.get(), stream_, 1 << 20).wait()[0].status, JETPEG_ERROR_BUFFER_TOO_SMALL);
}

TEST_F(CudaCard, RefusesACapturingStreamAndSparesItsGraph) {
  const Allocation memory = device_memory();
  check_cuda(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeGlobal));
  EXPECT_THROW(start(memory.get(), stream_).wait(), Error);
  EXPECT_EQ(start(memory.get(), cudaStreamPerThread).wait()[0].status, JETPEG_OK);
  cudaGraph_t graph = nullptr;
  check_cuda(cudaStreamEndCapture(stream_, &graph));
  check_cuda(cudaGraphDestroy(graph));
}

TEST_F(CudaCard, LeavesTheRuntimesMemoryAliveWhenDestroyed) {
  const Allocation memory = device_memory();
  expect_decodes_into(memory.get());
  context_.reset();
  std::vector<uint8_t> pixels(kBytes);
  check_cuda(cudaMemcpy(pixels.data(), memory.get(), kBytes, cudaMemcpyDeviceToHost));
  EXPECT_TRUE(pixels == pixels_);
}

// Last, here and in gpu-check, since managed memory can hang a card that is under gVisor.
TEST_F(CudaCard, WritesToManagedMemory) {
  expect_decodes_into(own([](void** pointer) { return cudaMallocManaged(pointer, kBytes); }).get());
}

}  // namespace
}  // namespace jetpeg::test
