#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <optional>

#include "batch.h"
#include "commands.h"
#include "device_choice.h"
#include "image_file.h"
#include "output_file.h"
#include "survey.h"
#include "task_queue.h"
#include "terminal.h"

namespace jetpeg::cli {
namespace {

// Whether OUT names the one result, and not a folder for the results.
bool output_is_file(const DecodeOptions& options) {
  const std::string& out = options.output;
  if (out.ends_with('/') || is_folder(out)) return false;
  const std::string extension = lowercase_extension(out);
  if (options.inputs.size() == 1 && !is_folder(options.inputs.front())) {
    if (out == "-" && isatty(STDOUT_FILENO) != 0) {
      throw UsageError("standard output is a terminal: redirect it, or name a file with -o");
    }
    return out == "-" || !extension.empty() || id_of(out);
  }
  if (out == "-") throw UsageError("-o - takes one input file");
  if (is_image_extension(extension)) {
    throw UsageError(fmt::format(
        "-o {} names a file, which takes one input file; end a folder's name with /", out));
  }
  return false;
}

// The file that each input becomes.
class Destination {
 public:
  explicit Destination(const DecodeOptions& options)
      : out_(options.output),
        is_file_(output_is_file(options)),
        saving_(choose_saving(options.work.format, sample_type_of(options.work), options.save,
                              is_file_ ? lowercase_extension(out_) : "")) {}

  [[nodiscard]] const Saving& saving() const { return saving_; }
  [[nodiscard]] std::string path_for(const Input& input) const {
    return is_file_ ? out_ : out_ / fs::path(input.name).replace_extension(saving_.extension);
  }

 private:
  fs::path out_;
  bool is_file_;
  Saving saving_;
};

struct Batch {
  // Any thread may ask.
  const jetpeg_result& await_result(size_t index) {
    const std::lock_guard lock(mutex);
    return job->wait()[index];
  }

  std::vector<Picture> pictures;
  std::vector<std::string> outputs;
  size_t pixel_bytes = 0;
  Buffer files;
  Buffer pixels;
  std::mutex mutex;
  std::optional<Job> job;
  std::vector<std::future<void>> saves;
};

// While this thread reads one batch, the context decodes another and the writers save a third.
class Pipeline {
 public:
  Pipeline(const Context& context, const WorkOptions& work, const jetpeg_request& request,
           const Destination& destination, uint64_t image_count)
      : context_(context),
        destination_(destination),
        request_(request),
        limits_(work, context),
        progress_("Decoding", image_count),
        writers_(host_threads(work)) {}

  void add(const Input& input) {
    report_trouble(input);
    if (input.kind == Input::Kind::kBadFolder) ++failed_;
    if (input.kind != Input::Kind::kImage) return;
    Batch& batch = batches_.at(filling_);
    try {
      batch.pictures.push_back(
          load_picture(input.path, request_, CropMisfit::kFails, Extent::kWholeFile, batch.files));
    } catch (const std::exception& error) {
      fail(input.path, error);
      progress_.advance();
      return;
    }
    batch.outputs.push_back(destination_.path_for(input));
    batch.pixel_bytes += batch.pictures.back().output.total_bytes;
    if (limits_.reached_by(batch.pictures.size(), batch.pixel_bytes + batch.files.size())) rotate();
  }

  void drain() {
    for (size_t i = 0; i < batches_.size(); ++i) rotate();
  }

  [[nodiscard]] uint64_t written() const { return written_; }
  [[nodiscard]] uint64_t failed() const { return failed_; }

 private:
  void rotate() {
    start(batches_.at(filling_));
    filling_ = (filling_ + 1) % batches_.size();
    finish(batches_.at(filling_));
  }

  void start(Batch& batch) {
    if (batch.pictures.empty()) return;
    batch.pixels.reset(batch.pixel_bytes);
    const auto items = make_items(batch.pictures, batch.files, batch.pixels.bytes());
    batch.job = context_.decode_async(items);
    const FileType type = destination_.saving().type;
    for (size_t i = 0; i < items.size(); ++i) {
      std::packaged_task<void()> save([&batch, i, type, pixels = pixels_of(items[i])] {
        if (batch.await_result(i).status != JETPEG_OK) return;
        save_image(batch.outputs[i], type, batch.pictures[i].output, pixels);
      });
      batch.saves.push_back(writers_.post(std::move(save)));
    }
  }

  void finish(Batch& batch) {
    for (size_t i = 0; i < batch.saves.size(); ++i) {
      const std::string& path = batch.pictures[i].path;
      require_working_device(batch.await_result(i));
      try {
        batch.saves[i].get();
        ++(report_result(path, batch.await_result(i)) ? written_ : failed_);
      } catch (const std::exception& error) {
        if (is_disk_full(error)) throw std::runtime_error(cause_of(error) + "; stopped");
        fail(path, error);
      }
      progress_.advance();
    }
    batch.saves.clear();
    batch.job.reset();
    batch.pictures.clear();
    batch.outputs.clear();
    batch.pixel_bytes = 0;
    batch.files.reset();
  }

  void fail(const std::string& path, const std::exception& error) {
    report(path, cause_of(error));
    ++failed_;
  }

  const Context& context_;
  const Destination& destination_;
  jetpeg_request request_;
  BatchLimits limits_;
  Progress progress_;
  uint64_t written_ = 0;
  uint64_t failed_ = 0;
  std::array<Batch, 3> batches_;
  size_t filling_ = 0;
  TaskQueue writers_;  // last, so that its tasks end before the batches do
};

// A script hears nothing of a run in which nothing was left out.
void summarise(const Pipeline& pipeline, const Survey& found) {
  const bool notable = found.images > 1 && (pipeline.failed() != 0 || Progress::is_visible());
  if (!notable && found.passed_over == 0) return;
  std::string summary = counted(pipeline.written(), "image") + " written";
  if (pipeline.failed() != 0) summary += fmt::format(", {} failed", pipeline.failed());
  if (found.passed_over != 0) {
    summary += fmt::format(", {} passed over", counted(found.passed_over, "other file"));
  }
  report(summary);
}

}  // namespace

int run_decode(const DecodeOptions& options) {
  const Destination destination(options);
  const jetpeg_request request = request_for(options.work, destination.saving().format);
  guard_outputs_against_signals();
  const Context context = open_device(options.work.device, options.work.threads);
  const Survey found =
      survey(options.inputs, [&](const Input& input) { return destination.path_for(input); });
  Pipeline pipeline(context, options.work, request, destination, found.images);
  walk(options.inputs, [&](const Input& input) { pipeline.add(input); });
  pipeline.drain();
  if (found.images == 0) report("found no JPEG file");
  summarise(pipeline, found);
  return pipeline.failed() != 0 || found.images == 0 ? kExitFailed : kExitDone;
}

}  // namespace jetpeg::cli
