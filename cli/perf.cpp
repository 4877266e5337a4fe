#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <deque>
#include <system_error>

#include "batch.h"
#include "commands.h"
#include "image_file.h"
#include "output_file.h"
#include "perf_report.h"
#include "survey.h"
#include "terminal.h"

namespace jetpeg::cli {
namespace {

// Files are read a window at a time, and the clock runs only while a window is decoded.
constexpr size_t kWindowBytes = size_t{256} << 20U;
constexpr size_t kWindowFiles = 16384;

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

std::string choose_device(const PerfOptions& options) {
  if (!options.work.device.empty()) {
    if (options.gpu != 0) throw UsageError("-d and -D both name a device; give one of them");
    return options.work.device;
  }
  if (options.gpu == 0) return "auto";
  auto gpus = devices();
  std::erase_if(gpus, [](const jetpeg_device_info& device) { return device.is_gpu == 0; });
  if (options.gpu < gpus.size()) return gpus[options.gpu].id;
  throw std::runtime_error(fmt::format("-d {}: no such GPU; jetpeg finds {} (see jetpeg devices)",
                                       options.gpu, counted(gpus.size(), "GPU")));
}

// The memory that a batch in flight is decoded into.
class OutputMemory {
 public:
  // Touches new pages, since faulting them in is part of allocating and not of decoding.
  void reserve(size_t size) {
    constexpr size_t kPageBytes = 4096;
    if (size <= buffer_.size()) return;
    buffer_.reset(size);
    for (size_t at = 0; at < size; at += kPageBytes) bytes()[at] = 0;
  }

  [[nodiscard]] std::span<uint8_t> bytes() const { return buffer_.bytes(); }

 private:
  Buffer buffer_;
};

struct Batch {
  std::span<const Picture> pictures;
  std::vector<jetpeg_decode_item> items;
  std::vector<jetpeg_result> results;
};

class PerfRun {
 public:
  explicit PerfRun(const PerfOptions& options)
      : options_(options),
        context_(open_device(choose_device(options), options.work.threads)),
        format_(options.work.format.empty() ? "native" : options.work.format),
        request_(request_for(options.work, format_)),
        threads_(context_.device().compute_units),
        limits_(options.work, threads_),
        // A second batch in flight keeps the threads busy while the first one ends.
        memories_(threads_ == 1 ? 1 : 2) {}

  [[nodiscard]] PerfSetup setup() const {
    return {context_.device(), options_.gpu, format_, threads_, limits_.images, options_.passes};
  }

  // Where -o would put this input; empty if nowhere, or if looking would use up a pipe's bytes.
  [[nodiscard]] std::string planned_output(const Input& input) {
    std::error_code ignored;
    if (options_.output.empty() || input.path == "-" || !fs::is_regular_file(input.path, ignored)) {
      return "";
    }
    try {
      files_.reset();
      return output_path(load(input, Extent::kHeader));
    } catch (const std::exception&) {
      return "";  // reported when it is read for decoding
    }
  }

  PerfTotals measure(Progress& progress) {
    const auto start = Clock::now();
    progress_ = &progress;
    for (pass_ = 0; pass_ < options_.passes; ++pass_) {
      if (pass_ == 0 || !window_holds_all_) {
        clear_window();
        walk({&options_.input, 1}, [this](const Input& input) { add(input); });
      }
      decode_window();
    }
    totals_.wall_seconds = seconds_since(start);
    return totals_;
  }

 private:
  Picture load(const Input& input, Extent extent) {
    return load_picture(input.path, request_, CropMisfit::kGivesWholeImage, extent, files_);
  }

  [[nodiscard]] std::string output_path(const Picture& picture) const {
    return fs::path(options_.output) / perf_file_name(picture);
  }

  void clear_window() {
    pictures_.clear();
    files_.reset();
  }

  void add(const Input& input) {
    if (pass_ == 0) report_trouble(input);
    if (input.kind != Input::Kind::kImage) return;
    if (pictures_.size() >= kWindowFiles || files_.size() >= kWindowBytes) {
      window_holds_all_ = false;
      decode_window();
      clear_window();
    }
    try {
      pictures_.push_back(load(input, Extent::kWholeFile));
    } catch (const std::exception& error) {
      if (pass_ != 0) return;
      report(input.path, cause_of(error));
      const auto* refusal = dynamic_cast<const Error*>(&error);
      const bool too_large =
          refusal != nullptr && refusal->status() == JETPEG_ERROR_TOO_MANY_PIXELS;
      ++(too_large ? totals_.too_large : totals_.unusable);
    }
  }

  // Consecutive batches take the output memories in turn.
  std::vector<Batch> prepare_batches() {
    std::vector<Batch> batches;
    std::vector<size_t> needed(memories_.size());
    for (std::span<const Picture> rest = pictures_; !rest.empty();) {
      size_t count = 0;
      size_t bytes = 0;
      while (count < rest.size() && !limits_.reached_by(count, bytes)) {
        bytes += rest[count++].output.total_bytes;
      }
      size_t& most = needed[batches.size() % needed.size()];
      most = std::max(most, bytes);
      batches.push_back({rest.first(count), {}, {}});
      rest = rest.subspan(count);
    }
    for (size_t i = 0; i < memories_.size(); ++i) memories_[i].reserve(needed[i]);
    for (size_t i = 0; i < batches.size(); ++i) {
      batches[i].items =
          make_items(batches[i].pictures, files_, memories_[i % memories_.size()].bytes());
    }
    return batches;
  }

  void decode_window() {
    std::vector<Batch> batches = prepare_batches();
    // Pixels that are to be saved must be, before their memory is used again.
    const bool saving = pass_ == 0 && !options_.output.empty();
    const size_t stride = saving ? memories_.size() : batches.size();
    for (std::span<Batch> rest = batches; !rest.empty();) {
      const auto run = rest.first(std::min(stride, rest.size()));
      const auto start = Clock::now();
      decode(run);
      totals_.decode_seconds += seconds_since(start);
      for (const Batch& batch : run) account_for(batch, saving);
      rest = rest.subspan(run.size());
    }
  }

  void decode(std::span<Batch> batches) {
    const size_t depth = memories_.size();
    std::deque<Job> jobs;
    for (size_t i = 0; i < batches.size(); ++i) {
      if (depth == 1) {
        batches[i].results = context_.decode(batches[i].items);
      } else {
        while (jobs.size() < depth && i + jobs.size() < batches.size()) {
          jobs.push_back(context_.decode_async(batches[i + jobs.size()].items));
        }
        batches[i].results = jobs.front().wait();
        jobs.pop_front();
      }
      progress_->advance(batches[i].items.size());
    }
  }

  void account_for(const Batch& batch, bool saving) {
    ++totals_.batches;
    for (size_t i = 0; i < batch.pictures.size(); ++i) {
      const Picture& picture = batch.pictures[i];
      if (pass_ == 0 && !report_result(picture.path, batch.results[i])) ++totals_.unusable;
      if (batch.results[i].status != JETPEG_OK) continue;
      ++totals_.images;
      totals_.pixels += uint64_t{picture.info.width} * picture.info.height;
      if (saving) {
        save_image(output_path(picture), FileType::kRaw, picture.output, pixels_of(batch.items[i]));
      }
    }
  }

  const PerfOptions& options_;
  Context context_;
  std::string format_;
  jetpeg_request request_;
  uint32_t threads_;
  BatchLimits limits_;
  std::vector<OutputMemory> memories_;
  Buffer files_;
  std::vector<Picture> pictures_;
  bool window_holds_all_ = true;
  uint32_t pass_ = 0;
  Progress* progress_ = nullptr;
  PerfTotals totals_;
};

}  // namespace

int run_perf(const PerfOptions& options) {
  if (options.input != "-" && !id_of(options.input)) {
    throw_errno(printable(options.input) + ": cannot open");
  }
  if (options.output == "-") throw UsageError("perf's -o takes a folder");
  if (!options.output.empty()) guard_outputs_against_signals();
  PerfRun run(options);
  const Survey found =
      survey({&options.input, 1}, [&](const Input& input) { return run.planned_output(input); });
  if (found.images == 0) {
    walk({&options.input, 1}, report_trouble);
    throw std::runtime_error("found no JPEG file");
  }
  if (!options.json) print(perf_opening(run.setup()));
  flush_stdout();
  Progress progress("Decoding", found.images * options.passes);
  const PerfTotals totals = run.measure(progress);
  print(options.json ? perf_json(run.setup(), totals) : perf_summary(totals));
  return kExitDone;
}

}  // namespace jetpeg::cli
