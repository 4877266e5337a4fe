#include "gpu/descriptors/arena.h"

#include <type_traits>

#include "gpu/descriptors/arena_share.h"

namespace jetpeg::gpu {
namespace {

template <class... Offsets>
void resolve(const ArenaShare& share, Offsets&... offsets) {
  ((offsets = share.resolve(offsets)), ...);
}

void relocate(ScanDesc& scan, const ArenaShare& share) {
  resolve(share, scan.data, scan.specs, scan.codes, scan.tables, scan.file_tiles, scan.words,
          scan.segments, scan.histories, scan.chunks, scan.ranges, scan.ends, scan.blocks,
          scan.dc_carries, scan.coefficients);
}
void relocate(ComponentDesc& component, const ArenaShare& share) {
  resolve(share, component.coefficients, component.samples, component.row_starts);
  if (component.scan != kNoScan) component.scan += static_cast<int32_t>(share.first(kByRange));
}
void relocate(PlaneDesc& plane, const ArenaShare& share) {
  resolve(share, plane.address);
  for (SampleSource& source : plane.sources) resolve(share, source.samples);
}
void relocate(ResizeDesc& resize, const ArenaShare& share) {
  resolve(share, resize.pass.source, resize.pass.starts, resize.pass.weights, resize.tables);
  for (uint64_t& address : resize.addresses) resolve(share, address);
}
void relocate(ProfileDesc& profile, const ArenaShare& share) {
  resolve(share, profile.first, profile.tables);
}
void relocate(AugmentDesc& augment, const ArenaShare& share) {
  resolve(share, augment.pictures[0], augment.pictures[1], augment.half_blurred, augment.steps);
}
void relocate(AugmentedDesc& augmented, const ArenaShare& share) {
  resolve(share, augmented.picture, augmented.erasures, augmented.tables);
  for (uint64_t& address : augmented.addresses) resolve(share, address);
}
void relocate(ReadDesc& read, const ArenaShare& share) { resolve(share, read.address, read.quads); }
void relocate(BlankDesc& blank, const ArenaShare& share) {
  blank.first_scan += share.first(kByRange);
}
void relocate(CopyDesc& copy, const ArenaShare& share) { resolve(share, copy.arena_offset); }
void relocate(BufferDesc& buffer, const ArenaShare& share) {
  resolve(share, buffer.length, buffer.report, buffer.standard_specs, buffer.components,
          buffer.plane, buffer.words, buffer.histories, buffer.ends, buffer.blocks,
          buffer.coefficients, buffer.samples);
  for (uint64_t& copy : buffer.copies) resolve(share, copy);
  buffer.first_scan += share.first(kByRange);
}
void relocate(ForwardDesc& forward, const ArenaShare& share) {
  resolve(share, forward.address, forward.ac_codes);
  for (BlockOrder& order : forward.orders) resolve(share, order.blocks, order.ac_words);
}
void relocate(CodingDesc& coding, const ArenaShare& share) {
  resolve(share, coding.blocks, coding.ac_words, coding.dc_codes, coding.tiles, coding.ends,
          coding.words, coding.header, coding.file);
}
void relocate(FileDesc& file, const ArenaShare& share) {
  resolve(share, file.state, file.place, file.copy);
  file.first_scan += share.first(kByCodedTile);
}

template <class Desc>
constexpr DescriptorArray array_at(uint64_t Manifest::*offset) {
  static_assert(std::has_unique_object_representations_v<Desc>, "compilers may pad differently");
  return {offset, sizeof(Desc), [](void* descriptor, const ArenaShare& share) {
            relocate(*static_cast<Desc*>(descriptor), share);
          }};
}

constexpr auto kArrays = [] {
  std::array<DescriptorArray, kTilings> arrays{};
  arrays[kByRange] = array_at<ScanDesc>(&Manifest::scans);
  arrays[kByBlockTile] = array_at<ComponentDesc>(&Manifest::components);
  arrays[kByPlaneTile] = array_at<PlaneDesc>(&Manifest::planes);
  arrays[kByResizeTile] = array_at<ResizeDesc>(&Manifest::resizes);
  arrays[kByProfileTile] = array_at<ProfileDesc>(&Manifest::profiles);
  arrays[kByAugment] = array_at<AugmentDesc>(&Manifest::augments);
  arrays[kByAugmentedTile] = array_at<AugmentedDesc>(&Manifest::augmenteds);
  arrays[kByReadTile] = array_at<ReadDesc>(&Manifest::reads);
  arrays[kByBlankTile] = array_at<BlankDesc>(&Manifest::blanks);
  arrays[kByCopyTile] = array_at<CopyDesc>(&Manifest::copies);
  arrays[kByBuffer] = array_at<BufferDesc>(&Manifest::buffers);
  arrays[kByForwardTile] = array_at<ForwardDesc>(&Manifest::forwards);
  arrays[kByCodedTile] = array_at<CodingDesc>(&Manifest::codings);
  arrays[kByNewFile] = array_at<FileDesc>(&Manifest::new_files);
  return arrays;
}();

static_assert(std::has_unique_object_representations_v<Manifest> &&
              std::has_unique_object_representations_v<ScanState> &&
              std::has_unique_object_representations_v<CodedTile>);
static_assert(offsetof(ForwardDesc, reciprocals) % 16 == 0, "they are loaded 16 bytes at a time");
static_assert(kFileUnit == kArenaAlignment && kZones < kDescriptorTag >> kTagShift);

}  // namespace

const DescriptorArray& array_of(uint32_t tiling) { return kArrays[tiling]; }

Usage& Usage::operator+=(const Usage& more) {
  for (size_t i = 0; i < bytes.size(); ++i) bytes[i] += more.bytes[i];
  for (size_t i = 0; i < descriptors.size(); ++i) {
    descriptors[i] += more.descriptors[i];
    tiles[i] += more.tiles[i];
  }
  return *this;
}

ArenaLayout::ArenaLayout(const Usage& total) {
  const auto take = [this](uint64_t bytes) {
    const uint64_t offset = arena_bytes;
    arena_bytes += round_up(bytes, kArenaAlignment);
    return offset;
  };
  take(sizeof manifest);
  for (uint32_t tiling = 0; tiling < kTilings; ++tiling) {
    const uint64_t count = total.descriptors[tiling];
    manifest.tile_spans[tiling] = take(count * sizeof(TileSpan));
    manifest.tile_descs[tiling] =
        take(divide_up(total.tiles[tiling], kTilesPerEntry) * sizeof(uint32_t));
    const DescriptorArray& array = kArrays[tiling];
    if (array.offset != nullptr) manifest.*array.offset = take(count * array.element_bytes);
  }
  start.bytes[kUploaded] = take(total.bytes[kUploaded]);
  upload_bytes = arena_bytes;
  start.bytes[kFetched] = take(total.bytes[kFetched]);
  start.bytes[kUntouched] = take(total.bytes[kUntouched]);
  start.bytes[kFiles] = manifest.files = take(total.bytes[kFiles]);
  start.bytes[kCleared] = manifest.cleared = take(total.bytes[kCleared]);
  manifest.states = take(total.descriptors[kByRange] * sizeof(ScanState));
  manifest.cleared_end = arena_bytes;
  start.bytes[kDownloaded] = take(total.bytes[kDownloaded]);
}

}  // namespace jetpeg::gpu
