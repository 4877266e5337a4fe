#include "gpu/group_work.h"

#include <algorithm>

#include "batch/blanks.h"
#include "batch/results.h"

namespace jetpeg::gpu {
namespace {

void copy_rows(const uint8_t* from, const CheckedPlane& plane) {
  jetpeg_plane_size size = plane.size;
  if (plane.pitch == size.row_bytes) size = {size.row_bytes * size.rows, 1};
  for (size_t y = 0; y < size.rows; ++y) {
    std::memcpy(plane.row(y), from + y * size.row_bytes, size.row_bytes);
  }
}

void check_memory(const Runtime& runtime, uint32_t memory, const CheckedPlanes& planes,
                  Access access = Access::kWrite) {
  if (memory == JETPEG_MEMORY_HOST) return;
  for (const CheckedPlane& plane : planes) runtime.check_memory(plane.data, plane.end(), access);
}

}  // namespace

void check_kind(uint32_t kind, uint32_t backend, const char* what) {
  if (kind == 0 || kind == backend) return;
  fail(JETPEG_ERROR_INVALID_ARGUMENT, backend == JETPEG_BACKEND_CUDA ? "a CUDA" : "an OpenCL",
       " device cannot use ", what, " of kind ", kind);
}

GroupWork::GroupWork(Batch::Group group, const Runtime& runtime, uint32_t backend, TapCache& taps)
    : has_flat_addresses_(runtime.has_flat_addresses()) {
  outputs_.reserve(group.size());
  for (const Batch::Image& image : group) {
    Output& output = outputs_.emplace_back(Output{&image, {}, {image.memory}, {}});
    try {
      plan(output, runtime, backend, taps);
    } catch (...) {
      output.plan = failed_result(current_failure());
    }
  }
  settle_file();
  for (Output& output : outputs_) {
    if (output.image->memory == backend) choose_blanks(output, runtime);
  }
  ArenaWriter measure;
  add_outputs(measure, 0, file_ ? file_->measure(measure) : BlockSources{});
  usage_ = measure.position();
}

void GroupWork::plan(Output& output, const Runtime& runtime, uint32_t backend, TapCache& taps) {
  const Batch::Image& image = *output.image;
  check_kind(image.memory, backend, "memory");
  if (image.pixels != nullptr) {
    check_kind(image.pixels->source_memory, backend, "memory");
    PixelPlan plan = make_pixel_plan(*image.pixels, image.request, taps);
    check_memory(runtime, image.pixels->source_memory, plan.source, Access::kRead);
    check_memory(runtime, image.memory, plan.planes);
    output.plan = std::move(plan);
    return;
  }
  FileWork& file = file_ ? *file_ : file_.emplace(image.checked_file());
  Plan plan = make_plan(file.parser(), image.request, image.planes, taps);
  check_memory(runtime, image.memory, plan.planes);
  file.serve(plan);
  output.plan = std::move(plan);
}

// Afterwards there is a file only if some output is decoded from it.
void GroupWork::settle_file() {
  const auto is_decoded = [](const Output& output) {
    return std::holds_alternative<Plan>(output.plan);
  };
  try {
    if (file_ && std::ranges::any_of(outputs_, is_decoded)) return file_->settle();
  } catch (...) {
    for (Output& output : outputs_) {
      if (is_decoded(output)) output.plan = failed_result(current_failure());
    }
  }
  file_.reset();
}

void GroupWork::choose_blanks(Output& output, const Runtime& runtime) const noexcept {
  const Plan* plan = std::get_if<Plan>(&output.plan);
  const bool may_fail =
      plan != nullptr && file_ && (plan->strict || file_->device_scan_count() == 0);
  if (!may_fail && !std::holds_alternative<jetpeg_result>(output.plan)) return;
  try {
    output.device_blanks = planes_to_blank(*output.image);
    check_memory(runtime, output.image->memory, output.device_blanks);
  } catch (...) {
    output.device_blanks = {};
  }
}

void GroupWork::stage(ArenaWriter arena, uint64_t arena_address, const Batch& batch,
                      HostDecoders& decoders) noexcept {
  first_scan_ = arena.position().jobs[kByRange];
  add_outputs(arena, arena_address, file_ ? file_->stage(arena, batch, decoders) : BlockSources{});
}

void GroupWork::add_outputs(ArenaWriter& arena, uint64_t arena_address,
                            const BlockSources& blocks) {
  OutputJobs jobs(arena, tickets_, has_flat_addresses_, arena_address);
  for (Output& output : outputs_) {
    Verdict verdict = {true};
    if (const Plan* plan = std::get_if<Plan>(&output.plan); plan != nullptr && file_) {
      const bool has_blocks = !file_->failure();
      jobs.add_decoded(*plan, add_transforms(arena, blocks, *plan, has_blocks), has_blocks,
                       output.destination);
      verdict.has_failed = !has_blocks;
      if (has_blocks && plan->strict && output.device_blanks.count != 0 && !arena.only_measures()) {
        verdict = {file_->is_sure_to_warn(), first_scan_, file_->device_scan_count()};
      }
    } else if (const PixelPlan* pixels = std::get_if<PixelPlan>(&output.plan)) {
      jobs.add_resized(*pixels, output.image->pixels->source_memory, output.destination);
    }
    jobs.add_blanks(output.device_blanks, verdict);
  }
}

jetpeg_result GroupWork::result_of(const Output& output, const ScanReport& report) const {
  if (const auto* failure = std::get_if<jetpeg_result>(&output.plan)) return *failure;
  const Plan* plan = std::get_if<Plan>(&output.plan);
  if (plan == nullptr || !file_) return {};
  return file_->failure().value_or(decoded_result(report, plan->strict));
}

void GroupWork::collect(const ArenaLayout& layout, const uint8_t* staging, Batch& batch,
                        jetpeg_counters& counters) noexcept try {
  const auto* states =
      reinterpret_cast<const ScanState*>(staging + layout.staged_at(layout.manifest.states));
  const ScanReport report = file_ ? file_->report(states + first_scan_, counters) : ScanReport{};
  for (const Output& output : outputs_) {
    const jetpeg_result result = result_of(output, report);
    batch.set_result(output.image->index, result);
    if (output.image->memory != JETPEG_MEMORY_HOST) continue;
    if (result.status != JETPEG_OK) {
      fill_with_zeros(planes_to_blank(*output.image));
      continue;
    }
    const Plan* plan = std::get_if<Plan>(&output.plan);
    const CheckedPlanes& planes =
        plan != nullptr ? plan->planes : std::get<PixelPlan>(output.plan).planes;
    for (uint32_t i = 0; i < planes.count; ++i) {
      copy_rows(staging + layout.staged_at(output.destination.downloaded[i]), planes[i]);
    }
  }
} catch (...) {
  fail(batch, failed_result(current_failure()));
}

void GroupWork::fail(Batch& batch, const jetpeg_result& result) const noexcept {
  for (const Output& output : outputs_) {
    const auto* own = std::get_if<jetpeg_result>(&output.plan);
    batch.set_result(output.image->index, own != nullptr ? *own : result);
  }
}

}  // namespace jetpeg::gpu
