// What the tests that link the emulator share. None of them names a kernel.
#pragma once

#include <gmock/gmock.h>
#include <jetpeg/cuda.h>

#include <functional>
#include <jetpeg/jetpeg.hpp>
#include <string>
#include <vector>

#include "emulator.h"
#include "support/files.h"

namespace jetpeg::test {

using emulator::Work;

constexpr uint32_t kWidth = 64, kHeight = 48;
constexpr size_t kImageBytes = size_t{kWidth} * kHeight * 3;

// A file of that size, and the CPU's RGB for it. Each number has other pixels.
struct Sample {
  File file, pixels;
};
const Sample& sample(uint32_t number = 0);

// Two cards that are newer than any build.
emulator::Machine two_cards();
// Resets the emulator. It then defers work, so that no result is there before it is waited for.
void start_emulator(uint32_t seed = 0, const emulator::Machine& machine = two_cards());
// It has had no complaint, has got everything back, and has seen only sound launches.
void expect_clean_driver();

class Emulated : public testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override { expect_clean_driver(); }
};

// A program's own use of a card: a stream and some memory in its primary context.
class Caller {
 public:
  explicit Caller(CUdevice device = 0);
  Caller(const Caller&) = delete;
  Caller& operator=(const Caller&) = delete;
  ~Caller();

  void inside(const std::function<void()>& action) const;
  Work add_work(CUstream to, bool is_held = false) const;
  // On its own stream, and waits.
  [[nodiscard]] File read(CUdeviceptr address, size_t bytes = kImageBytes) const;

  CUcontext context = nullptr;
  CUstream stream = nullptr;
  CUdeviceptr memory = 0;  // for one image

 private:
  CUdevice device_;
};

jetpeg_context_options options_for(const char* device);
jetpeg_batch_options on(CUstream stream);
jetpeg_decode_item item_at(void* pointer, uint32_t sample_number = 0);
jetpeg_decode_item item_at(CUdeviceptr address, uint32_t sample_number = 0);
jetpeg_decode_item host_item(File& pixels, uint32_t sample_number = 0);

// What a call throws, or else what a result holds.
struct Outcome {
  jetpeg_status status = JETPEG_OK;
  std::string message;
};
std::ostream& operator<<(std::ostream& out, const Outcome& outcome);
testing::Matcher<Outcome> is(jetpeg_status status, const std::string& text = "");

Outcome attempt(const std::function<void()>& action);
void throw_first_error(const std::vector<jetpeg_result>& results);
Outcome decode(const Context& context, const jetpeg_decode_item& item,
               const jetpeg_batch_options& options = make<jetpeg_batch_options>());

// What jetpeg enqueues for a batch, or for a part of a split one.
struct PartWork {
  Work upload, first_kernel, last_kernel, download;

  [[nodiscard]] CUdeviceptr arena() const;
};
std::vector<PartWork> parts();

Work last(const std::string& name);
size_t count_calls(const std::string& name);

}  // namespace jetpeg::test
