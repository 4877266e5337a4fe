#include "gpu/sample_jobs.h"

#include <algorithm>

#include "entropy/huffman_code.h"
#include "entropy/mcu_sink.h"

namespace jetpeg::gpu {
namespace {

constexpr size_t kBlockBytes = kBlockSize * sizeof(int16_t);

// A component's blocks in the plan's window, without those that only fill an MCU.
Region window_blocks(const Plan& plan, uint32_t index) {
  const ComponentPlan& component = plan.components[index];
  const Region& window = plan.window;
  return {window.left * component.h, window.top * component.v,
          std::min(window.right * component.h, divide_up(component.width, component.side)),
          std::min(window.bottom * component.v, divide_up(component.height, component.side))};
}

void describe_mcu(ScanJob& job, const DeviceScan& source) {
  const auto owners = block_owners(source.scan);
  const uint32_t blocks = job.blocks_per_mcu = source.scan.blocks_per_mcu;
  for (uint32_t i = 0; i < blocks; ++i) {
    job.owners |= uint32_t{owners[i]} << (2 * i);
    job.sets |= uint32_t{source.sets[owners[i]]} << (2 * i);
  }
  job.period = jp_table_period(job.sets, blocks);
  job.set_count = source.set_count;
}

void choose_stored_blocks(ScanJob& job, const Scan& scan, const Plan& plan) {
  Region rows = plan.window;
  if (scan.component_count == 1) {
    const uint32_t index = scan.components[0].index;
    rows = index < plan.component_count ? window_blocks(plan, index) : Region{};
  }
  job.first_stored = rows.top * scan.mcus_across * scan.blocks_per_mcu;
  job.stored_count = rows.height() * scan.mcus_across * scan.blocks_per_mcu;
}

// Completes a job that says where its data is, and returns its number.
uint32_t add_scan(ArenaWriter& arena, const DeviceScan& source, const Plan& plan, ScanJob& job) {
  const Scan& scan = source.scan;
  job.data_bytes = job.first_byte + static_cast<uint32_t>(source.data.size());
  job.mcus = source.mcus;
  job.is_whole = job.mcus == scan.mcus_across * scan.mcus_down ? 1 : 0;
  job.interval = scan.restart_interval != 0 ? std::min(scan.restart_interval, job.mcus) : job.mcus;
  job.segment_count = divide_up(job.mcus, job.interval);
  describe_mcu(job, source);
  choose_stored_blocks(job, scan, plan);

  job.specs = arena.upload(source.tables.data(), 2 * sizeof(HuffmanSpec) * job.set_count);
  const uint64_t blocks = uint64_t{job.mcus} * job.blocks_per_mcu;
  job.words = arena.take(kUntouched, jp_word_room(job.data_bytes));
  job.histories = arena.take<History>(
      kUntouched, jp_history_room(job.data_bytes, arena.tuning().chunk_quads()));
  job.ends = arena.take<uint32_t>(kCleared, blocks);
  job.blocks = arena.take<BlockStart>(kUntouched, blocks);
  if (job.segment_count > 1 && source.data.size() <= kMostBytesToRepair) {
    job.coefficients = arena.take(kUntouched, (uint64_t{job.stored_count} + 1) * kBlockBytes);
  }
  return add_scan_job(arena, job, {job.data_bytes, job.mcus, job.segment_count, job.set_count});
}

}  // namespace

uint32_t add_scan_job(ArenaWriter& arena, ScanJob job, const ScanRoom& room) {
  const uint32_t file_tiles = divide_up(room.data_bytes, kFileTileBytes);
  const uint32_t chunks = room.data_bytes / arena.tuning().chunk_bytes + 1;
  const uint32_t ranges = divide_up(chunks, kRangeChunks);
  const uint32_t mcu_tiles = divide_up(room.mcus, kGroupItems);
  job.chunk_quads = arena.tuning().chunk_quads();
  job.codes = arena.take<HuffmanCode>(kUntouched, uint64_t{2} * room.table_sets);
  job.tables = arena.take<TableSet>(kUntouched, room.table_sets);
  job.file_tiles = arena.take<FileTile>(kUntouched, file_tiles);
  job.segments =
      arena.take<::Segment>(kUntouched, std::min(room.segments, room.data_bytes / 2 + 1));
  job.chunks = arena.take<Skim>(kUntouched, chunks);
  job.ranges = arena.take<Range>(kUntouched, ranges);
  job.dc_carries = arena.take<uint32_t>(kUntouched, uint64_t{mcu_tiles} * kMaxComponents);

  arena.add_tiles(kByFileTile, file_tiles);
  arena.add_tiles(kByMcuTile, mcu_tiles);
  const uint32_t number = arena.add_tiles(kByRange, ranges);
  arena.set_job(&Manifest::scans, number, job);
  return number;
}

BlockSources add_device_scans(ArenaWriter& arena, const Parser& parser, const Plan& plan,
                              std::span<const DeviceScan> scans, Bytes fetched) {
  BlockSources sources{};
  // The group's one share of that zone, with room for the gap before it: see Part::list_uploads.
  const uint64_t place =
      fetched.empty() ? 0 : arena.take(kFetched, fetched.size() + kMostFetchedGap);
  for (const DeviceScan& source : scans) {
    ScanJob scan_job{};
    if (fetched.empty()) {
      scan_job.data = arena.upload(source.data.data(), source.data.size());
    } else {
      const size_t offset = source.data.data() - fetched.data();
      scan_job.first_byte = offset % 16;
      scan_job.data = place + offset - scan_job.first_byte;
    }
    ComponentJob job{};
    job.scan = static_cast<int32_t>(add_scan(arena, source, plan, scan_job));
    job.coefficients = scan_job.coefficients + kBlockBytes;
    job.first_stored = scan_job.first_stored;
    job.blocks_per_mcu = source.scan.blocks_per_mcu;
    job.mcus_across = source.scan.mcus_across;
    for (; job.scan_part < source.scan.component_count; ++job.scan_part) {
      const ScanComponent& part = source.scan.components[job.scan_part];
      job.h = part.h;
      job.v = part.v;
      std::ranges::copy(parser.quant(part.index), job.quant);
      sources[part.index] = {job, 0, 0};
      job.first_in_mcu += part.h * part.v;
    }
  }
  return sources;
}

BlockSources add_host_blocks(ArenaWriter& arena, const Parser& parser, const Plan& plan,
                             const CoefficientPlanes* planes) {
  BlockSources sources{};
  for (uint32_t i = 0; i < plan.component_count; ++i) {
    const Region blocks = window_blocks(plan, i);
    const size_t row_bytes = blocks.width() * kBlockBytes;
    ComponentJob job{};
    job.scan = kNoScan;
    job.h = job.v = job.blocks_per_mcu = 1;
    job.mcus_across = blocks.width();
    job.coefficients = arena.take(kUploaded, row_bytes * blocks.height());
    std::ranges::copy(parser.quant(i), job.quant);
    for (uint32_t row = 0; planes != nullptr && row < blocks.height(); ++row) {
      arena.write_aligned(job.coefficients + row * row_bytes,
                          (*planes)[i].block(blocks.left, blocks.top + row), row_bytes);
    }
    sources[i] = {job, blocks.left, blocks.top};
  }
  return sources;
}

SampleSources add_transforms(ArenaWriter& arena, const BlockSources& blocks, const Plan& plan,
                             bool has_blocks) {
  SampleSources sources{};
  for (uint32_t i = 0; i < plan.component_count; ++i) {
    const ComponentPlan& component = plan.components[i];
    const Region window = window_blocks(plan, i);
    const uint64_t count = window.size().area();
    ComponentJob job = blocks[i].job;
    job.side = component.side;
    job.samples = arena.take(kUntouched, count * job.side * job.side);
    job.left = window.left - blocks[i].left;
    job.top = window.top - blocks[i].top;
    job.across = window.width();
    job.down = has_blocks ? window.height() : 0;
    arena.set_job(&Manifest::components,
                  arena.add_tiles(kByBlockTile, divide_up(count, kGroupItems)), job);
    sources[i] = {.samples = job.samples,
                  .pitch = window.width() * job.side,
                  .left = window.left * job.side,
                  .top = window.top * job.side,
                  .width = component.width,
                  .height = component.height,
                  .mcu_width = component.h * job.side,
                  .mcu_height = component.v * job.side,
                  .enlarge = component.enlarge};
  }
  return sources;
}

}  // namespace jetpeg::gpu
