#include "gpu/encode_work.h"

#include "batch/results.h"
#include "math/fdct.h"

namespace jetpeg::gpu {
namespace {

constexpr size_t kBlockBytes = kBlockSize * sizeof(int16_t);

// As in kernels/encode_jobs.h.
struct KernelCodes {
  explicit KernelCodes(uint32_t other_slot) {
    const auto fill = [](std::span<uint32_t> entries, const CodeWords& words) {
      for (uint32_t symbol = 0; symbol < entries.size(); ++symbol) {
        const uint32_t size = symbol % 16;
        entries[symbol] = words[symbol] >> 5 << size << kCodeShift | (words[symbol] % 32 + size);
      }
    };
    for (const uint32_t i : {0, 1}) {
      fill(dc[i], SequentialCodes::standard().words[0][i * other_slot]);
      fill(ac[i], SequentialCodes::standard().words[1][i * other_slot]);
    }
  }

  uint32_t ac[2][kAcCodes], dc[2][kDcCodes];
};

uint32_t last_slot(const Frame& frame) {
  return frame.components[frame.component_count - 1].quant_slot;
}

void set_matrix(ForwardJob& job, const ColorMatrix& matrix, bool is_blue_first) {
  job.has_short_weights = matrix == color_matrix(JETPEG_COLOR_RGB, JETPEG_COLOR_YCBCR) ? 1 : 0;
  for (size_t i = 0; i < matrix.size(); ++i) {
    auto row = matrix[i];
    if (is_blue_first) std::swap(row[0], row[2]);
    std::ranges::copy(row, job.matrix[i]);
    // Those rows' weights add up to zero, so complements need no other bias.
    const auto weight = [&](size_t byte) -> uint32_t {
      return static_cast<uint16_t>(i == 0 ? row[byte] : -row[byte]);
    };
    job.short_weights[i][0] = weight(0) | weight(1) << 16;
    job.short_weights[i][1] = weight(2);
    job.short_weights[i][2] = row[3];
  }
}

// All but where its blocks go.
ForwardJob describe_forward(const EncodePlan& plan, const PixelRows& pixels, bool only_measures) {
  const Frame& frame = plan.frame;
  ForwardJob job{};
  job.address = pixels.rows.address;
  job.pitch = pixels.rows.pitch;
  job.extent = job.pitch * (frame.height - 1) + uint64_t{frame.width} * pixels.pixel_bytes;
  job.pixel_bytes = pixels.pixel_bytes;
  job.width = frame.width;
  job.height = frame.height;
  job.component_count = frame.component_count;
  job.h = frame.max_h;
  job.v = frame.max_v;
  job.mcus_across = frame.mcus_across;
  job.tile_mcus = kGroupItems / (job.h * job.v + frame.component_count - 1);
  if (only_measures) return job;
  set_matrix(job, plan.matrix, pixels.is_blue_first);
  std::ranges::transform(plan.quant[0], job.reciprocals[0], jp_reciprocal);
  std::ranges::transform(plan.quant[last_slot(frame)], job.reciprocals[1], jp_reciprocal);
  for (uint32_t i = 0; i < frame.component_count; ++i) {
    job.orders[i].real_across = divide_up(frame.components[i].width, kBlockSide);
    job.orders[i].real_down = divide_up(frame.components[i].height, kBlockSide);
  }
  return job;
}

}  // namespace

EncodeWork::EncodeWork(EncodePlan plan, const jetpeg_file_buffer& file)
    : plan_(std::move(plan)), file_(file), room_(check_room(file)) {
  for (size_t i = 0; !plan_.optimizes && i < plan_.scans.size(); ++i) {
    headers_.push_back(plan_.standard_header(i));
  }
}

void EncodeWork::order_blocks_for_host(ArenaWriter& arena, ForwardJob& forward) {
  const Frame& frame = plan_.frame;
  uint64_t blocks = downloaded_ = arena.take<int16_t>(
      kDownloaded, count_coefficients(frame, {frame.mcus_across, frame.mcus_down}));
  for (uint32_t i = 0; i < frame.component_count; ++i) {
    BlockOrder& order = forward.orders[i];
    order.blocks = blocks;
    order.h = order.v = order.blocks_per_mcu = 1;
    order.across = order.mcus_across = frame.mcus_across * frame.components[i].h;
    order.down = frame.mcus_down * frame.components[i].v;
    blocks += kBlockBytes * order.across * order.down;
  }
}

void EncodeWork::add_scan(ArenaWriter& arena, size_t index, uint64_t dc_codes,
                          ForwardJob& forward) const {
  const Scan& scan = plan_.scans[index];
  const std::span parts(scan.components.data(), scan.component_count);
  CodingJob job{};
  job.blocks_per_mcu = scan.blocks_per_mcu;
  job.block_count = scan.mcus_across * scan.mcus_down * scan.blocks_per_mcu;
  job.first_blocks = parts[0].h * parts[0].v;
  job.segment_blocks =
      scan.restart_interval != 0 ? scan.restart_interval * scan.blocks_per_mcu : job.block_count;
  job.is_last = index + 1 == plan_.scans.size() ? 1 : 0;
  const uint32_t tiles = divide_up(job.block_count, kGroupItems);
  job.dc_codes = dc_codes + (parts[0].index != 0 ? sizeof KernelCodes::dc[0] : 0);
  job.header = arena.upload(headers_[index].data(), headers_[index].size());
  job.header_bytes = static_cast<uint32_t>(headers_[index].size());
  job.blocks = arena.take<uint32_t>(kUntouched, job.block_count);
  job.ac_words = arena.take<uint32_t>(kUntouched, uint64_t{job.block_count} * kMostAcWords);
  job.tiles = arena.take<CodedTile>(kUntouched, tiles);
  job.ends = arena.take<uint32_t>(kUntouched, job.block_count);
  job.words = arena.take(kUntouched, job.block_count * (kMostBlockBits / 8 + 2) + sizeof(uint32_t));
  job.file = downloaded_;
  arena.set_job(&Manifest::codings, arena.add_tiles(kByCodedTile, tiles), job);

  uint32_t first_in_mcu = 0;
  for (const ScanComponent& part : parts) {
    BlockOrder& order = forward.orders[part.index];
    order.blocks = job.blocks;
    order.ac_words = job.ac_words;
    order.block_count = job.block_count;
    order.h = part.h;
    order.v = part.v;
    order.first_in_mcu = first_in_mcu;
    order.blocks_per_mcu = scan.blocks_per_mcu;
    order.mcus_across = scan.mcus_across;
    order.across = scan.mcus_across * part.h;
    order.down = scan.mcus_down * part.v;
    first_in_mcu += part.h * part.v;
  }
}

void EncodeWork::add_jobs(JobWriter& jobs, const PixelRows& pixels) {
  ForwardJob forward = describe_forward(plan_, pixels, jobs.arena().only_measures());
  if (plan_.optimizes) {
    order_blocks_for_host(jobs.arena(), forward);
  } else {
    add_file(jobs, forward);
  }
  const uint32_t mcus = plan_.frame.mcus_across * plan_.frame.mcus_down;
  jobs.add(Step::kForwardDct, pixels.rows.buffer, divide_up(mcus, forward.tile_mcus), forward);
}

void EncodeWork::add_file(JobWriter& jobs, ForwardJob& forward) {
  static const KernelCodes kCodes[] = {KernelCodes(0), KernelCodes(1)};
  ArenaWriter& arena = jobs.arena();
  forward.ac_codes = arena.upload(&kCodes[last_slot(plan_.frame)], sizeof(KernelCodes));
  FileJob job{};
  job.state = downloaded_ = arena.take<FileState>(kDownloaded, 1);
  job.room = std::min(room_, plan_.bound());
  job.first_scan = arena.position().jobs[kByCodedTile];
  for (; job.scan_count < plan_.scans.size(); ++job.scan_count)
    add_scan(arena, job.scan_count, forward.ac_codes + offsetof(KernelCodes, dc), forward);
  if (file_.memory == JETPEG_MEMORY_HOST) {
    arena.take(kFiles, job.room);
  } else {
    job.place = arena.take(kUntouched, job.room);
    if (job.room != 0)
      job.copy =
          jobs.add_copy(Step::kCopyOut, job.place, {file_.data, file_.offset, 0, {}}, 0, job.room);
    for (const CheckedPlane& length : length_plane(file_)) {
      jobs.add_copy(Step::kCopyOut, job.state, length, sizeof(uint64_t), sizeof(uint64_t));
    }
  }
  arena.set_job(&Manifest::new_files, arena.add_tiles(kByNewFile, 1), job);
}

size_t EncodeWork::packed_end(const Downloads& downloads) const {
  if (plan_.optimizes || file_.memory != JETPEG_MEMORY_HOST) return 0;
  const FileState& state = *downloads.at<FileState>(downloaded_);
  return state.place != 0 ? state.place + state.size - downloads.layout.manifest.files : 0;
}

size_t EncodeWork::encode_on_host(const Downloads& downloads, HostCoders& coders,
                                  const Crew& crew) const {
  const Frame& frame = plan_.frame;
  const CoefficientPlanes planes = lay_out_blocks(frame, {frame.mcus_across, frame.mcus_down},
                                                  downloads.at<int16_t>(downloaded_));
  coders.encoders.expect_input(uint64_t{frame.width} * frame.height);
  auto encoder = coders.encoders.borrow(coders.kernels);
  if (file_.memory == JETPEG_MEMORY_HOST)
    return encoder->encode_blocks(plan_, planes, host_room(file_), crew);
  Scratch memory;
  const size_t room = std::min(room_, plan_.bound());
  const std::span file(memory.reserve<uint8_t>(room), room);
  const uint64_t size = encoder->encode_blocks(plan_, planes, file, crew);
  if (size <= room) downloads.upload(file.first(size), file_.data, file_.offset);
  if (file_.length != nullptr) {
    downloads.upload({reinterpret_cast<const uint8_t*>(&size), sizeof size}, file_.length,
                     file_.length_offset);
  }
  return size;
}

jetpeg_result EncodeWork::collect(const Downloads& downloads, jetpeg_result result,
                                  HostCoders& coders, const Crew& crew) const {
  // A transcode's path is that of its decoding.
  if (result.path == JETPEG_PATH_NONE) {
    result.path = plan_.optimizes ? JETPEG_PATH_CPU_FAST : JETPEG_PATH_DEVICE_PARALLEL;
    if (plan_.frame.process == JETPEG_PROCESS_PROGRESSIVE)
      result.path = JETPEG_PATH_CPU_PROGRESSIVE;
  }
  if (plan_.optimizes)
    return with_file_size(result, encode_on_host(downloads, coders, crew), room_);
  const FileState& state = *downloads.at<FileState>(downloaded_);
  if (const size_t end = packed_end(downloads); end != 0) {
    std::memcpy(host_room(file_).data(), downloads.files + end - state.size, state.size);
  }
  return with_file_size(result, state.size, room_);
}

}  // namespace jetpeg::gpu
