#include "gpu/arena.h"

#include <algorithm>
#include <type_traits>

#include "gpu/kernel_list.h"
#include "plan/region.h"

namespace jetpeg::gpu {

template <class... Structs>
constexpr bool kHaveNoPadding = (std::has_unique_object_representations_v<Structs> && ...);
static_assert(
    kHaveNoPadding<Manifest, ScanJob, ScanState, ComponentJob, PlaneJob, ResizeJob, ReadJob,
                   BlankJob, CopyJob, BufferJob, ForwardJob, CodingJob, CodedTile, FileJob>);
static_assert(offsetof(ForwardJob, reciprocals) % 16 == 0, "they are loaded 16 bytes at a time");
static_assert(kGroupSize == kGroupItems && kFileUnit == ArenaWriter::kAlignment);

Usage& Usage::operator+=(const Usage& more) {
  for (size_t i = 0; i < bytes.size(); ++i) bytes[i] += more.bytes[i];
  for (size_t i = 0; i < jobs.size(); ++i) {
    jobs[i] += more.jobs[i];
    tiles[i] += more.tiles[i];
  }
  return *this;
}

void ArenaWriter::set_tiles(uint32_t tiling, uint32_t job, TileSpan span) const {
  if (staging_ == nullptr) return;
  write(manifest_->tile_spans[tiling] + job * sizeof span, &span, sizeof span);
  auto* jobs = reinterpret_cast<uint32_t*>(at(manifest_->tile_jobs[tiling]));
  std::fill(jobs + divide_up(span.first, kTilesPerEntry),
            jobs + divide_up(span.end, kTilesPerEntry), job);
}

ArenaLayout::ArenaLayout(const Usage& total) {
  const auto take = [this](uint64_t bytes) {
    const uint64_t offset = arena_bytes;
    arena_bytes += round_up(bytes, ArenaWriter::kAlignment);
    return offset;
  };
  take(sizeof manifest);
  for (uint32_t tiling = 0; tiling < kTilings; ++tiling) {
    manifest.tile_spans[tiling] = take(total.jobs[tiling] * sizeof(TileSpan));
    manifest.tile_jobs[tiling] =
        take(divide_up(total.tiles[tiling], kTilesPerEntry) * sizeof(uint32_t));
  }
  manifest.scans = take(total.jobs[kByRange] * sizeof(ScanJob));
  manifest.components = take(total.jobs[kByBlockTile] * sizeof(ComponentJob));
  manifest.planes = take(total.jobs[kByPlaneTile] * sizeof(PlaneJob));
  manifest.resizes = take(total.jobs[kByResizeTile] * sizeof(ResizeJob));
  manifest.reads = take(total.jobs[kByReadTile] * sizeof(ReadJob));
  manifest.blanks = take(total.jobs[kByBlankTile] * sizeof(BlankJob));
  manifest.copies = take(total.jobs[kByCopyTile] * sizeof(CopyJob));
  manifest.buffers = take(total.jobs[kByBuffer] * sizeof(BufferJob));
  manifest.forwards = take(total.jobs[kByForwardTile] * sizeof(ForwardJob));
  manifest.codings = take(total.jobs[kByCodedTile] * sizeof(CodingJob));
  manifest.new_files = take(total.jobs[kByNewFile] * sizeof(FileJob));
  start.bytes[kUploaded] = take(total.bytes[kUploaded]);
  upload_bytes = arena_bytes;
  start.bytes[kUntouched] = take(total.bytes[kUntouched]);
  start.bytes[kFiles] = manifest.files = take(total.bytes[kFiles]);
  start.bytes[kCleared] = manifest.cleared = take(total.bytes[kCleared]);
  manifest.states = take(total.jobs[kByRange] * sizeof(ScanState));
  manifest.cleared_end = arena_bytes;
  start.bytes[kDownloaded] = take(total.bytes[kDownloaded]);
}

}  // namespace jetpeg::gpu
