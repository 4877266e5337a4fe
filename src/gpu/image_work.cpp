#include "gpu/image_work.h"

#include <algorithm>

#include "batch/results.h"

namespace jetpeg::gpu {
namespace {

void copy_rows(const uint8_t* from, const jetpeg_plane& plane, jetpeg_plane_size size) {
  if (plane.pitch == size.row_bytes) size = {size.row_bytes * size.rows, 1};
  for (size_t row = 0; row < size.rows; ++row) {
    std::memcpy(static_cast<uint8_t*>(plane.data) + plane.offset + row * plane.pitch,
                from + row * size.row_bytes, size.row_bytes);
  }
}

}  // namespace

ImageWork::ImageWork(const Batch::Image& image, const Runtime& runtime)
    : image_(image),
      has_flat_addresses_(runtime.has_flat_addresses()),
      parser_(image.file),
      plan_(make_plan(parser_, image.request, image.planes)),
      scans_(find_device_scans(parser_, plan_)) {
  ArenaWriter measure;
  const SampleSources sources = scans_.empty() ? add_host_blocks(measure, parser_, plan_, nullptr)
                                               : add_device_scans(measure, parser_, plan_, scans_);
  add_planes(measure, 0, sources);
  usage_ = measure.position();
  for (uint32_t i = 0; image.memory != JETPEG_MEMORY_HOST && i < outputs().size(); ++i) {
    const jetpeg_plane& plane = plan_.planes[i];
    const jetpeg_plane_size& size = plan_.output.shape.planes[i];
    runtime.check_memory(plane.data, plane.offset + plane.pitch * (size.rows - 1) + size.row_bytes);
    if (!has_flat_addresses_) outputs_[i].buffer = plane.data;
  }
  usage_.jobs[kByPlaneTile] = plan_.output.shape.plane_count;
}

void ImageWork::stage(ArenaWriter arena, uint64_t arena_address, const Batch& batch,
                      HostDecoders& decoders) noexcept {
  first_scan_ = arena.position().jobs[kByRange];
  const SampleSources sources = scans_.empty() ? stage_host_blocks(arena, batch, decoders)
                                               : add_device_scans(arena, parser_, plan_, scans_);
  add_planes(arena, arena_address, sources);
}

SampleSources ImageWork::stage_host_blocks(ArenaWriter& arena, const Batch& batch,
                                           HostDecoders& decoders) {
  try {
    batch.throw_if_cancelled();
    Parser parser(image_.file);
    auto decoder =
        decoders.idle.borrow(decoders.kernels.entropy, decoders.kernels.has_bit_extensions);
    host_report_ = decoder->decode_into_planes(parser, plan_.rows_to_read, plan_.max_scans);
    return add_host_blocks(arena, parser, plan_, &decoder->planes());
  } catch (...) {
    failure_ = failed_result(current_failure());
    return add_host_blocks(arena, parser_, plan_, nullptr);
  }
}

void ImageWork::add_planes(ArenaWriter& arena, uint64_t arena_address,
                           const SampleSources& sources) {
  for (uint32_t i = 0; i < outputs().size(); ++i) {
    const jetpeg_plane& plane = plan_.planes[i];
    PlaneJob job = describe_plane(plan_, i, sources);
    if (image_.memory == JETPEG_MEMORY_HOST) {
      job.pitch = plan_.output.shape.planes[i].row_bytes;
      host_planes_[i] = arena.take(kDownloaded, job.pitch * job.rows);
      job.address = arena_address + host_planes_[i];
    } else {
      job.pitch = plane.pitch;
      job.address =
          (has_flat_addresses_ ? reinterpret_cast<uintptr_t>(plane.data) : 0) + plane.offset;
    }
    outputs_[i].tiles = count_tiles(job);
    if (failure_) job.rows = 0;
    arena.set_first_tile(kByPlaneTile, outputs_[i].job, outputs_[i].first_tile);
    arena.set_job(&Manifest::planes, outputs_[i].job, job);
  }
}

jetpeg_result ImageWork::collect(const ArenaLayout& layout, const uint8_t* staging,
                                 jetpeg_counters& counters) {
  if (failure_) return *failure_;
  for (uint32_t i = 0; image_.memory == JETPEG_MEMORY_HOST && i < outputs().size(); ++i) {
    copy_rows(staging + layout.staged_at(host_planes_[i]), plan_.planes[i],
              plan_.output.shape.planes[i]);
  }
  if (scans_.empty()) return decoded_result(host_report_, plan_.strict);
  const auto* states =
      reinterpret_cast<const ScanState*>(staging + layout.staged_at(layout.manifest.states));
  return decoded_result(read_states(states + first_scan_, counters), plan_.strict);
}

ScanReport ImageWork::read_states(const ScanState* states, jetpeg_counters& counters) {
  ScanReport report{.path = JETPEG_PATH_DEVICE_PARALLEL};
  for (const ScanState& state : std::span(states, scans_.size())) {
    report.warnings |= state.warnings;
    if (state.is_repaired != 0) report.path = JETPEG_PATH_DEVICE_REPAIR;
    counters.repaired_scans += state.is_repaired;
    counters.scan_bytes += state.scan_bytes;
    counters.decoded_bytes += uint64_t{state.decoded_chunks} * kChunkBytes;
    counters.most_work_item_bytes =
        std::max(counters.most_work_item_bytes, uint64_t{state.most_item_chunks} * kChunkBytes);
  }
  const bool is_read_to_end = !parser_.has_one_scan() || plan_.rows_to_read == plan_.mcus_down;
  if (is_read_to_end && parser_.has_one_scan()) {
    const DeviceScan& only = scans_.front();
    parser_.finish(only.scan.data_offset +
                   std::min<size_t>(states->end_position, only.data.size()));
  }
  report.bytes_consumed = is_read_to_end ? parser_.position() : 0;
  report.warnings |= parser_.warnings();
  return report;
}

}  // namespace jetpeg::gpu
