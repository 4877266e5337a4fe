#include <algorithm>

#include "job.h"
#include "ours.h"
#include "peer_pool.h"

namespace bench {
namespace {

// A group in batches, which all write to the same buffers.
class Batches {
 public:
  Batches(const Group& group, size_t size) : size_(size), buffers_(size) {
    const std::vector<Picture>& pictures = group.pictures;
    for (size_t i = 0; i < pictures.size(); ++i) {
      Bytes& buffer = buffers_[i % size];
      buffer.resize(std::max(buffer.size(), pictures[i].size.rgb_bytes()));
    }
    for (size_t i = 0; i < pictures.size(); ++i) {
      const auto pixels = std::span(buffers_[i % size]).first(pictures[i].size.rgb_bytes());
      tasks_.push_back({pictures[i].file, pixels});
    }
  }

  [[nodiscard]] size_t count() const { return (tasks_.size() + size_ - 1) / size_; }
  std::span<const Task> operator[](size_t i) const {
    return std::span(tasks_).subspan(i * size_, std::min(size_, tasks_.size() - i * size_));
  }

 private:
  size_t size_;
  std::vector<Bytes> buffers_;
  std::vector<Task> tasks_;
};

void verify(const Group& group, const Batches& batches, const Contestant& contestant) {
  Peer peer;
  auto picture = group.pictures.begin();
  for (size_t i = 0; i < batches.count(); ++i) {
    for (const Task& task : batches[i]) std::fill(task.pixels.begin(), task.pixels.end(), 0x5A);
    contestant(i);
    for (const Task& task : batches[i]) {
      Bytes expected(task.pixels.size());
      peer.decode_rgb(task.file, expected);
      require_same_pixels(picture++->name, task.pixels, expected);
    }
  }
}

void measure(const Group& group, const Settings& settings, Table& table) {
  const Batches batches(group, settings.batch);
  const auto with = [&batches](auto& decoder) -> Contestant {
    return [&](size_t i) { decoder.decode_rgb(batches[i]); };
  };
  Ours ours_alone(1);
  Ours ours_many(settings.threads);
  PeerPool peer_alone(1);
  PeerPool peer_many(settings.threads);
  verify(group, batches, with(ours_many));
  verify(group, batches, with(peer_many));
  const auto seconds = race({with(ours_alone), with(ours_many), with(peer_alone), with(peer_many)},
                            batches.count(), settings.timing);

  const auto add_row = [&](const char* decoder, const Series& alone, const Series& many) {
    const auto images = static_cast<double>(group.pictures.size());
    table.push_back({{"kind", "kind", group.name},
                     {"files", "files", group.pictures.size()},
                     {"decoder", "decoder", decoder},
                     {"batch", "batch", settings.batch},
                     {"one_thread_images_per_second", "images/s on 1", per_second(images, alone)},
                     {"threads", "N", size_t{settings.threads}},
                     {"images_per_second", "images/s on N", per_second(images, many)},
                     {"gain", "gain", speedup(alone, many)}});
  };
  add_row("jetpeg", seconds[0], seconds[1]);
  add_row("libjpeg-turbo", seconds[2], seconds[3]);
}

Table run(const Settings& settings, const Corpus& corpus) {
  Table table;
  for (const Group& group : corpus.groups) measure(group, settings, table);
  return table;
}

const Registration kJob({"threads", "What each decoder gains on batches from N threads over one",
                         kTakesFiles | kTakesThreads | kTakesBatch, run});

}  // namespace
}  // namespace bench
