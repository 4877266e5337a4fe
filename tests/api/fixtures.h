#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <future>
#include <jetpeg/jetpeg.hpp>
#include <string>
#include <vector>

#include "support/guarded_planes.h"
#include "support/jpeg_maker.h"

namespace jetpeg::test {

using testing::HasSubstr;

// 64 x 48, 4:2:0, baseline.
const File& sample_file();

Context make_context(uint32_t threads);

// Whether a call returned this status and left a message that holds `text`.
testing::AssertionResult refused(jetpeg_status actual,
                                 jetpeg_status expected = JETPEG_ERROR_INVALID_ARGUMENT,
                                 const std::string& text = "");

// Images to decode as RGB, with their memory. A test may edit the items before it decodes.
class Batch {
 public:
  explicit Batch(std::vector<File> files);
  // Different pictures of one size.
  static Batch of(uint32_t count, uint32_t width = 64, uint32_t height = 48);

  jetpeg_status decode(const Context& context, const jetpeg_batch_options* options = nullptr);
  // Null if the call fails.
  jetpeg_job* submit(const Context& context, const jetpeg_batch_options* options = nullptr);

  // Success, with no warning and libjpeg-turbo's pixels.
  [[nodiscard]] testing::AssertionResult is_right(size_t index) const;
  [[nodiscard]] testing::AssertionResult all_right() const;
  [[nodiscard]] bool untouched(size_t index) const { return memory_[index].untouched(); }

  std::vector<jetpeg_decode_item> items;
  std::vector<jetpeg_result> results;

 private:
  std::vector<File> files_;
  std::vector<GuardedPlanes> memory_;
};

// Options that call `function(status)`, which must outlive the job.
template <class Function>
jetpeg_batch_options calling(Function& function) {
  auto options = make<jetpeg_batch_options>();
  options.on_done = [](void* data, jetpeg_status status) {
    (*static_cast<Function*>(data))(status);
  };
  options.user_data = &function;
  return options;
}

// A job that keeps a worker in its callback until released. On a context with one thread, later
// jobs cannot start meanwhile, so a test knows their state without sleeping.
class HeldJob {
 public:
  explicit HeldJob(const Context& context);
  HeldJob(const HeldJob&) = delete;
  HeldJob& operator=(const HeldJob&) = delete;
  ~HeldJob();

  [[nodiscard]] jetpeg_job* get() const { return job_; }
  void release();
  void operator()(jetpeg_status status);

 private:
  Batch batch_ = Batch::of(1);
  std::promise<void> entered_, released_;
  std::future<void> release_ = released_.get_future();
  bool is_released_ = false;
  jetpeg_job* job_ = nullptr;
};

}  // namespace jetpeg::test
