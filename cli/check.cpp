#include <fmt/format.h>

#include <numeric>

#include "batch.h"
#include "device_choice.h"
#include "findings.h"
#include "json.h"
#include "observation.h"
#include "terminal.h"
#include "walk.h"

namespace jetpeg::cli {
namespace {

// All of the entropy data is judged, and one pixel is made.
jetpeg_request probe_for(jetpeg_request request) {
  request.flags |= JETPEG_STRICT;
  request.crop = {0, 0, 1, 1};
  return request;
}

struct Batch {
  // In the order of the walk. One without a refusal is the next picture.
  struct Entry {
    std::string path;
    std::optional<Finding> refusal;
  };

  std::vector<Entry> entries;
  std::vector<Picture> pictures;
  Buffer files, pixels;
  ObservedCall call;
  std::optional<Job> job;  // last, so that it ends before its memory goes
};

// While this thread reads one batch, the context works on the other.
class CheckRun {
 public:
  CheckRun(const CheckOptions& options, const Context& context)
      : json_(options.json),
        request_(probe_for(options.work.request)),
        context_(context),
        limits_(options.work, context) {}

  void visit(const Input& input) {
    Batch& batch = batches_.at(filling_);
    if (input.kind == Input::Kind::kImage) {
      batch.entries.push_back({input.path, load(input.path, batch)});
    } else if (!input.trouble.empty()) {
      batch.entries.push_back({input.path, {{Verdict::kFailed, {"unreadable"}, input.trouble}}});
    }
    if (limits_.reached_by(batch.entries.size(), batch.files.size())) rotate();
  }

  int finish() {
    for (size_t i = 0; i < batches_.size(); ++i) rotate();
    flush_stdout();
    if (checked_ == 0) {
      report("found no JPEG file");
      return kExitFailed;
    }
    const uint64_t listed = std::reduce(counts_.begin(), counts_.end());
    std::string summary = fmt::format("{}: {} sound", counted(checked_, "file"), checked_ - listed);
    for (size_t i = 0; i < counts_.size(); ++i) {
      if (counts_.at(i) != 0) summary += fmt::format(", {} {}", counts_.at(i), kVerdictNames.at(i));
    }
    report(summary);
    return listed == counts_.front() ? kExitDone : kExitFailed;
  }

 private:
  std::optional<Finding> load(const std::string& path, Batch& batch) const {
    try {
      const FileStage reading(JETPEG_STAGE_READ, path);
      batch.pictures.push_back(
          load_picture(path, request_, CropMisfit::kFails, Extent::kWholeFile, batch.files));
      return {};
    } catch (const std::exception& error) {
      std::error_code unknown;
      return find_in_refusal(error, fs::file_size(path, unknown) == 0);
    }
  }

  void rotate() {
    Batch& batch = batches_.at(filling_);
    batch.pixels.reset(3 * batch.pictures.size());
    auto options = make<jetpeg_batch_options>();
    batch.call.prepare(options, names_of(batch.pictures));
    batch.job = context_.decode_async(make_items(batch.pictures, batch.files, batch.pixels.bytes()),
                                      &options);
    filling_ = (filling_ + 1) % batches_.size();
    judge(batches_.at(filling_));
  }

  void judge(Batch& batch) {
    if (!batch.job) return;
    const std::vector<jetpeg_result>& results = batch.job->wait();
    if (!results.empty()) batch.call.finish();
    size_t next = 0;
    for (const auto& [path, refusal] : batch.entries) {
      if (refusal) {
        list(path, {*refusal});
        continue;
      }
      const Picture& picture = batch.pictures[next];
      const jetpeg_result& result = results[next++];
      require_working_device(result);
      list(path, find_in_decoded(path, batch.files.bytes().subspan(picture.offset, picture.size),
                                 picture.info, result));
    }
    batch.job.reset();
    batch.entries.clear();
    batch.pictures.clear();
    batch.files.reset();
  }

  void list(const std::string& path, const Findings& findings) {
    ++checked_;
    progress_.advance();
    if (findings.empty()) return;
    std::vector<std::string> causes;
    std::string message;
    for (const Finding& finding : findings) {
      causes.insert(causes.end(), finding.causes.begin(), finding.causes.end());
      message += (message.empty() ? "" : "; ") + finding.message;
    }
    const auto verdict = static_cast<size_t>(findings.front().verdict);
    ++counts_.at(verdict);
    const char* name = kVerdictNames.at(verdict);
    print(json_
              ? to_text(
                    {{"path", path}, {"verdict", name}, {"causes", causes}, {"message", message}}) +
                    "\n"
              : fmt::format("{:<8}  {}  {}\n", name, printable(path), printable(message)));
  }

  bool json_;
  jetpeg_request request_;
  const Context& context_;
  BatchLimits limits_;
  Progress progress_{"Checked", 0};
  uint64_t checked_ = 0;
  std::array<uint64_t, kVerdictNames.size()> counts_{};
  std::array<Batch, 2> batches_;
  size_t filling_ = 0;
};

}  // namespace

int run_check(const CheckOptions& options) {
  const WorkOptions& work = options.work;
  const Context context = open_device(work.device, work.threads, work.max_scratch_bytes);
  CheckRun run(options, context);
  walk(options.inputs, [&](const Input& input) { run.visit(input); });
  return run.finish();
}

}  // namespace jetpeg::cli
