#include "ours.h"

namespace bench {
namespace {

jetpeg_context_options with_threads(uint32_t threads) {
  auto options = jetpeg::make<jetpeg_context_options>();
  options.threads = threads;
  return options;
}

}  // namespace

Ours::Ours(uint32_t threads) : context_(with_threads(threads)) {}

void Ours::decode_rgb(std::span<const Task> tasks, const jetpeg_rect& crop) {
  auto request = jetpeg::make<jetpeg_request>();
  request.crop = crop;
  items_.clear();
  for (const Task& task : tasks) {
    const jetpeg_output output = jetpeg::get_output(jetpeg::read_info(task.file), request);
    items_.push_back(jetpeg::make_item(task.file, &request, output, task.pixels));
  }
  results_.resize(tasks.size(), jetpeg::make<jetpeg_result>());
  jetpeg::check(
      jetpeg_decode(context_.get(), items_.data(), results_.data(), items_.size(), nullptr));
  for (const jetpeg_result& result : results_) {
    if (result.status != JETPEG_OK) throw jetpeg::Error(result.status, result.message);
  }
}

}  // namespace bench
