#include "gpu/output_jobs.h"

#include "gpu/resize_jobs.h"
#include "gpu/source_jobs.h"

namespace jetpeg::gpu {
namespace {

constexpr size_t kBlankTileBytes = 32 << 10;

DeviceRows output_rows(JobWriter& jobs, const CheckedPlanes& planes, uint32_t index,
                       Destination& destination) {
  if (destination.memory != JETPEG_MEMORY_HOST && !destination.stays_in_arena)
    return jobs.on_device(planes[index]);
  const auto [row_bytes, rows] = planes[index].size;
  destination.places[index] =
      jobs.arena().take(destination.stays_in_arena ? kUntouched : kDownloaded, row_bytes * rows);
  return jobs.in_arena(destination.places[index], row_bytes);
}

void add_plane(JobWriter& jobs, PlaneJob job, const DeviceRows& rows, bool is_active) {
  job.address = rows.address;
  job.pitch = rows.pitch;
  const uint32_t tiles = count_tiles(job);
  if (!is_active) job.rows = 0;
  jobs.add(Step::kWritePlanes, rows.buffer, tiles, job);
}

void add_passes(JobWriter& jobs, const ResizePlan& plan, uint64_t quads, const jetpeg_output& shape,
                const CheckedPlanes& planes, bool is_active, Destination& destination) {
  std::array<DeviceRows, 3> rows{};
  for (uint32_t i = 0; i < planes.count; ++i) rows[i] = output_rows(jobs, planes, i, destination);
  add_resizing(jobs, plan, quads, shape, rows, is_active);
}

}  // namespace

void add_decoded(JobWriter& jobs, const Plan& plan, const SampleSources& sources, bool has_samples,
                 Destination& destination) {
  const OutputPlan& output = plan.output;
  if (!output.resize) {
    for (uint32_t i = 0; i < plan.planes.count; ++i) {
      add_plane(jobs, describe_plane(plan, i, sources),
                output_rows(jobs, plan.planes, i, destination), has_samples);
    }
    return;
  }
  const Size size = output.crop.size();
  const uint64_t quads = jobs.arena().take(kUntouched, quad_pitch(size.width) * size.height);
  add_plane(jobs, describe_pixels_to_resize(plan, sources),
            jobs.in_arena(quads, quad_pitch(size.width)), has_samples);
  add_passes(jobs, *output.resize, quads, output.shape, plan.planes, has_samples, destination);
}

void add_resized(JobWriter& jobs, const PixelPlan& plan, Destination& destination) {
  add_passes(jobs, plan.resize, add_reads(jobs, plan.source), plan.shape, plan.planes, true,
             destination);
}

void add_blanks(JobWriter& jobs, const CheckedPlanes& device_planes, const Verdict& verdict) {
  for (const CheckedPlane& plane : device_planes) {
    const DeviceRows rows = jobs.on_device(plane);
    BlankJob job{};
    job.address = rows.address;
    job.pitch = rows.pitch;
    job.row_bytes = plane.size.row_bytes;
    job.rows = static_cast<uint32_t>(plane.size.rows);
    job.rows_per_tile = static_cast<uint32_t>(divide_up(kBlankTileBytes, plane.size.row_bytes));
    job.has_failed = verdict.has_failed ? 1 : 0;
    job.first_scan = verdict.first_scan;
    job.scan_count = verdict.scan_count;
    jobs.add(Step::kBlank, rows.buffer, divide_up(plane.size.rows, job.rows_per_tile), job,
             !verdict.has_failed && verdict.scan_count == 0);
  }
}

}  // namespace jetpeg::gpu
