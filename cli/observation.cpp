#include "observation.h"

#include <fmt/core.h>

#include <fstream>
#include <mutex>
#include <numeric>

#include "input_file.h"
#include "profiler.h"
#include "terminal.h"
#include "walk.h"

namespace jetpeg::cli {
namespace {

struct Totals {
  bool are_wanted = false;
  std::mutex mutex;
  jetpeg_stats stats{};
  uint64_t calls = 0;
};

Totals& totals() {
  static Totals totals;
  return totals;
}

std::string stage_lines(const jetpeg_stats& stats) {
  const auto all =
      static_cast<double>(std::reduce(std::begin(stats.nanoseconds), std::end(stats.nanoseconds)));
  std::string text = "stage            ms   share\n";
  for (const uint32_t stage :
       {JETPEG_STAGE_READ, JETPEG_STAGE_PARSE, JETPEG_STAGE_UPLOAD, JETPEG_STAGE_ENTROPY,
        JETPEG_STAGE_DCT, JETPEG_STAGE_COLOR, JETPEG_STAGE_RESIZE, JETPEG_STAGE_ASSEMBLE,
        JETPEG_STAGE_DOWNLOAD, JETPEG_STAGE_WRITE}) {
    const auto spent = static_cast<double>(stats.nanoseconds[stage]);
    if (spent == 0) continue;
    // A device's encoder converts colours in its DCT kernel.
    const bool is_fused = stage == JETPEG_STAGE_DCT && stats.uploaded_bytes != 0 &&
                          stats.nanoseconds[JETPEG_STAGE_ASSEMBLE] != 0;
    text +=
        fmt::format("{:<9} {:9.2f}  {:5.1f}%\n", is_fused ? "color+dct" : jetpeg_stage_name(stage),
                    spent / 1e6, 100 * spent / all);
  }
  return text;
}

std::string describe(const Totals& run) {
  const jetpeg_stats& stats = run.stats;
  std::string text = stage_lines(stats);
  text += fmt::format("{}, {:.2f} ms from start to end in all\n", counted(run.calls, "call"),
                      static_cast<double>(stats.wall_nanoseconds) / 1e6);
  text += fmt::format("bytes: {} of JPEG, {} uploaded, {} downloaded, {} of scratch\n",
                      stats.file_bytes, stats.uploaded_bytes, stats.downloaded_bytes,
                      stats.scratch_bytes);
  text += "images: ";
  for (uint32_t path = 0; path < JETPEG_MAX_PATHS; ++path) {
    if (stats.images[path] != 0)
      text += fmt::format("{} {}, ", stats.images[path], jetpeg_path_name(path));
  }
  return text + fmt::format("{} failed\n", stats.failed_images);
}

// A forgotten name makes the flag take the first input.
void check_target(const char* flag, const std::string& path) {
  std::error_code ignored;
  if (path == "-") throw UsageError(fmt::format("{} takes a file, not standard output", flag));
  if (fs::is_regular_file(path, ignored) && read_signature(path) != Signature::kNone) {
    throw UsageError(fmt::format("{} would overwrite the image {}", flag, printable(path)));
  }
}

void save_profile(const std::string& path, const std::string& text) {
  if (!(std::ofstream(path) << text << std::flush))
    throw_errno("cannot write the profile " + printable(path));
}

}  // namespace

int observe(const ObservationOptions& options, const std::function<int()>& run) {
  const bool profiles = !options.profile.empty();
  const bool traces = !options.trace.empty();
  if (profiles) check_target("--profile", options.profile);
  if (traces) check_target("--trace", options.trace);
  if (profiles && options.profile == options.trace)
    throw UsageError("--trace and --profile need a file each");
  if (profiles) save_profile(options.profile, "");
  if (traces) check(jetpeg_trace_start(options.trace.c_str(), options.max_trace_bytes));
  if (profiles) start_profile();
  totals().are_wanted = options.is_verbose;

  const int status = run();
  if (profiles) {
    const Profile profile = stop_profile();
    save_profile(options.profile, profile.folded());
    print_to_stderr(profile.top_functions());
  }
  if (options.is_verbose) print_to_stderr(describe(totals()));
  uint64_t dropped = 0;
  if (jetpeg_is_tracing() != 0) check(jetpeg_trace_stop(&dropped));
  if (dropped != 0) report(fmt::format("the trace is full: {} dropped", counted(dropped, "event")));
  return status;
}

void ObservedCall::prepare(jetpeg_batch_options& options, std::vector<const char*> names) {
  names_ = std::move(names);
  options.names = names_.data();
  if (totals().are_wanted) options.stats = &stats_;
}

void ObservedCall::finish() const {
  const std::lock_guard lock(totals().mutex);
  jetpeg_stats& all = totals().stats;
  ++totals().calls;
  for (size_t i = 0; i < JETPEG_MAX_STAGES; ++i) all.nanoseconds[i] += stats_.nanoseconds[i];
  for (size_t i = 0; i < JETPEG_MAX_PATHS; ++i) all.images[i] += stats_.images[i];
  all.wall_nanoseconds += stats_.wall_nanoseconds;
  all.file_bytes += stats_.file_bytes;
  all.uploaded_bytes += stats_.uploaded_bytes;
  all.downloaded_bytes += stats_.downloaded_bytes;
  all.scratch_bytes = std::max(all.scratch_bytes, stats_.scratch_bytes);
  all.failed_images += stats_.failed_images;
}

FileStage::~FileStage() {
  const auto spent = static_cast<uint64_t>(
      std::chrono::nanoseconds(std::chrono::steady_clock::now() - start_).count());
  jetpeg_trace_span(jetpeg_stage_name(stage_), path_.c_str(), spent);
  const std::lock_guard lock(totals().mutex);
  totals().stats.nanoseconds[stage_] += spent;
}

}  // namespace jetpeg::cli
