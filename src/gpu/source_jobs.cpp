#include "gpu/source_jobs.h"

namespace jetpeg::gpu {
namespace {

DeviceRows source_rows(JobWriter& jobs, const PixelSource& source, uint32_t index) {
  const CheckedPlane& plane = source.planes[index];
  if (source.memory != JETPEG_MEMORY_HOST) return jobs.on_device(plane);
  const auto [row_bytes, rows] = plane.size;
  ArenaWriter& arena = jobs.arena();
  if (plane.pitch == row_bytes)
    return jobs.in_arena(arena.upload(plane.row(0), row_bytes * rows), row_bytes);
  const uint64_t offset = arena.take(kUploaded, row_bytes * rows);
  for (size_t y = 0; y < rows; ++y) arena.write(offset + y * row_bytes, plane.row(y), row_bytes);
  return jobs.in_arena(offset, row_bytes);
}

}  // namespace

uint64_t add_reads(JobWriter& jobs, const PixelSource& source) {
  const auto [width, height] = source.size;
  const uint64_t quads = jobs.arena().take(kUntouched, quad_pitch(width) * height);
  const uint64_t items = uint64_t{divide_up(width, 4)} * divide_up(height, kReadRows);
  for (uint32_t plane = 0; plane < source.planes.count; ++plane) {
    const DeviceRows rows = source_rows(jobs, source, plane);
    ReadJob job{};
    job.address = rows.address;
    job.pitch = rows.pitch;
    job.quads = quads;
    job.width = width;
    job.rows = height;
    for (uint32_t i = 0; i < source.channels.size(); ++i) {
      const ChannelPlace& place = source.channels[i];
      if (place.plane != plane) continue;
      job.channels |= 1U << i;
      job.first_bytes[i] = place.first_byte;
      job.strides[i] = place.stride;
      job.shifts_x[i] = place.shift_x;
      job.shift_y = place.shift_y;
    }
    jobs.add(Step::kReadPixels, rows.buffer, divide_up(items, kGroupItems), job);
  }
  return quads;
}

PixelRows add_source(JobWriter& jobs, const PixelSource& source) {
  const auto& [first, second, third] = source.channels;
  if (source.planes.count == 1 && second.shift_x == 0) {
    return {source_rows(jobs, source, 0), first.stride, first.first_byte > third.first_byte};
  }
  return {jobs.in_arena(add_reads(jobs, source), quad_pitch(source.size.width)), 0};
}

}  // namespace jetpeg::gpu
