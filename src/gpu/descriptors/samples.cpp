#include "gpu/descriptors/samples.h"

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

void describe_mcu(ScanDesc& desc, const DeviceScan& source) {
  const auto owners = block_owners(source.scan);
  const uint32_t blocks = desc.blocks_per_mcu = source.scan.blocks_per_mcu;
  for (uint32_t i = 0; i < blocks; ++i) {
    desc.owners |= uint32_t{owners[i]} << (2 * i);
    desc.sets |= uint32_t{source.sets[owners[i]]} << (2 * i);
  }
  desc.period = jp_table_period(desc.sets, blocks);
  desc.set_count = source.set_count;
}

void choose_stored_blocks(ScanDesc& desc, const Scan& scan, const Plan& plan) {
  Region rows = plan.window;
  if (scan.component_count == 1) {
    const uint32_t index = scan.components[0].index;
    rows = index < plan.component_count ? window_blocks(plan, index) : Region{};
  }
  desc.first_stored = rows.top * scan.mcus_across * scan.blocks_per_mcu;
  desc.stored_count = rows.height() * scan.mcus_across * scan.blocks_per_mcu;
}

// Completes a descriptor that says where its data is, and returns its number.
uint32_t add_scan(ArenaShare& arena, const DeviceScan& source, const Plan& plan, ScanDesc& desc) {
  const Scan& scan = source.scan;
  desc.data_bytes = desc.first_byte + static_cast<uint32_t>(source.data.size());
  desc.mcus = source.mcus;
  desc.is_whole = desc.mcus == scan.mcus_across * scan.mcus_down ? 1 : 0;
  desc.interval =
      scan.restart_interval != 0 ? std::min(scan.restart_interval, desc.mcus) : desc.mcus;
  desc.segment_count = divide_up(desc.mcus, desc.interval);
  describe_mcu(desc, source);
  if (source.excerpt == nullptr) choose_stored_blocks(desc, scan, plan);

  desc.specs = arena.upload(source.tables.data(), 2 * sizeof(HuffmanSpec) * desc.set_count);
  const uint64_t blocks = uint64_t{desc.mcus} * desc.blocks_per_mcu;
  desc.words = arena.take(kUntouched, jp_word_room(desc.data_bytes));
  desc.histories = arena.take<History>(
      kUntouched, jp_history_room(desc.data_bytes, arena.tuning().chunk_quads()));
  desc.ends = arena.take<uint32_t>(kCleared, blocks);
  desc.blocks = arena.take<BlockStart>(kUntouched, blocks);
  if (desc.segment_count > 1 && source.excerpt == nullptr &&
      source.data.size() <= kMostBytesToRepair) {
    desc.coefficients = arena.take(kUntouched, (uint64_t{desc.stored_count} + 1) * kBlockBytes);
  }
  return add_scan_desc(arena, desc,
                       {desc.data_bytes, desc.mcus, desc.segment_count, desc.set_count});
}

// See ComponentDesc::row_starts.
uint64_t add_row_starts(ArenaShare& arena, const ScanExcerpt& excerpt, const Plan& plan) {
  const Region window = plan.window;
  const uint32_t across = plan.mcus_across;
  return arena.upload(window.bottom * sizeof(uint32_t), [=, &excerpt](uint8_t* to, const Kernels&) {
    auto* starts = reinterpret_cast<uint32_t*>(to);
    for (uint32_t y = 0; y < window.bottom; ++y)
      starts[y] = y < window.top ? 0 : excerpt.number_of(y * across + window.left) - window.left;
  });
}

}  // namespace

uint32_t add_scan_desc(ArenaShare& arena, ScanDesc desc, const ScanRoom& room) {
  const uint32_t file_tiles = divide_up(room.data_bytes, kFileTileBytes);
  const uint32_t chunks = room.data_bytes / arena.tuning().chunk_bytes + 1;
  const uint32_t ranges = divide_up(chunks, kRangeChunks);
  const uint32_t mcu_tiles = divide_up(room.mcus, kGroupItems);
  desc.chunk_quads = arena.tuning().chunk_quads();
  desc.codes = arena.take<HuffmanCode>(kUntouched, uint64_t{2} * room.table_sets);
  desc.tables = arena.take<TableSet>(kUntouched, room.table_sets);
  desc.file_tiles = arena.take<FileTile>(kUntouched, file_tiles);
  desc.segments =
      arena.take<::Segment>(kUntouched, std::min(room.segments, room.data_bytes / 2 + 1));
  desc.chunks = arena.take<Skim>(kUntouched, chunks);
  desc.ranges = arena.take<Range>(kUntouched, ranges);
  desc.dc_carries = arena.take<uint32_t>(kUntouched, uint64_t{mcu_tiles} * kMaxComponents);

  // A scan is tiled in three ways, and has the same number in each. kByRange holds its ScanDesc.
  arena.add_tiles(Kernel::kCountBytes, file_tiles);
  arena.add_tiles(Kernel::kSumDc, mcu_tiles);
  arena.add(Kernel::kSynchronise, desc, ranges);
  return arena.entries().back().number;
}

BlockSources add_device_scans(ArenaShare& arena, const Parser& parser, const Plan& plan,
                              std::span<const DeviceScan> scans, Bytes fetched) {
  BlockSources sources{};
  // A fetched file needs room for the gap before it too: see Part::list_uploads.
  const uint64_t place =
      fetched.empty() ? 0 : arena.take(kFetched, fetched.size() + kMostFetchedGap);
  for (const DeviceScan& source : scans) {
    ScanDesc scan_desc{};
    if (fetched.empty()) {
      scan_desc.data = arena.upload(source.data.data(), source.data.size());
    } else {
      const size_t offset = source.data.data() - fetched.data();
      scan_desc.first_byte = offset % 16;
      scan_desc.data = place + offset - scan_desc.first_byte;
    }
    ComponentDesc desc{};
    desc.scan = static_cast<int32_t>(add_scan(arena, source, plan, scan_desc));
    desc.coefficients = scan_desc.coefficients + kBlockBytes;
    desc.first_stored = scan_desc.first_stored;
    desc.blocks_per_mcu = source.scan.blocks_per_mcu;
    desc.mcus_across = source.scan.mcus_across;
    if (source.excerpt != nullptr) desc.row_starts = add_row_starts(arena, *source.excerpt, plan);
    for (; desc.scan_component < source.scan.component_count; ++desc.scan_component) {
      const ScanComponent& part = source.scan.components[desc.scan_component];
      desc.h = part.h;
      desc.v = part.v;
      std::ranges::copy(parser.quant(part.index), desc.quant);
      sources[part.index] = {desc, 0, 0};
      desc.first_in_mcu += part.h * part.v;
    }
  }
  return sources;
}

BlockSources add_host_blocks(ArenaShare& arena, const Plan& plan) {
  BlockSources sources{};
  for (uint32_t i = 0; i < plan.component_count; ++i) {
    const Region blocks = window_blocks(plan, i);
    ComponentDesc desc{};
    desc.scan = kNoScan;
    desc.scan_component = i;  // for stage_host_blocks
    desc.h = desc.v = desc.blocks_per_mcu = 1;
    desc.mcus_across = blocks.width();
    desc.coefficients = arena.take(kUploaded, blocks.size().area() * kBlockBytes);
    sources[i] = {desc, blocks.left, blocks.top};
  }
  return sources;
}

void stage_host_blocks(ArenaShare& arena, const BlockSources& sources, const Plan& plan,
                       const Parser& parser, const CoefficientPlanes& planes,
                       const Kernels& kernels) {
  for (uint32_t i = 0; i < plan.component_count; ++i) {
    const Region blocks = window_blocks(plan, i);
    const size_t row_bytes = blocks.width() * kBlockBytes;
    uint8_t* staged = arena.staged(sources[i].desc.coefficients);
    for (uint32_t row = 0; row < blocks.height(); ++row) {
      const int16_t* first = planes[i].block(blocks.left, blocks.top + row);
      kernels.copy_past_cache(reinterpret_cast<const uint8_t*>(first), row_bytes,
                              staged + row * row_bytes);
    }
  }
  // A component's quantisation table is known only once its first scan has been read.
  for (const DescriptorEntry& entry : arena.entries()) {
    if (entry.kernel != Kernel::kDecodeBlocks) continue;
    auto& desc = arena.descriptor<ComponentDesc>(entry);
    std::ranges::copy(parser.quant(desc.scan_component), desc.quant);
  }
}

SampleSources add_transforms(ArenaShare& arena, const BlockSources& blocks, const Plan& plan) {
  SampleSources sources{};
  for (uint32_t i = 0; i < plan.component_count; ++i) {
    const ComponentPlan& component = plan.components[i];
    const Region window = window_blocks(plan, i);
    const uint64_t count = window.size().area();
    ComponentDesc desc = blocks[i].desc;
    desc.side = component.side;
    desc.samples = arena.take(kUntouched, count * desc.side * desc.side);
    desc.left = window.left - blocks[i].left;
    desc.top = window.top - blocks[i].top;
    desc.across = window.width();
    desc.down = window.height();
    arena.add(Kernel::kDecodeBlocks, desc, divide_up(count, kGroupItems));
    sources[i] = {.samples = desc.samples,
                  .pitch = window.width() * desc.side,
                  .left = window.left * desc.side,
                  .top = window.top * desc.side,
                  .width = component.width,
                  .height = component.height,
                  .mcu_width = component.h * desc.side,
                  .mcu_height = component.v * desc.side,
                  .enlarge = component.enlarge};
  }
  return sources;
}

}  // namespace jetpeg::gpu
