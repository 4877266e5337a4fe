#include "conversion.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <optional>

#include "batch.h"
#include "device_choice.h"
#include "image_file.h"
#include "observation.h"
#include "output_file.h"
#include "survey.h"
#include "task_queue.h"
#include "terminal.h"

namespace jetpeg::cli {
namespace {

struct Batch {
  // Any thread may ask.
  const jetpeg_result& await_result(size_t index) {
    const std::lock_guard lock(mutex);
    return job->wait()[index];
  }

  std::unique_ptr<BatchWork> work;
  std::vector<std::string> inputs, outputs;
  size_t bytes = 0;
  std::mutex mutex;
  ObservedCall call;
  std::optional<Job> job;
  std::vector<std::future<void>> saves;
};

// While this thread reads one batch, the context works on another and the writers save a third.
class Pipeline {
 public:
  Pipeline(const Context& context, const WorkOptions& work, const Conversion& conversion,
           OutputPath output_path, uint64_t image_count)
      : context_(context),
        output_path_(std::move(output_path)),
        limits_(work, context),
        progress_(conversion.activity, image_count),
        writers_(host_threads(work)) {
    for (Batch& batch : batches_) batch.work = conversion.make_batch();
  }

  void add(const Input& input) {
    report_trouble(input);
    if (input.kind == Input::Kind::kBadFolder) ++failed_;
    if (input.kind != Input::Kind::kImage) return;
    Batch& batch = batches_.at(filling_);
    try {
      const FileStage reading(JETPEG_STAGE_READ, input.path);
      batch.bytes += batch.work->load(input.path);
    } catch (const std::exception& error) {
      fail(input.path, error);
      progress_.advance();
      return;
    }
    batch.inputs.push_back(input.path);
    batch.outputs.push_back(output_path_(input));
    if (limits_.reached_by(batch.inputs.size(), batch.bytes)) rotate();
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
    if (batch.inputs.empty()) return;
    std::vector<const char*> names(batch.inputs.size());
    std::ranges::transform(batch.inputs, names.begin(), &std::string::c_str);
    auto options = make<jetpeg_batch_options>();
    batch.call.prepare(options, std::move(names));
    batch.job = batch.work->start(context_, options);
    for (size_t i = 0; i < batch.inputs.size(); ++i) {
      std::packaged_task<void()> save([&batch, i] {
        const jetpeg_result& result = batch.await_result(i);
        if (result.status != JETPEG_OK) return;
        const FileStage writing(JETPEG_STAGE_WRITE, batch.outputs[i]);
        batch.work->save(i, result, batch.outputs[i]);
      });
      batch.saves.push_back(writers_.post(std::move(save)));
    }
  }

  void finish(Batch& batch) {
    for (size_t i = 0; i < batch.saves.size(); ++i) {
      const std::string& path = batch.inputs[i];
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
    if (batch.job) batch.call.finish();
    batch.saves.clear();
    batch.job.reset();
    batch.inputs.clear();
    batch.outputs.clear();
    batch.bytes = 0;
    batch.work->clear();
  }

  void fail(const std::string& path, const std::exception& error) {
    report(path, cause_of(error));
    ++failed_;
  }

  const Context& context_;
  OutputPath output_path_;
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

bool output_is_file(const Files& files) {
  const std::string& out = files.output;
  if (out.ends_with('/') || is_folder(out)) return false;
  const std::string extension = lowercase_extension(out);
  if (files.inputs.size() == 1 && !is_folder(files.inputs.front())) {
    if (out == "-" && isatty(STDOUT_FILENO) != 0) {
      throw UsageError("standard output is a terminal: redirect it, or name a file with -o");
    }
    return out == "-" || !extension.empty() || id_of(out);
  }
  if (out == "-") throw UsageError("-o - takes one input file");
  if (is_image_extension(extension) || extension == ".jpg" || extension == ".jpeg") {
    throw UsageError(fmt::format(
        "-o {} names a file, which takes one input file; end a folder's name with /", out));
  }
  return false;
}

int convert(const Files& files, const WorkOptions& work, const Conversion& conversion) {
  guard_outputs_against_signals();
  const Context context = open_device(work.device, work.threads, work.max_scratch_bytes);
  const OutputPath output_path = [&](const Input& input) -> std::string {
    if (conversion.extension.empty()) return files.output;
    return files.output / fs::path(input.name).replace_extension(conversion.extension);
  };
  const OutputPath checked_path = [&](const Input& input) {
    std::string path = output_path(input);
    for (const std::string& other : conversion.other_inputs) {
      if (id_of(path) && id_of(path) == id_of(other)) {
        throw UsageError(fmt::format("the output {} would overwrite the input {}; nothing written",
                                     printable(path), printable(other)));
      }
    }
    return path;
  };
  const Survey found = survey(files.inputs, checked_path, conversion.sought);
  Pipeline pipeline(context, work, conversion, output_path, found.images);
  walk(
      files.inputs, [&](const Input& input) { pipeline.add(input); }, conversion.sought);
  pipeline.drain();
  if (found.images == 0)
    report(conversion.sought == Sought::kJpeg ? "found no JPEG file"
                                              : "found no PNG, PNM, PAM or NPY file");
  summarise(pipeline, found);
  return pipeline.failed() != 0 || found.images == 0 ? kExitFailed : kExitDone;
}

}  // namespace jetpeg::cli
