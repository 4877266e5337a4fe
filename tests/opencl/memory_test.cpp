// The caller's cl_context, buffers and allocator.
#include <atomic>
#include <thread>

#include "opencl/harness.h"

namespace jetpeg::test {
namespace {

using CallersContext = OpenclTest;

TEST_F(CallersContext, NeedsNoDeviceIfItHasOneAndIsRetained) {
  const Context decoder(jetpeg_opencl_context_options(make_cl_context().get(), nullptr));
  EXPECT_EQ(decoder.device().backend, JETPEG_BACKEND_OPENCL);
  const File file = make_jpeg({});
  EXPECT_TRUE(decoder.decode_image(file).pixels == Context().decode_image(file).pixels);
}

cl_uint references_to(cl_context context) {
  cl_uint count = 0;
  check_cl(clGetContextInfo(context, CL_CONTEXT_REFERENCE_COUNT, sizeof count, &count, nullptr));
  return count;
}

// In PoCL every object holds its context, so this sees the leaks that driver_leaks.txt hides.
TEST_F(CallersContext, HoldsNoObjectOfOursAfterwards) {
  const auto context = make_cl_context();
  const cl_uint before = references_to(context.get());
  {
    const Context decoder(jetpeg_opencl_context_options(context.get(), test_device()));
    const auto queue = make_queue(0, context.get());
    const File file = make_jpeg({});
    const jetpeg_output output = decoder.decode_image(file).output;
    const Memory memory = decoder.allocate(output.total_bytes);
    const jetpeg_decode_item item = make_item(file, nullptr, output, memory, 0);
    auto options = make<jetpeg_batch_options>();
    options.queue = jetpeg_opencl_queue(queue.get(), 0, nullptr, nullptr);
    EXPECT_EQ(decoder.decode({&item, 1}, &options)[0].status, JETPEG_OK);
    check_cl(clFinish(queue.get()));
    EXPECT_GT(references_to(context.get()), before);
  }
  // The driver's own threads let go a little later.
  for (int i = 0; i < 3000 && references_to(context.get()) != before; ++i) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  EXPECT_EQ(references_to(context.get()), before);
}

using CallersBuffer = OpenclTest;

TEST_F(CallersBuffer, TakesAnyOffsetAndPitchAndKeepsItsOtherBytes) {
  std::vector<Picture> pictures;
  for (size_t i = 0; jetpeg_format_name(i) != nullptr; ++i) {
    pictures.push_back(
        {make_jpeg({.width = 35, .height = 19}), make_request(jetpeg_format_name(i))});
  }
  for (const size_t offset : {0, 1, 2, 3, 4099}) {
    for (const size_t padding : {0, 1, 6, 151}) {
      EXPECT_TRUE(Canvas(pictures, {offset, padding}).decodes_on(shared_decoder()))
          << "offset " << offset << ", padding " << padding;
    }
  }
}

TEST_F(CallersBuffer, MayBeWriteOnlyOrInHostMemory) {
  for (const cl_mem_flags flags : {CL_MEM_WRITE_ONLY, CL_MEM_ALLOC_HOST_PTR}) {
    EXPECT_TRUE(Canvas(mixed_pictures(), {5, 3}, flags).decodes_on(shared_decoder()));
  }
}

TEST_F(CallersBuffer, MayBeASubBuffer) {
  constexpr size_t kOrigin = 8192;
  Canvas canvas({{make_jpeg({})}}, {.offset = kOrigin + 1});
  const cl_buffer_region region = {kOrigin, canvas.blank().size() - kOrigin};
  const Owned<cl_mem> part(
      clCreateSubBuffer(canvas.buffer(), 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr),
      clReleaseMemObject);
  canvas.items[0].planes[0] = jetpeg_opencl_plane(part.get(), 1, 0, region.size);
  EXPECT_TRUE(canvas.decodes_on(shared_decoder()));
}

TEST_F(CallersBuffer, SeveralInOneBatchCostOneLaunchEach) {
  const auto launches_for = [](const std::vector<jetpeg_decode_item>& items) {
    const uint64_t before = shared_decoder().counters().launches;
    for (const jetpeg_result& result : shared_decoder().decode(items)) {
      EXPECT_EQ(result.status, JETPEG_OK) << result.message;
    }
    return shared_decoder().counters().launches - before;
  };
  const Canvas canvases[] = {Canvas(mixed_pictures(1)), Canvas(mixed_pictures(2), {3, 1}),
                             Canvas(mixed_pictures(3), {64, 2})};
  std::vector<jetpeg_decode_item> interleaved;
  for (size_t i = 0; i < canvases[0].items.size(); ++i) {
    for (const Canvas& canvas : canvases) interleaved.push_back(canvas.items[i]);
  }
  const uint64_t for_three = launches_for(interleaved);
  for (const Canvas& canvas : canvases) EXPECT_TRUE(canvas.is_cpu_output(canvas.read()));
  EXPECT_EQ(for_three, launches_for(canvases[0].items) + 2);
}

TEST_F(CallersBuffer, MayDifferFromPlaneToPlane) {
  const std::vector<Picture> picture = {{make_jpeg({}), make_request("i420")}};
  Canvas first(picture), second(picture);
  std::swap(first.items[0].planes[1], second.items[0].planes[1]);
  const jetpeg_decode_item items[] = {first.items[0], second.items[0]};
  EXPECT_TRUE(first.are_cpu_results(shared_decoder().decode(items)));
  EXPECT_TRUE(first.is_cpu_output(first.read()));
  EXPECT_TRUE(second.is_cpu_output(second.read()));
}

// The result of an image that is sent to `buffer`, with a capacity that would do, amid good ones.
jetpeg_result result_with(cl_mem buffer) {
  const Canvas canvas(mixed_pictures());
  std::vector<jetpeg_decode_item> items = canvas.items;
  items.insert(items.begin() + 1, canvas.items[0])->planes[0].data = buffer;
  std::vector<jetpeg_result> results = shared_decoder().decode(items);
  const jetpeg_result result = results[1];
  results.erase(results.begin() + 1);
  EXPECT_TRUE(canvas.are_cpu_results(results));
  EXPECT_TRUE(canvas.is_cpu_output(canvas.read()));
  return result;
}

TEST_F(CallersBuffer, AnUnfitOneFailsOnlyItsImage) {
  const size_t bytes = Canvas(mixed_pictures()).items[0].planes[0].capacity;
  EXPECT_EQ(result_with(make_buffer(bytes).get()).status, JETPEG_OK);
  EXPECT_TRUE(failed_with(result_with(make_buffer(bytes - 1).get()), JETPEG_ERROR_BUFFER_TOO_SMALL,
                          std::to_string(bytes)));
  EXPECT_TRUE(failed_with(result_with(make_buffer(bytes, CL_MEM_READ_ONLY).get()),
                          JETPEG_ERROR_INVALID_ARGUMENT, "read-only"));
  const auto foreign = make_cl_context();
  EXPECT_TRUE(failed_with(result_with(make_buffer(bytes, CL_MEM_READ_WRITE, foreign.get()).get()),
                          JETPEG_ERROR_INVALID_ARGUMENT, "another cl_context"));
  EXPECT_EQ(result_with(nullptr).status, JETPEG_ERROR_INVALID_ARGUMENT);
}

struct Allocator {
  std::atomic<int> given = 0, returned = 0;
  bool is_full = false;
  size_t shortfall = 0;
  cl_mem_flags flags = CL_MEM_READ_WRITE;

  // Full of another user's bytes, as memory from a pool is.
  cl_mem allocate(size_t bytes, cl_command_queue queue) {
    if (is_full) return nullptr;
    ++given;
    Owned<cl_mem> buffer = make_buffer(bytes - shortfall, flags);
    const uint8_t junk = 0xA5;
    check_cl(clEnqueueFillBuffer(queue, buffer.get(), &junk, 1, 0, bytes - shortfall, 0, nullptr,
                                 nullptr));
    check_cl(clFinish(queue));
    return buffer.release();
  }

  Context make_decoder() {
    auto options = jetpeg_opencl_context_options(shared_cl_context(), test_device());
    options.allocator.user_data = this;
    options.allocator.allocate = [](void* self, size_t bytes, void* queue) -> void* {
      return static_cast<Allocator*>(self)->allocate(bytes, static_cast<cl_command_queue>(queue));
    };
    options.allocator.release = [](void* self, void* memory) {
      ++static_cast<Allocator*>(self)->returned;
      EXPECT_EQ(clReleaseMemObject(static_cast<cl_mem>(memory)), CL_SUCCESS);
    };
    return Context(options);
  }
};

using CallersAllocator = OpenclTest;

TEST_F(CallersAllocator, GivesScratchThatIsReusedAndReturned) {
  Allocator allocator;
  {
    const Context decoder = allocator.make_decoder();
    EXPECT_TRUE(Canvas(mixed_pictures()).decodes_on(decoder));
    const int at_first = allocator.given;
    EXPECT_GT(at_first, 0);
    EXPECT_TRUE(Canvas(mixed_pictures()).decodes_on(decoder));
    EXPECT_EQ(allocator.given, at_first);
    jetpeg_context_trim(decoder.get());
    EXPECT_EQ(allocator.returned, at_first);
    EXPECT_TRUE(Canvas(mixed_pictures()).decodes_on(decoder));
    EXPECT_GT(allocator.given, at_first);
  }
  EXPECT_EQ(allocator.returned, allocator.given);
}

TEST_F(CallersAllocator, FailsTheImagesWithNoBufferOrAnUnfitOneAndThenRecovers) {
  Allocator allocator;
  const Context decoder = allocator.make_decoder();
  const Canvas canvas(mixed_pictures());
  const auto expect_failure = [&](jetpeg_status status, const char* text) {
    for (const jetpeg_result& result : decoder.decode(canvas.items)) {
      EXPECT_TRUE(failed_with(result, status, text));
    }
    EXPECT_EQ(allocator.returned, allocator.given);
  };
  allocator.is_full = true;
  expect_failure(JETPEG_ERROR_OUT_OF_MEMORY, "your allocator has no room");
  allocator.is_full = false;
  allocator.shortfall = 1;
  expect_failure(JETPEG_ERROR_BUFFER_TOO_SMALL, "from your allocator");
  allocator.shortfall = 0;
  allocator.flags = CL_MEM_WRITE_ONLY;
  expect_failure(JETPEG_ERROR_INVALID_ARGUMENT, "from your allocator");
  EXPECT_TRUE(canvas.read() == canvas.blank());
  allocator.flags = CL_MEM_READ_WRITE;
  EXPECT_TRUE(canvas.decodes_on(decoder));
}

}  // namespace
}  // namespace jetpeg::test
