#include "batch/batch.h"

#include <unistd.h>

#include <algorithm>

#include "base/sized_struct.h"
#include "batch/results.h"

namespace jetpeg {
namespace {

Batch::Image read_image(const jetpeg_decode_item& item, size_t index) {
  if (item.data == nullptr && item.size != 0)
    fail(JETPEG_ERROR_INVALID_ARGUMENT, "the data is null");
  Batch::Image image{index,
                     {static_cast<const uint8_t*>(item.data), item.size},
                     read_optional(item.request, "request"),
                     {},
                     item.memory};
  std::ranges::copy(item.planes, image.planes);
  return image;
}

}  // namespace

Batch::Batch(const jetpeg_decode_item* items, jetpeg_result* results, size_t count,
             const jetpeg_batch_options* options)
    : options_(read_optional(options, "batch options")), results_(results), process_(getpid()) {
  if (count == 0) return;
  const size_t item_size = checked_size(items, "first item");
  result_size_ = checked_size(results, "first result");
  images_.reserve(count);
  for (size_t index = 0; index < count; ++index) {
    try {
      images_.push_back(read_image(read_element(items, item_size, index, "item"), index));
    } catch (...) {
      set_result(index, failed_result(current_failure()));
    }
  }
  std::ranges::sort(images_, [](const Image& a, const Image& b) {
    return a.file.size() != b.file.size() ? a.file.size() > b.file.size() : a.index < b.index;
  });
}

void Batch::set_result(size_t index, const jetpeg_result& result) noexcept {
  if (result.status != JETPEG_OK) has_failure_ = true;
  write_element(results_, result_size_, index, result);
}

void Batch::complete() noexcept {
  const jetpeg_status status = has_failure_ ? JETPEG_SOME_FAILED : JETPEG_OK;
  if (options_.on_done != nullptr) options_.on_done(options_.user_data, status);
  const std::lock_guard lock(mutex_);
  status_ = status;
  completed_.notify_all();
}

void Batch::throw_if_cancelled() const {
  if (is_cancelled_) fail(JETPEG_ERROR_CANCELLED, "the job was cancelled");
}

jetpeg_status Batch::wait(std::optional<std::chrono::milliseconds> limit) {
  const auto is_complete = [this] { return status_ != JETPEG_PENDING; };
  if (is_complete()) return status_;
  if (is_from_parent_process()) {
    fail(JETPEG_ERROR_CANCELLED, "the job belongs to the process that this one was forked from");
  }
  std::unique_lock lock(mutex_);
  if (!limit) {
    completed_.wait(lock, is_complete);
  } else if (limit->count() != 0) {
    completed_.wait_for(lock, *limit, is_complete);
  }
  return status_;
}

bool Batch::is_from_parent_process() const noexcept { return getpid() != process_; }

}  // namespace jetpeg
