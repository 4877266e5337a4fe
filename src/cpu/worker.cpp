#include "cpu/worker.h"

#include <cstring>

#include "batch/results.h"
#include "batch/work_span.h"
#include "cpu/encode/block_mover.h"
#include "cpu/encode/file_maker.h"
#include "operation/outcome.h"

namespace jetpeg {

void Worker::check_kind(uint32_t memory) const {
  refuse_if(memory != JETPEG_MEMORY_HOST, "the CPU works only in host memory");
}

void Worker::run(Batch::Group images, Batch& batch, const ThreadBudget& budget) noexcept {
  WorkSpan span(batch, JETPEG_STAGE_PARSE, images);
  ScanReport report;
  try {
    group_.plan(images, *this);
    span.set_frame(group_.frame());
    list_plans();
    if (group_.parser && !plans_.empty()) report = decode(*group_.parser, budget);
  } catch (...) {
    const jetpeg_result failure = failed_result(current_failure());
    group_.fail(failure);
    for (const Batch::Image& unplanned : images.subspan(group_.operations.size()))
      finish_image(batch, unplanned, failure);
  }
  for (const Operation& operation : group_.operations) {
    try {
      finish_image(batch, *operation.image, finish(operation, report, budget));
    } catch (...) {
      finish_image(batch, *operation.image, failed_result(current_failure()));
    }
  }
  // Plans hold on to their resizing weights, which can be large.
  group_.operations.clear();
  transcode_plans_.clear();
}

void Worker::list_plans() {
  plans_.clear();
  for (size_t i = 0; i < group_.operations.size(); ++i) {
    Operation& operation = group_.operations[i];
    if (const auto* decode = operation.as<Decode>()) plans_.push_back(&decode->plan);
    const auto* transcode = operation.as<Transcode>();
    if (transcode == nullptr) continue;
    try {
      transcode_plans_.resize(group_.operations.size());
      if (transcode_pixels_.size() <= i) transcode_pixels_.resize(i + 1);
      void* pixels =
          transcode_pixels_[i].reserve<uint8_t>(transcode->plan.output.shape.total_bytes);
      plans_.push_back(&(transcode_plans_[i] = with_planes_at(transcode->plan, pixels)));
    } catch (...) {  // the smaller outputs of the same file may still fit in memory
      operation = {operation.image, Failed{failed_result(current_failure())}};
    }
  }
}

// Decodes the file once, for all of `plans_`.
ScanReport Worker::decode(Parser& parser, const ThreadBudget& budget) {
  const Plan& plan = *plans_.front();
  const uint32_t threads =
      plans_.size() == 1 ? parallel_.useful_threads(parser, plan, budget.threads) : 1;
  if (threads > 1) {
    const std::optional<ScanEnd> end = parallel_.decode(parser, plan, {budget.pool, threads});
    // Stray bytes at the scan's end may lie in a restart interval that one thread would skip.
    const bool may_skip = parser.scan().restart_interval != 0 &&
                          plan.to_read.size() != Size{plan.mcus_across, plan.mcus_down};
    if (end && (end->warnings == 0 || !may_skip)) {
      return end_only_scan(parser, plan.to_read.bottom, *end, {.path = JETPEG_PATH_CPU_FAST});
    }
  }
  return decoder_.decode(parser, plans_, &budget);
}

// Does what is left of an operation once the group's file is decoded.
jetpeg_result Worker::finish(const Operation& operation, const ScanReport& report,
                             const ThreadBudget& budget) {
  if (const Plan* plan = operation.decoding()) {
    const jetpeg_result result = decoded_result(report, plan->strict, plan->output.warnings);
    const auto* transcode = operation.as<Transcode>();
    if (transcode == nullptr || result.status != JETPEG_OK) return result;
    FileMaker maker(transcode->file, result, encoder_, budget);
    if (transcode->file.gain_map) maker.make_gain_map(decoder_, plan->strict);
    return maker.from_pixels(pixels_of(transcode_plans_[&operation - group_.operations.data()]),
                             host_room(transcode->file.buffer));
  }
  if (const auto* work = operation.as<Encode>()) {
    jetpeg_result result{};
    result.path = work->file.host_path();
    return FileMaker(work->file, result, encoder_, budget)
        .from_pixels(work->source, host_room(work->file.buffer));
  }
  if (const auto* resize = operation.as<Resize>()) {
    const StageScope scope(JETPEG_STAGE_RESIZE);
    resizer_.resize(resize->plan);
    return decoded_result({}, false, resize->plan.warnings);
  }
  if (const auto* work = operation.as<DecodeBuffer>()) return decode_buffer(work->plan, budget);
  if (const auto* work = operation.as<Transform>())
    return transform(*work, *operation.image, budget);
  return std::get<Failed>(operation.work).result;
}

// Does on the host what the device chain's kernels do, with the same report.
jetpeg_result Worker::decode_buffer(const BufferPlan& buffers, const ThreadBudget& budget) {
  jetpeg_buffer_report report{};
  jetpeg_result result{};
  try {
    Parser parser(buffers.host_file(), {.is_lenient = false});  // as the kernel that reads headers
    Plan plan = buffers.plan_picture(parser, cache);
    report = {JETPEG_OK, 0, plan.width, plan.height};
    plan.planes = buffers.check_pixels(plan.output.shape);
    plans_ = {&plan};
    result = decoded_result(decode(parser, budget), false);
  } catch (...) {
    result = failed_result(current_failure());
  }
  report.status = result.status;
  report.warnings = result.warnings;
  for (const CheckedPlane& plane : buffers.report)
    std::memcpy(plane.row(0), &report, sizeof report);
  return result;
}

jetpeg_result Worker::transform(const Transform& work, const Batch::Image& image,
                                const ThreadBudget& budget) {
  const TransformPlan& plan = work.plan;
  const StageScope scope(JETPEG_STAGE_ENTROPY);
  // Another parser, which lists the segments as it passes them.
  std::vector<MarkerSegment> segments;
  Parser parser(image.checked_file(),
                {.tables = image.parser_options().tables, .segments = &segments});
  const CoefficientPlanes planes = encoder_.reserve_planes(plan.frame);
  BlockMover mover(kernels_, plan, parser, planes);
  ScanDecoder& scans = decoder_.scans();
  const ScanReport report =
      parser.has_one_scan()
          ? scans.decode_only_scan(parser, all_mcus(parser.frame()), plan.limits, mover)
          : scans.decode_into_planes(parser, all_mcus(parser.frame()), plan.limits, false);
  const jetpeg_result result = decoded_result(report, plan.strict);
  if (result.status != JETPEG_OK) return result;
  if (!parser.has_one_scan()) mover.take_all(scans.planes());
  fill_mcus(plan.frame, planes);
  const std::span<uint8_t> room = host_room(work.buffer);
  FileSink sink(room, kernels_.stuff);
  encoder_.encode_blocks(plan_new_file(plan, parser, segments), planes, mover.are_usual(), sink,
                         budget);
  return with_file_size(result, sink.size(), room.size());
}

}  // namespace jetpeg
