#include "cuda/harness.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>

#include "support/jpeg_maker.h"

namespace jetpeg::test {
namespace {

bool is_kernel(const Work& work) { return work.blocks != 0; }

template <class T>
T argument(const Work& launch, size_t index) {
  T value{};
  const std::vector<uint8_t>& bytes = launch.arguments.at(index);
  EXPECT_EQ(bytes.size(), sizeof value) << launch.name << ", argument " << index;
  std::memcpy(&value, bytes.data(), std::min(bytes.size(), sizeof value));
  return value;
}

// Every kernel takes (arena, target, first_group).
void expect_sound_arguments(const Work& launch) {
  ASSERT_EQ(launch.arguments.size(), 3U) << launch.name;
  EXPECT_NE(argument<CUdeviceptr>(launch, 0), 0U) << launch.name;
  EXPECT_EQ(argument<CUdeviceptr>(launch, 1), 0U) << launch.name << " needs no target on CUDA";
  EXPECT_LE(argument<uint32_t>(launch, 2), UINT32_MAX - launch.blocks) << launch.name;
}

}  // namespace

const Sample& sample(uint32_t number) {
  static std::mutex mutex;
  static std::map<uint32_t, Sample> samples;
  const std::scoped_lock lock(mutex);
  if (!samples.contains(number)) {
    const File file = make_jpeg({.width = kWidth, .height = kHeight, .seed = number + 1});
    samples[number] = {file, Context(options_for("cpu")).decode_image(file).pixels};
  }
  return samples[number];
}

emulator::Machine two_cards() {
  return {.cards = {{"The first card", 900, 40}, {"The second card", 903, 41}}};
}

void start_emulator(uint32_t seed, const emulator::Machine& machine) {
  emulator::reset(machine, {.defer_seed = seed});
}

void expect_clean_driver() {
  const emulator::Report report = emulator::report();
  EXPECT_THAT(report.complaints, testing::IsEmpty());
  EXPECT_THAT(report.alive, testing::IsEmpty());
  for (const Work& work : report.work) {
    if (is_kernel(work)) expect_sound_arguments(work);
  }
}

void Emulated::SetUp() {
  start_emulator();
  ASSERT_STREQ(jetpeg_backend_problem(JETPEG_BACKEND_CUDA), nullptr);
}

Caller::Caller(CUdevice device) : device_(device) {
  cuDevicePrimaryCtxRetain(&context, device);
  inside([&] {
    cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING);
    cuMemAlloc(&memory, kImageBytes);
  });
}

Caller::~Caller() {
  inside([&] {
    cuMemFree(memory);
    cuStreamDestroy(stream);
  });
  cuDevicePrimaryCtxRelease(device_);
}

void Caller::inside(const std::function<void()>& action) const {
  const bool pushed = cuCtxPushCurrent(context) == CUDA_SUCCESS;
  action();
  if (pushed) cuCtxPopCurrent(nullptr);
}

Work Caller::add_work(CUstream to, bool is_held) const {
  Work work;
  inside([&] { work = emulator::add_work(to, is_held); });
  return work;
}

File Caller::read(CUdeviceptr address, size_t bytes) const {
  File found(bytes);
  inside([&] {
    EXPECT_EQ(cuMemcpyDtoHAsync(found.data(), address, bytes, stream), CUDA_SUCCESS);
    EXPECT_EQ(cuStreamSynchronize(stream), CUDA_SUCCESS);
  });
  return found;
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

jetpeg_decode_item item_at(void* pointer, uint32_t sample_number) {
  const File& file = sample(sample_number).file;
  const jetpeg_output output = get_output(read_info(file), make<jetpeg_request>());
  auto item = make<jetpeg_decode_item>();
  item.data = file.data();
  item.size = file.size();
  check(jetpeg_cuda_place_planes(&output, pointer, 0, kImageBytes, &item));
  return item;
}

jetpeg_decode_item item_at(CUdeviceptr address, uint32_t sample_number) {
  return item_at(jetpeg_cuda_pointer(address), sample_number);
}

jetpeg_decode_item host_item(File& pixels, uint32_t sample_number) {
  pixels.assign(kImageBytes, 1);
  jetpeg_decode_item item = item_at(pixels.data(), sample_number);
  item.memory = JETPEG_MEMORY_HOST;
  return item;
}

std::ostream& operator<<(std::ostream& out, const Outcome& outcome) {
  return out << jetpeg_status_name(outcome.status) << ": " << outcome.message;
}

testing::Matcher<Outcome> is(jetpeg_status status, const std::string& text) {
  return testing::FieldsAre(status, testing::HasSubstr(text));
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
               const jetpeg_batch_options& options) {
  return attempt([&] { throw_first_error(context.decode({&item, 1}, &options)); });
}

CUdeviceptr PartWork::arena() const { return argument<CUdeviceptr>(first_kernel, 0); }

// A part is a run of kernels on one stream, with the copies before and after it.
std::vector<PartWork> parts() {
  std::vector<PartWork> found;
  std::map<CUstream, Work> previous;
  std::map<CUstream, size_t> latest;
  for (const Work& work : emulator::report().work) {
    const Work before = std::exchange(previous[work.stream], work);
    if (is_kernel(work) && !is_kernel(before)) {
      latest[work.stream] = found.size();
      found.push_back({before, work, {}, {}});
    }
    if (is_kernel(work)) found[latest[work.stream]].last_kernel = work;
    if (work.name == "download" && is_kernel(before)) found[latest[work.stream]].download = work;
  }
  return found;
}

Work last(const std::string& name) {
  std::vector<Work> work = emulator::report().work;
  std::erase_if(work, [&](const Work& one) { return one.name != name; });
  return work.at(work.size() - 1);
}

size_t count_calls(const std::string& name) {
  return std::ranges::count(emulator::report().calls, name);
}

}  // namespace jetpeg::test
