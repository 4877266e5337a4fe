// The waits between streams, judged by the bytes alone. Each scenario runs with its work deferred,
// in several seeded orders, and must also go wrong when the emulator leaves waits out.
#include <list>

#include "cuda/harness.h"

namespace jetpeg::test {
namespace {

constexpr uint32_t kSeeds = 12;
// An order shows a missing wait about half of the time.
constexpr uint32_t kMostSeedsToGoWrong = 64;

// What a program puts on its stream around jetpeg's work.
class Program {
 public:
  Program(const Caller& caller, CUstream stream) : caller_(caller), stream_(stream) {}

  [[nodiscard]] const jetpeg_batch_options* options() const { return &options_; }

  // Or else jetpeg's own threads, which wait for each batch at once, would run it before the
  // program has enqueued what follows.
  void hold() const { caller_.add_work(stream_, true); }

  void write(CUdeviceptr address, const File& bytes) const {
    caller_.inside([&] { cuMemcpyHtoDAsync(address, bytes.data(), bytes.size(), stream_); });
  }
  void wipe(CUdeviceptr address, size_t bytes) const { write(address, File(bytes, 0x55)); }

  // Reads now, and compares in `finish`.
  void expect(CUdeviceptr address, const File& bytes) {
    File& actual = readings_.emplace_back(File(bytes.size()), bytes).first;
    caller_.inside([&] { cuMemcpyDtoHAsync(actual.data(), address, actual.size(), stream_); });
  }

  // Waits for the stream alone, and tells whether all bytes were the expected ones.
  bool finish() {
    emulator::release_held_work();
    caller_.inside([&] { EXPECT_EQ(cuStreamSynchronize(stream_), CUDA_SUCCESS); });
    return std::ranges::all_of(readings_, [](const auto& two) { return two.first == two.second; });
  }

 private:
  const Caller& caller_;
  CUstream stream_;
  jetpeg_batch_options options_ = on(stream_);
  std::list<std::pair<File, File>> readings_;
};

// Pixels that are written too early are wiped, and those written too late are not read.
bool decode_between_writes(const Context& context, Program& program, uint32_t images) {
  const CUdeviceptr start = emulator::map_range(images * kImageBytes);
  std::vector<jetpeg_decode_item> items(images);
  for (uint32_t i = 0; i < images; ++i) items[i] = item_at(start + i * kImageBytes, i);
  program.wipe(start, images * kImageBytes);
  const Job job = context.decode_async(items, program.options());
  for (uint32_t i = 0; i < images; ++i) program.expect(start + i * kImageBytes, sample(i).pixels);
  return program.finish();
}

bool one_image(Program& program) {
  const Context context(options_for("cuda"));
  program.hold();
  return decode_between_writes(context, program, 1);
}

// A context whose parts hold just under so many images.
Context context_that_splits(uint32_t images) {
  auto options = options_for("cuda");
  const CUdeviceptr start = emulator::map_range(images * kImageBytes);
  std::vector<jetpeg_decode_item> items(images);
  for (uint32_t i = 0; i < images; ++i) items[i] = item_at(start + i * kImageBytes, i);
  const Context whole(options);
  throw_first_error(whole.decode(items));
  options.max_scratch_bytes = 2 * (whole.counters().device_bytes - 1);
  return Context(options);
}

// Two fit into the scratch together, so the stream can be held until both are enqueued.
bool batch_of_two_parts(Program& program) {
  const Context context = context_that_splits(3);
  const size_t earlier = parts().size();
  program.hold();
  const bool is_right = decode_between_writes(context, program, 3);
  EXPECT_EQ(parts().size(), earlier + 2);
  return is_right;
}

// The later ones take over the scratch and the staging memory of the earlier ones.
bool batch_of_many_parts(Program& program) {
  const bool is_right = decode_between_writes(context_that_splits(3), program, 10);
  EXPECT_GT(parts().size(), 5U);
  return is_right;
}

// Pixels in device memory, and room there for their file and its length.
struct DeviceEncoding {
  DeviceEncoding() {
    item.width = kWidth;
    item.height = kHeight;
    item.planes[0] = {const_cast<uint8_t*>(sample().pixels.data()), 0, 0, kImageBytes, {}};
    expected = Context(options_for("cpu")).encode_image(item);
    item.memory = JETPEG_MEMORY_CUDA;
    item.planes[0].data = jetpeg_cuda_pointer(pixels);
    item.file = {JETPEG_MEMORY_CUDA, jetpeg_cuda_pointer(file),   0,
                 kImageBytes,        jetpeg_cuda_pointer(length), 0};
  }

  CUdeviceptr pixels = emulator::map_range(kImageBytes), file = emulator::map_range(kImageBytes);
  CUdeviceptr length = emulator::map_range(16);
  jetpeg_encode_item item = make<jetpeg_encode_item>();
  File expected;
};

bool encoding_from_device_pixels(Program& program) {
  const Context context(options_for("cuda"));
  const DeviceEncoding encoding;
  program.hold();
  program.write(encoding.pixels, sample().pixels);
  const Job job = context.encode_async({&encoding.item, 1}, program.options());
  program.wipe(encoding.pixels, kImageBytes);
  program.expect(encoding.file, encoding.expected);
  return program.finish();
}

// The file never leaves the device, and the two jobs have different streams of jetpeg's.
bool chain_of_device_buffers(Program& program) {
  const Context context(options_for("cuda"));
  const DeviceEncoding encoding;
  const CUdeviceptr decoded = emulator::map_range(kImageBytes);
  auto item = make<jetpeg_buffer_item>();
  item.file = encoding.item.file;
  item.pixels = jetpeg_cuda_plane(jetpeg_cuda_pointer(decoded), size_t{3} * kWidth, kHeight);
  program.hold();
  program.write(encoding.pixels, sample().pixels);
  const Job first = context.encode_async({&encoding.item, 1}, program.options());
  const Job second = context.decode_buffers_async({&item, 1}, program.options());
  program.wipe(encoding.file, kImageBytes);
  program.expect(decoded, Context(options_for("cpu")).decode_image(encoding.expected).pixels);
  return program.finish();
}

struct Scenario {
  const char* name;
  bool (*is_right)(Program&);
  CUstream default_stream = nullptr;  // or else the caller's own stream is used
};

void PrintTo(const Scenario& scenario, std::ostream* stream) { *stream << scenario.name; }

enum class LeftOut { kNone, kWaitsForTheCaller, kWaitsForJetpeg };

bool is_right(const Scenario& scenario, uint32_t seed, LeftOut left_out = LeftOut::kNone) {
  start_emulator(seed);
  const Caller caller;
  CUstream own = scenario.default_stream != nullptr ? scenario.default_stream : caller.stream;
  emulator::machine().ignores_waits_of = [=](CUstream stream) {
    return left_out == (stream == own ? LeftOut::kWaitsForJetpeg : LeftOut::kWaitsForTheCaller);
  };
  Program program(caller, own);
  return scenario.is_right(program);
}

class Deferred : public Emulated, public testing::WithParamInterface<Scenario> {};

TEST_P(Deferred, GivesTheCpusBytesInEveryOrder) {
  for (uint32_t seed = 0; seed < kSeeds; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    EXPECT_TRUE(is_right(GetParam(), seed));
    expect_clean_driver();
  }
}

TEST_P(Deferred, GivesWrongBytesInSomeOrderWithoutTheWaits) {
  for (const LeftOut left_out : {LeftOut::kWaitsForTheCaller, LeftOut::kWaitsForJetpeg}) {
    // Such a batch cannot be held, so it may be over before the program reads it.
    if (left_out == LeftOut::kWaitsForJetpeg && GetParam().is_right == batch_of_many_parts)
      continue;
    uint32_t seed = 0;
    while (seed < kMostSeedsToGoWrong && is_right(GetParam(), seed, left_out)) ++seed;
    EXPECT_LT(seed, kMostSeedsToGoWrong) << static_cast<int>(left_out);
  }
  start_emulator();
}

INSTANTIATE_TEST_SUITE_P(
    , Deferred,
    testing::Values(Scenario{"OneImage", one_image},
                    Scenario{"OneImageOnTheLegacyStream", one_image, CU_STREAM_LEGACY},
                    Scenario{"OneImageOnThePerThreadStream", one_image, CU_STREAM_PER_THREAD},
                    Scenario{"BatchOfTwoParts", batch_of_two_parts},
                    Scenario{"BatchOfManyParts", batch_of_many_parts},
                    Scenario{"EncodingFromDevicePixels", encoding_from_device_pixels},
                    Scenario{"ChainOfDeviceBuffers", chain_of_device_buffers}),
    testing::PrintToStringParamName());

class DeferredJobs : public Emulated {};

// More jobs than there are slots, so each slot's memory is used again while other work is pending.
TEST_F(DeferredJobs, ReuseScratchAndStagingOnlyWhenTheirWorkHasEnded) {
  constexpr uint32_t kJobs = 9;
  for (uint32_t seed = 0; seed < kSeeds; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    start_emulator(seed);
    std::vector<File> pixels(kJobs);
    {
      const Context context(options_for("cuda"));
      std::list<Job> jobs;
      for (uint32_t i = 0; i < kJobs; ++i) {
        const jetpeg_decode_item item = host_item(pixels[i], i);
        jobs.push_back(context.decode_async({&item, 1}));
      }
      for (Job& job : jobs) throw_first_error(job.wait());
    }
    for (uint32_t i = 0; i < kJobs; ++i) EXPECT_TRUE(pixels[i] == sample(i).pixels) << i;
    EXPECT_LT(count_calls("cuMemHostAlloc"), kJobs);
    expect_clean_driver();
  }
}

}  // namespace
}  // namespace jetpeg::test
