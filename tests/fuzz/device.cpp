// The first OpenCL device against the CPU.
#include <algorithm>
#include <cstring>

#include "fuzz/agreement.h"

namespace jetpeg::fuzz {
namespace {

constexpr uint64_t kMostDevicePixels = 1 << 15;

const Context& device_context() {
  static const Context kContext = [] {
    auto options = make<jetpeg_context_options>();
    options.device = "opencl";
    options.threads = 1;
    return Context(options);
  }();
  return kContext;
}

// The length, the report, the file, the pixels and a guard share one buffer.
void check_decode_buffers(const File& file, uint32_t layout) {
  constexpr uint8_t kUnwritten = 0x5A;
  constexpr size_t kFileAt = sizeof(uint64_t) + sizeof(jetpeg_buffer_report);
  const uint64_t length = file.size();
  const size_t pixels_at = kFileAt + length + 1;  // even an empty file needs room
  const size_t pixels_end = pixels_at + kMostDevicePixels * 3;
  File expected(pixels_end + 64, kUnwritten);
  std::memcpy(expected.data(), &length, sizeof length);
  std::ranges::copy(file, expected.begin() + kFileAt);
  const Memory memory = device_context().allocate(expected.size());
  memory.write(0, expected);

  auto item = make<jetpeg_buffer_item>();
  item.file = {memory.kind(), memory.get(), kFileAt, pixels_at, memory.get(), 0};
  item.layout = layout;
  item.pixels = {memory.get(), pixels_at, 0, pixels_end, {}};
  item.report = memory.get();
  item.report_offset = sizeof length;
  const jetpeg_result result = device_context().decode_buffers({&item, 1}).front();
  require(result.status != JETPEG_ERROR_INTERNAL && result.status != JETPEG_ERROR_DEVICE_FAILED,
          "no file makes the device fail");
  File actual(expected.size());
  memory.read(0, actual);
  jetpeg_buffer_report report{};
  std::memcpy(&report, &actual[item.report_offset], sizeof report);
  require(report.status == result.status && report.warnings == result.warnings,
          "the report fits the result");

  std::memcpy(&expected[item.report_offset], &report, sizeof report);
  if (result.status == JETPEG_OK) {
    auto request = make<jetpeg_request>();
    request.layout = layout;
    request.max_pixels = kMostDevicePixels * 3;
    const Image image = scalar_context().decode_image(file, request);
    require(report.width == image.output.width && report.height == image.output.height,
            "the report has the picture's size");
    std::ranges::copy(image.pixels, &expected[pixels_at]);
  }
  require(actual == expected, "buffers get the host's pixels or none, and nothing else changes");
}

}  // namespace

const char* device_problem() { return jetpeg_backend_problem(JETPEG_BACKEND_OPENCL); }

void fuzz_device(FileView input) {
  Options options(input);
  const uint32_t layout = options.pick({JETPEG_LAYOUT_RGB, JETPEG_LAYOUT_Y});
  require_agreement(device_context(), options, kMostDevicePixels);
  check_decode_buffers(options.payload(), layout);
}

}  // namespace jetpeg::fuzz
