#include "entropy/progressive/decoder.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <utility>

#include "base/failure.h"
#include "format/marker_search.h"
#include "support/jpeg_maker.h"
#include "support/libjpeg.h"
#include "support/oracle.h"
#include "support/random.h"
#include "support/segments.h"

namespace jetpeg::test {
namespace {

// For each zigzag index, the place in a block stored row by row.
constexpr std::array<size_t, kBlockSize> kPlaces = [] {
  std::array<size_t, kBlockSize> places{};
  size_t index = 0;
  for (size_t diagonal = 0; diagonal < 15; ++diagonal) {
    for (size_t step = 0; step <= diagonal; ++step) {
      const size_t y = diagonal % 2 == 1 ? step : diagonal - step;
      if (y < 8 && diagonal - y < 8) places[index++] = y * 8 + diagonal - y;
    }
  }
  return places;
}();

struct Decoded {
  Decoded(ProgressiveDecoder& decoder, FileView file, uint32_t mcu_rows = UINT32_MAX) {
    Parser parser(file);
    frame = parser.frame();
    for (uint32_t index = 0; index < frame.component_count; ++index) {
      const uint32_t across = frame.mcus_across * frame.components[index].h;
      const uint32_t down = frame.mcus_down * frame.components[index].v;
      const size_t count = size_t{across} * down * kBlockSize;
      planes[index] = {memory[index].reserve<int16_t>(count), across, down};
      std::fill_n(planes[index].blocks, count, 0);
    }
    mcu_rows = std::min(mcu_rows, frame.mcus_down);
    decoder.start(frame, planes);
    ScanEnd end;
    do {
      ScanBudget budget(parser, {});
      end = decoder.decode_scan(parser, mcu_rows, budget);
      warnings |= end.warnings;
    } while (parser.next_scan(end.position));
    decoder.store_dc(frame, 0, mcu_rows);
    if (decoder.needs_smoothing(parser)) decoder.smooth(parser, mcu_rows, planes);
    warnings |= parser.warnings();
  }

  Frame frame;
  std::array<Scratch, kMaxComponents> memory;
  CoefficientPlanes planes;
  uint32_t warnings = 0;
};

// libjpeg-turbo with every scan read, and its smoothing off.
class Peer {
 public:
  explicit Peer(FileView file) {
    jpeg_mem_src(&codec_, file.data(), file.size());
    jpeg_read_header(&codec_, TRUE);
    codec_.buffered_image = codec_.raw_data_out = TRUE;
    codec_.do_block_smoothing = FALSE;
    jpeg_start_decompress(&codec_);
    while (jpeg_consume_input(&codec_) != JPEG_REACHED_EOI) {
    }
    arrays_ = jpeg_read_coefficients(&codec_);
  }

  // Overwrites its coefficients, and counts those from `first_index` on that this changes.
  size_t adopt(const Decoded& decoded, size_t first_index) {
    size_t changes = 0;
    for (uint32_t component = 0; component < decoded.frame.component_count; ++component) {
      const CoefficientPlane& plane = decoded.planes[component];
      for (uint32_t y = 0; y < codec_.comp_info[component].height_in_blocks; ++y) {
        JBLOCKROW row =
            *codec_.mem->access_virt_barray(codec_.common(), arrays_[component], y, 1, TRUE);
        for (uint32_t x = 0; x < codec_.comp_info[component].width_in_blocks; ++x) {
          for (size_t index = 0; index < kBlockSize; ++index) {
            const int16_t ours = plane.block(x, y)[index];
            const int16_t theirs = std::exchange(row[x][kPlaces[index]], ours);
            if (index >= first_index && ours != theirs) ++changes;
          }
        }
      }
    }
    return changes;
  }

  Planes samples() {
    jpeg_start_output(&codec_, codec_.input_scan_number);
    Planes planes = make_raw_planes(codec_);
    transfer_raw_planes(codec_, planes, jpeg_read_raw_data);
    const jpeg_component_info* component = codec_.comp_info;
    for (Plane& plane : planes) {
      plane = plane.slice(0, 0, component->downsampled_width, component->downsampled_height);
      ++component;
    }
    return planes;
  }

 private:
  Decompressor codec_;
  jvirt_barray_ptr* arrays_ = nullptr;
};

// Valid scans in a random order, with random bands and shifts.
std::vector<ScanSpec> random_script(Random& random, int components) {
  std::vector<ScanSpec> open;
  const auto shift = [&random] { return static_cast<int>(random.pick({0, 1, 1, 2, 3, 6})); };
  if (components == 3 && !random.one_in(3)) {
    open.push_back({{0, 1, 2}, 0, 0, 0, shift()});
  } else {
    for (int index = 0; index < components; ++index) open.push_back({{index}, 0, 0, 0, shift()});
  }
  std::vector<ScanSpec> script;
  while (!open.empty()) {
    std::swap(open[random.below(open.size())], open.back());
    const ScanSpec scan = script.emplace_back(open.back());
    open.pop_back();
    if (scan.shift > 0) {
      open.push_back(
          {scan.components, scan.band_first, scan.band_last, scan.shift, scan.shift - 1});
    }
    if (scan.band_first != 0 || scan.previous_shift != 0) continue;
    for (const int component : scan.components) {
      for (int first = 1; first < 64; first = open.back().band_last + 1) {
        const int last = first + static_cast<int>(random.below(random.pick({8, 64, 999})));
        open.push_back({{component}, first, std::min(last, 63), 0, shift()});
      }
    }
  }
  return script;
}

JpegSpec random_spec(Random& random) {
  constexpr Sampling kTall = {{{1, 4}, {1, 2}, {1, 1}}};
  constexpr Sampling kOdd = {{{2, 3}, {1, 1}, {2, 1}}};
  JpegSpec spec;
  spec.width = random.between(1, 90);
  spec.height = random.between(1, 110);
  spec.seed = random.next();
  spec.content = random.one_in(2) ? Content::kPhoto : random.pick(kContents);
  spec.color = random.one_in(4) ? Color::kGray : Color::kYcbcr;
  spec.sampling = random.pick({k444, k440, k422, k420, k420, k410, kTall, kOdd});
  spec.quality = random.pick({10, 50, 75, 90, 100});
  spec.restart_interval = random.pick({0, 0, 0, 1, 2, 5, 12});
  spec.progressive = true;
  if (!random.one_in(3)) spec.scans = random_script(random, spec.color == Color::kGray ? 1 : 3);
  return spec;
}

Segment random_scan(Random& random, FileView file) {
  std::vector<Segment> scans = list_segments(file);
  std::erase_if(scans, [](const Segment& segment) { return segment.marker != marker::kScan; });
  return random.pick(scans);
}

// The edits below keep the frame header.
using Edit = File (*)(Random&, const File&);

size_t random_offset(Random& random, const File& file) {
  return random.between(find_segment(file, marker::kScan).end, file.size() - 1);
}

File cut_off(Random& random, const File& file) {
  return exact_copy({file.data(), random_offset(random, file)});
}

File drop_last_scans(Random& random, const File& file) {
  const size_t begin = random_scan(random, file).begin;
  if (begin == find_segment(file, marker::kScan).begin) return file;
  return with_replaced(file, begin, file.size(), {0xFF, marker::kEnd});
}

File damage_bytes(Random& random, const File& file) {
  File damaged = file;
  for (uint32_t left = random.between(1, 4); left != 0; --left) {
    damaged[random_offset(random, file)] = random.byte();
  }
  return damaged;
}

File damage_restart(Random& random, const File& file) {
  const std::vector<Segment> restarts = list_restarts(file);
  const size_t at = restarts.empty() ? random_offset(random, file) : random.pick(restarts).begin;
  const auto code = static_cast<uint8_t>(marker::kFirstRestart + random.below(8));
  return with_replaced(file, at - random.below(2), std::min(at + 2, file.size()),
                       random.one_in(4) ? File{} : File{0xFF, code});
}

// A restart skips a marker that means nothing, but at a scan's end it ends the image.
File add_unknown_marker(Random& random, const File& file) {
  const size_t end = find_scan_end(file, random_scan(random, file).end);
  const size_t at = random.one_in(2) ? end : random_offset(random, file);
  return with_replaced(file, at, at, {0xFF, 0xB2});
}

// Another band, shift or kind of scan for the same data.
File damage_scan_header(Random& random, const File& file) {
  const size_t at = random_scan(random, file).end - 3;
  const uint32_t first = file[at] == 0 ? 0 : random.between(1, file[at + 1]);
  const uint32_t last = first == 0 ? 0 : random.between(first, 63);
  const uint32_t shift = random.pick({0, 1, 2, 11, 13});
  const uint32_t shifts = random.one_in(2) ? shift : (shift + 1) << 4 | shift;
  return with_overwritten(
      file, at,
      {static_cast<uint8_t>(first), static_cast<uint8_t>(last), static_cast<uint8_t>(shifts)});
}

// Other runs and sizes for the same codes.
File damage_symbols(Random& random, const File& file) {
  File damaged = file;
  for (const Segment& segment : list_segments(file)) {
    if (segment.marker != marker::kHuffmanTables || !random.one_in(3)) continue;
    const bool is_ac = file[segment.payload()] >= 16;
    damaged[random.between(segment.payload() + 17, segment.end - 1)] =
        random.below(is_ac ? 256 : 16);
  }
  return damaged;
}

class Progressive : public testing::TestWithParam<bool> {
 public:
  // Calls `check` on seeded files, of which it must be able to judge most.
  void for_random_files(uint32_t count, std::initializer_list<Edit> edits,
                        bool (Progressive::*check)(const File&)) {
    uint32_t judged = 0;
    for (uint32_t seed = 0; seed < count && !HasFailure(); ++seed) {
      Random random(seed);
      const JpegSpec spec = random_spec(random);
      SCOPED_TRACE(concat("case ", seed, ": ", describe(spec)));
      const File file = make_jpeg(spec);
      judged += (this->*check)(edits.size() == 0 ? file : random.pick(edits)(random, file)) ? 1 : 0;
    }
    EXPECT_GT(judged, count / 2);
  }

  // A zero quantiser turns smoothing off, so every coefficient can be compared.
  bool check_coefficients(const File& original) {
    const size_t quantisers = find_segment(original, marker::kQuantTables).payload() + 1;
    return compare(with_overwritten(original, quantisers + 9, {0}), 0);
  }

  bool check_smoothed(const File& file) { return compare(file, kSmoothedCoefficients); }

  bool check_top_rows(const File& file) {
    if (!oracle_decode(file, OracleOutput::kRaw).error.empty()) return false;
    return compare_top_rows(file);
  }

  // It also takes files that libjpeg-turbo refuses after their first scan.
  bool compare_top_rows(const File& file) {
    const Decoded whole(decoder_, file);
    for (uint32_t rows = 1; rows + 2 < whole.frame.mcus_down; ++rows) {
      const Decoded part(decoder_, file, rows + 2);
      EXPECT_EQ(part.warnings & ~whole.warnings, 0);
      for (uint32_t index = 0; index < whole.frame.component_count; ++index) {
        const CoefficientPlane& plane = whole.planes[index];
        EXPECT_TRUE(std::equal(plane.blocks, plane.block(0, rows * whole.frame.components[index].v),
                               part.planes[index].blocks))
            << rows << " rows of component " << index;
      }
    }
    return whole.frame.mcus_down > 2;
  }

 protected:
  bool compare(const File& file, size_t first_exact_index) {
    const OracleResult expected = oracle_decode(file, OracleOutput::kRaw);
    if (!expected.error.empty()) return false;
    const Decoded decoded(decoder_, file);
    Peer peer(file);
    EXPECT_EQ(peer.adopt(decoded, first_exact_index), 0);
    EXPECT_TRUE(same_planes(peer.samples(), expected.planes));
    // What libjpeg-turbo says of stray bytes depends on how far it has read ahead, and it calls the
    // end of the file a marker too.
    const bool is_cut = (expected.warnings & JETPEG_WARNING_TRUNCATED) != 0;
    const uint32_t ignored =
        JETPEG_WARNING_STRAY_BYTES |
        (is_cut ? JETPEG_WARNING_SCAN_ENDS_EARLY | JETPEG_WARNING_BAD_RESTART : 0);
    EXPECT_EQ(decoded.warnings & ~ignored, expected.warnings & ~ignored);
    return true;
  }

  ProgressiveDecoder decoder_{GetParam()};
};

INSTANTIATE_TEST_SUITE_P(Variants, Progressive, testing::Bool(), [](const auto& variant) {
  return variant.param ? "Extended" : "Portable";
});

TEST_P(Progressive, DecodesAnyScript) {
  for_random_files(200, {}, &Progressive::check_coefficients);
}

TEST_P(Progressive, DecodesLargeImages) {
  for (const Content content : {Content::kPhoto, Content::kSparse, Content::kFlat}) {
    const File file = make_jpeg(
        {.width = 1600, .height = 1400, .content = content, .quality = 92, .progressive = true});
    EXPECT_TRUE(check_coefficients(file));
    EXPECT_EQ(Decoded(decoder_, file).warnings, 0);
  }
}

TEST_P(Progressive, RecoversFromDamageAsThePeerDoes) {
  for_random_files(1000,
                   {cut_off, damage_bytes, damage_restart, damage_scan_header, damage_symbols},
                   &Progressive::check_coefficients);
}

TEST_P(Progressive, SmoothsIncompleteFiles) {
  if (!oracle_is_current()) GTEST_SKIP() << kWhyOracleIsOld;
  for_random_files(800, {cut_off, cut_off, drop_last_scans, damage_restart, damage_scan_header},
                   &Progressive::check_smoothed);
}

TEST_P(Progressive, TopRowsEqualThoseOfTheWholeFrame) {
  for_random_files(300, {cut_off, drop_last_scans, damage_restart}, &Progressive::check_top_rows);
  for_random_files(100, {add_unknown_marker}, &Progressive::compare_top_rows);
}

TEST_P(Progressive, KeepsItsScratch) {
  ScratchTotal total;
  std::optional<ScratchTotal::Scope> scope(&total);
  ProgressiveDecoder decoder(GetParam());
  scope.reset();
  const File file = make_jpeg({.progressive = true});
  EXPECT_EQ(Decoded(decoder, file).warnings, 0);
  const size_t warm = total.bytes;
  EXPECT_GT(warm, 0);
  EXPECT_EQ(Decoded(decoder, file).warnings, 0);
  EXPECT_EQ(total.bytes, warm);
}

}  // namespace
}  // namespace jetpeg::test
