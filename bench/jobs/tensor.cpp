#include <deque>

#include "job.h"
#include "ours.h"
#include "steps.h"
#include "workload.h"

namespace bench {
namespace {

constexpr size_t kBatchesInFlight = 3;

// A workload into one float32 NCHW tensor in a context's memory.
class TensorMaker {
 public:
  TensorMaker(const jetpeg::Context& context, const Workload& workload, bool is_training)
      : context_(context),
        workload_(workload),
        is_training_(is_training),
        memory_(context.allocate(workload.images.size() * shape_.total_bytes)) {}

  // Each call draws new crops.
  void make(size_t batch) {
    std::deque<jetpeg::Job> jobs;
    std::vector<jetpeg_decode_item> items;
    requests_.clear();
    for (const Placement& image : workload_.images) {
      const size_t offset = requests_.size() * shape_.total_bytes;
      requests_.push_back(
          normalised(is_training_ ? for_training(image.picture->size, random_) : for_evaluation()));
      items.push_back(jetpeg::make_item(image.file, &requests_.back(), shape_, memory_, offset));
      if (items.size() < batch && &image != &workload_.images.back()) continue;
      if (jobs.size() == kBatchesInFlight) {
        require_success(jobs.front().wait());
        jobs.pop_front();
      }
      jobs.push_back(context_.decode_async(items));
      items.clear();
    }
    for (jetpeg::Job& job : jobs) require_success(job.wait());
  }

  void require_cpu_bytes() const {
    const jetpeg::Context cpu;
    Bytes actual(shape_.total_bytes);
    for (size_t i = 0; i < workload_.distinct; ++i) {
      memory_.read(i * actual.size(), actual);
      const Placement& image = workload_.images[i];
      require_same_pixels(image.picture->name, actual,
                          cpu.decode_image(image.file, requests_[i]).pixels);
    }
  }

 private:
  const jetpeg::Context& context_;
  const Workload& workload_;
  bool is_training_;
  jetpeg_output shape_ = jetpeg::get_output(normalised(for_evaluation()));
  jetpeg::Memory memory_;
  std::deque<jetpeg_request> requests_;
  std::mt19937 random_{1};
};

Row measure(const Group& group, bool is_training, const Settings& settings) {
  const jetpeg::Context context = settings.device.open();
  const Workload workload(group, settings.device.images);
  TensorMaker maker(context, workload, is_training);
  maker.make(settings.device.batch);
  maker.require_cpu_bytes();
  const size_t batches = (workload.images.size() - 1) / settings.device.batch + 1;
  const size_t launches = context.counters().launches / batches;

  const Pace pace = time_on_device(context, workload, settings.timing,
                                   [&] { maker.make(settings.device.batch); });
  return {{"kind", "kind", group.name},
          {"steps", "steps", is_training ? "random crop" : "central crop"},
          {"images", "images", workload.images.size()},
          {"images_per_second", "images/s",
           per_second(static_cast<double>(workload.images.size()), pace.seconds)},
          {"launches_per_batch", "launches", launches},
          {"host_microseconds_per_image", "host us", 1e6 * pace.host_seconds_per_image},
          {"host_percent_of_cpu_decode", "% of CPU",
           100 * pace.host_seconds_per_image / cpu_seconds_per_image(group, settings.timing)}};
}

Table run(const Settings& settings, const Corpus& corpus) {
  Table table;
  for (const Group& group : corpus.groups) {
    for (const bool is_training : {false, true})
      table.push_back(measure(group, is_training, settings));
  }
  return table;
}

const Registration kJob({"tensor", "Files to a normalised 224x224 tensor in a device's memory",
                         kTakesFiles | kTakesDevice, run});

}  // namespace
}  // namespace bench
