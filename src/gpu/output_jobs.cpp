#include "gpu/output_jobs.h"

namespace jetpeg::gpu {
namespace {

// Between kernels a pixel is a word, with red in its lowest byte.
constexpr uint64_t kPixelBytes = 4;
constexpr size_t kBlankTileBytes = 32 << 10;

void place_picture(ResizeJob& job, const ResizePlan& plan, const jetpeg_output& shape) {
  const Axis& across = plan.transposes ? plan.y : plan.x;
  const Axis& down = plan.transposes ? plan.x : plan.y;
  job.width = shape.width;
  job.height = shape.height;
  job.left = across.place;
  job.top = down.place;
  job.across = across.count;
  job.down = down.count;
  job.reverses_across = across.is_reversed ? 1 : 0;
  job.reverses_down = down.is_reversed ? 1 : 0;
  job.transposes = plan.transposes ? 1 : 0;
  job.fill = uint32_t{plan.fill[0]} | uint32_t{plan.fill[1]} << 8 | uint32_t{plan.fill[2]} << 16;
}

void set_format(ResizeJob& job, const PixelFormat& format) {
  job.is_blue_first = format.is_blue_first ? 1 : 0;
  job.has_alpha = format.has_alpha ? 1 : 0;
  job.pixel_bytes = format.pixel_bytes;
  job.sample_bytes = format.has_alpha ? format.pixel_bytes : format.sample_bytes;
}

}  // namespace

StepKernel kernel_of(Step step) {
  constexpr StepKernel kKernels[] = {{Kernel::kReadPixels, kByReadTile},
                                     {Kernel::kWritePlanes, kByPlaneTile},
                                     {Kernel::kResize, kByResizeTile},
                                     {Kernel::kResize, kByResizeTile},
                                     {Kernel::kBlank, kByBlankTile}};
  return kKernels[static_cast<size_t>(step)];
}

template <class Job>
void OutputJobs::add(Step step, MemoryHandle buffer, uint64_t tiles, uint64_t Manifest::*array,
                     const Job& job) {
  const uint32_t tiling = kernel_of(step).tiling;
  if (arena_.only_measures()) {
    tickets_.push_back({step, buffer, static_cast<uint32_t>(tiles)});
    arena_.add_tiles(tiling, tiles);
    return;
  }
  const Ticket& ticket = tickets_[next_ticket_++];
  arena_.set_first_tile(tiling, ticket.job, ticket.first_tile);
  arena_.set_job(array, ticket.job, job);
}

OutputJobs::Rows OutputJobs::in_arena(uint64_t offset, uint64_t pitch) const {
  return {nullptr, arena_address_ + offset, pitch};
}

OutputJobs::Rows OutputJobs::on_device(const CheckedPlane& plane) const {
  if (!has_flat_addresses_) return {plane.data, plane.offset, plane.pitch};
  return {nullptr, reinterpret_cast<uintptr_t>(plane.data) + plane.offset, plane.pitch};
}

OutputJobs::Rows OutputJobs::output_rows(const CheckedPlanes& planes, uint32_t index,
                                         Destination& destination) {
  if (destination.memory != JETPEG_MEMORY_HOST) return on_device(planes[index]);
  const auto [row_bytes, rows] = planes[index].size;
  destination.downloaded[index] = arena_.take(kDownloaded, row_bytes * rows);
  return in_arena(destination.downloaded[index], row_bytes);
}

OutputJobs::Rows OutputJobs::upload_rows(const CheckedPlane& plane) {
  const auto [row_bytes, rows] = plane.size;
  const uint64_t offset = arena_.take(kUploaded, row_bytes * rows);
  for (size_t y = 0; y < rows; ++y) arena_.write(offset + y * row_bytes, plane.row(y), row_bytes);
  return in_arena(offset, row_bytes);
}

void OutputJobs::add_plane(PlaneJob job, const Rows& rows, bool is_active) {
  job.address = rows.address;
  job.pitch = rows.pitch;
  const uint32_t tiles = count_tiles(job);
  if (!is_active) job.rows = 0;
  add(Step::kWritePlanes, rows.buffer, tiles, &Manifest::planes, job);
}

void OutputJobs::add_decoded(const Plan& plan, const SampleSources& sources, bool has_samples,
                             Destination& destination) {
  const OutputPlan& output = plan.output;
  if (!output.resize) {
    for (uint32_t i = 0; i < plan.planes.count; ++i) {
      add_plane(describe_plane(plan, i, sources), output_rows(plan.planes, i, destination),
                has_samples);
    }
    return;
  }
  const uint64_t pixels = arena_.take(kUntouched, output.crop.size().area() * kPixelBytes);
  add_plane(describe_pixels_to_resize(plan, sources),
            in_arena(pixels, output.crop.width() * kPixelBytes), has_samples);
  add_passes(*output.resize, pixels, output.shape, plan.planes, has_samples, destination);
}

void OutputJobs::add_resized(const PixelPlan& plan, uint32_t source_memory,
                             Destination& destination) {
  const PixelFormat format(plan.source_layout);
  const Size size = {plan.resize.x.source_count, plan.resize.y.source_count};
  const uint64_t pixels = arena_.take(kUntouched, size.area() * kPixelBytes);
  for (uint32_t i = 0; i < plan.source.count; ++i) {
    const Rows rows = source_memory == JETPEG_MEMORY_HOST ? upload_rows(plan.source[i])
                                                          : on_device(plan.source[i]);
    const ReadJob job = {rows.address,
                         rows.pitch,
                         pixels,
                         size.width,
                         size.height,
                         format.pixel_bytes,
                         format.channels == 1 ? uint32_t{kAllColors} : format.color_of(i)};
    add(Step::kReadPixels, rows.buffer, divide_up(size.area(), kReadTilePixels), &Manifest::reads,
        job);
  }
  add_passes(plan.resize, pixels, plan.shape, plan.planes, true, destination);
}

ResizeJob OutputJobs::describe_pass(uint64_t source, uint32_t source_width, const Taps* taps,
                                    bool is_down) {
  ResizeJob job{};
  job.source = source;
  job.source_width = source_width;
  if (taps == nullptr) return job;
  job.starts = arena_.upload(taps->starts.data(), std::span(taps->starts).size_bytes());
  job.weights = arena_.upload(taps->weights.data(), std::span(taps->weights).size_bytes());
  job.taps = taps->width;
  job.outputs = taps->count();
  job.is_down = is_down ? 1 : 0;
  return job;
}

void OutputJobs::add_pass(Step step, MemoryHandle buffer, ResizeJob job, bool is_active) {
  const uint64_t tiles =
      uint64_t{divide_up(job.width, kResizeTileSide)} * divide_up(job.height, kResizeTileSide);
  if (!is_active) job.height = 0;
  add(step, buffer, tiles, &Manifest::resizes, job);
}

void OutputJobs::add_passes(const ResizePlan& plan, uint64_t pixels, const jetpeg_output& shape,
                            const CheckedPlanes& planes, bool is_active, Destination& destination) {
  const auto taps = [&plan](bool is_down) { return (is_down ? plan.y : plan.x).taps.get(); };
  uint32_t width = plan.x.source_count;
  bool is_down = plan.y.taps != nullptr;
  if (plan.x.taps && plan.y.taps) {
    is_down = plan.resizes_y_first;
    ResizeJob first = describe_pass(pixels, width, taps(is_down), is_down);
    first.width = first.across = width = is_down ? plan.x.source_count : plan.x.count;
    first.height = first.down = is_down ? plan.y.count : plan.y.source_count;
    set_format(first, PixelFormat(JETPEG_LAYOUT_RGBA));
    pixels = arena_.take(kUntouched, kPixelBytes * first.width * first.height);
    first.addresses[0] = arena_address_ + pixels;
    first.pitches[0] = kPixelBytes * width;
    first.channels = 1;
    add_pass(Step::kFirstPass, nullptr, first, is_active);
    is_down = !is_down;
  }

  ResizeJob last = describe_pass(pixels, width, taps(is_down), is_down);
  const PixelFormat format(shape.layout, shape.sample_type);
  place_picture(last, plan, shape);
  set_format(last, format);
  if (plan.conversion) {
    last.tables = arena_.take<SampleTables>(kUploaded, 1);
    if (!arena_.only_measures()) {
      arena_.write(last.tables, plan.conversion->tables().data(), sizeof(SampleTables));
    }
  }
  std::array<Rows, 3> rows{};
  for (uint32_t i = 0; i < planes.count; ++i) rows[i] = output_rows(planes, i, destination);
  // Channels that lie in one buffer share a job.
  const uint32_t channels = format.has_alpha ? 1 : format.channels;
  for (uint32_t i = 0; i < channels; ++i) {
    const Rows& own = rows[format.plane_of(i)];
    last.addresses[i] = own.address + format.byte_of(i);
    last.pitches[i] = own.pitch;
    last.channels |= 1U << i;
    if (i + 1 < channels && rows[format.plane_of(i + 1)].buffer == own.buffer) continue;
    add_pass(Step::kLastPass, own.buffer, last, is_active);
    last.channels = 0;
  }
}

void OutputJobs::add_blanks(const CheckedPlanes& device_planes, const Verdict& verdict) {
  for (const CheckedPlane& plane : device_planes) {
    const Rows rows = on_device(plane);
    BlankJob job{};
    job.address = rows.address;
    job.pitch = rows.pitch;
    job.row_bytes = plane.size.row_bytes;
    job.rows = static_cast<uint32_t>(plane.size.rows);
    job.rows_per_tile = static_cast<uint32_t>(divide_up(kBlankTileBytes, plane.size.row_bytes));
    job.has_failed = verdict.has_failed ? 1 : 0;
    job.first_scan = verdict.first_scan;
    job.scan_count = verdict.scan_count;
    add(Step::kBlank, rows.buffer, divide_up(plane.size.rows, job.rows_per_tile), &Manifest::blanks,
        job);
    if (!arena_.only_measures() && !verdict.has_failed && verdict.scan_count == 0) {
      tickets_[next_ticket_ - 1].is_idle = true;
    }
  }
}

}  // namespace jetpeg::gpu
