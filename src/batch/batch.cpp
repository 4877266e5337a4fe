#include "batch/batch.h"

#include <unistd.h>

#include <algorithm>
#include <tuple>

#include "base/sized_struct.h"
#include "batch/results.h"

namespace jetpeg {
namespace {

// More would keep one thread busy for long, with scratch for every output.
constexpr size_t kMostImagesInGroup = 32;

uint64_t cost_of(const Batch::Image& image) {
  if (image.pixels == nullptr) return image.file.size();
  return uint64_t{image.pixels->source_width} * image.pixels->source_height;
}

// Equal for images that can share their entropy decoding.
auto sharing_key(const Batch::Image& image) {
  return std::tuple(~cost_of(image), reinterpret_cast<uintptr_t>(image.file.data()),
                    image.request.max_scans);
}

}  // namespace

Bytes Batch::Image::checked_file() const {
  if (file.data() == nullptr && !file.empty()) {
    fail(JETPEG_ERROR_INVALID_ARGUMENT, "the data is null");
  }
  return file;
}

Batch::Batch(const jetpeg_decode_item* items, jetpeg_result* results, size_t count,
             const jetpeg_batch_options* options)
    : options_(read_optional(options, "batch options")), results_(results), process_(getpid()) {
  read_items(items, count);
}

Batch::Batch(const jetpeg_resize_item* items, jetpeg_result* results, size_t count,
             const jetpeg_batch_options* options)
    : options_(read_optional(options, "batch options")), results_(results), process_(getpid()) {
  pixels_.reserve(count);
  read_items(items, count);
}

template <class Item>
void Batch::read_items(const Item* items, size_t count) {
  if (count == 0) return;
  const size_t item_size = checked_size(items, "first item");
  result_size_ = checked_size(results_, "first result");
  images_.reserve(count);
  groups_.reserve(count);
  for (size_t index = 0; index < count; ++index) {
    try {
      const Item item = read_element(items, item_size, index, "item");
      Image image{index, {}, read_optional(item.request, "request"), {}, item.memory, nullptr};
      std::ranges::copy(item.planes, image.planes);
      add(item, image);
    } catch (...) {
      set_result(index, failed_result(current_failure()));
    }
  }
  form_groups();
}

void Batch::add(const jetpeg_decode_item& item, Image image) {
  image.file = {static_cast<const uint8_t*>(item.data), item.size};
  images_.push_back(image);
}

void Batch::add(const jetpeg_resize_item& item, Image image) {
  image.pixels = &pixels_.emplace_back(item);
  images_.push_back(image);
}

void Batch::form_groups() {
  std::ranges::sort(images_, {},
                    [](const Image& image) { return std::pair(sharing_key(image), image.index); });
  for (const Image& image : images_) {
    if (groups_.empty() || image.pixels != nullptr || groups_.back().size() == kMostImagesInGroup ||
        sharing_key(image) != sharing_key(groups_.back().front())) {
      groups_.emplace_back(&image, 1);
    } else {
      groups_.back() = {groups_.back().data(), groups_.back().size() + 1};
    }
  }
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
