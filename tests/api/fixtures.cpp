#include "api/fixtures.h"

#include <stdexcept>

#include "support/oracle.h"

namespace jetpeg::test {

const File& sample_file() {
  static const File kFile = make_jpeg({});
  return kFile;
}

Context make_context(uint32_t threads) {
  auto options = make<jetpeg_context_options>();
  options.threads = threads;
  return Context(options);
}

testing::AssertionResult refused(jetpeg_status actual, jetpeg_status expected,
                                 const std::string& text) {
  const std::string message = jetpeg_last_error();
  if (actual == expected && !message.empty() && message.find(text) != std::string::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << jetpeg_status_name(actual) << ": " << message;
}

Batch::Batch(std::vector<File> files) : files_(std::move(files)) {
  for (const File& file : files_) {
    // A file with no header gets room too, so that it can fail only for its own fault.
    const jetpeg_info info = oracle_decode(file, OracleOutput::kHeader).info;
    const jetpeg_plane_size size = {size_t{3} * std::max(info.width, 1U),
                                    std::max(info.height, 1U)};
    jetpeg_decode_item& item = items.emplace_back(make<jetpeg_decode_item>());
    item.data = file.data();
    item.size = file.size();
    memory_.emplace_back(std::span(&size, 1)).attach_to(item);
    results.emplace_back(make<jetpeg_result>()).status = JETPEG_PENDING;
  }
}

Batch Batch::of(uint32_t count, uint32_t width, uint32_t height) {
  std::vector<File> files(count);
  for (uint32_t i = 0; i < count; ++i) {
    files[i] = make_jpeg({.width = width, .height = height, .seed = i});
  }
  return Batch(std::move(files));
}

jetpeg_status Batch::decode(const Context& context, const jetpeg_batch_options* options) {
  return jetpeg_decode(context.get(), items.data(), results.data(), items.size(), options);
}

jetpeg_job* Batch::submit(const Context& context, const jetpeg_batch_options* options) {
  jetpeg_job* job = nullptr;
  EXPECT_EQ(
      jetpeg_decode_async(context.get(), items.data(), results.data(), items.size(), options, &job),
      JETPEG_OK);
  return job;
}

testing::AssertionResult Batch::is_right(size_t index) const {
  const jetpeg_result& result = results[index];
  if (result.status != JETPEG_OK || result.warnings != 0 || result.message[0] != '\0') {
    return testing::AssertionFailure() << jetpeg_status_name(result.status) << ", warnings "
                                       << result.warnings << ": " << result.message;
  }
  const testing::AssertionResult guards = memory_[index].guards_intact();
  return guards ? same_planes(memory_[index].rows(), oracle_decode(files_[index]).planes) : guards;
}

testing::AssertionResult Batch::all_right() const {
  for (size_t i = 0; i < files_.size(); ++i) {
    testing::AssertionResult right = is_right(i);
    if (!right) return right << " (image " << i << ")";
  }
  return testing::AssertionSuccess();
}

HeldJob::HeldJob(const Context& context) {
  const std::future<void> entered = entered_.get_future();
  const jetpeg_batch_options options = calling(*this);
  job_ = batch_.submit(context, &options);
  if (job_ == nullptr) throw std::runtime_error(jetpeg_last_error());
  entered.wait();
}

HeldJob::~HeldJob() {
  release();
  jetpeg_job_destroy(job_);
}

void HeldJob::release() {
  if (!std::exchange(is_released_, true)) released_.set_value();
}

void HeldJob::operator()(jetpeg_status /*status*/) {
  entered_.set_value();
  release_.wait();
}

}  // namespace jetpeg::test
