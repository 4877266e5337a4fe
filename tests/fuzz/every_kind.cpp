#include "fuzz/every_kind.h"

#include <string_view>

#include "support/jpeg_maker.h"
#include "support/oracle.h"
#include "support/segments.h"

namespace jetpeg::test {
namespace {

using namespace std::string_view_literals;

void add_dct_processes(std::vector<File>& files, uint32_t bits) {
  for (const Color color : {Color::kGray, Color::kYcbcr, Color::kCmyk}) {
    for (uint32_t variant = 0; variant < 4; ++variant) {
      files.push_back(
          make_jpeg({.width = 21,
                     .height = 19,
                     .color = color == Color::kCmyk && variant % 3 == 0 ? Color::kYcck : color,
                     .sampling = color == Color::kYcbcr ? k420 : k444,
                     .quality = bits == 8 ? 85U : 30U,
                     .restart_interval = color == Color::kGray ? 2U : 0U,
                     .optimize = true,
                     .progressive = variant % 2 != 0,
                     .arithmetic = variant >= 2,
                     .bits = bits}));
    }
  }
}

void add_lossless(std::vector<File>& files) {
  uint32_t predictor = 0;
  for (const uint32_t bits : {2, 7, 8, 8, 12, 13, 16}) {
    ++predictor;
    files.push_back(
        make_jpeg({.width = 13,
                   .height = 11,
                   .color = std::array{Color::kGray, Color::kRgb, Color::kYcbcr}.at(predictor % 3),
                   .sampling = k444,
                   .restart_interval = predictor % 4,
                   .bits = bits,
                   .predictor = predictor,
                   .point_transform = predictor / 5}));
  }
}

File with_metadata(File file) {
  const std::pair<uint8_t, std::string_view> segments[] = {
      {0xE1, "http://ns.adobe.com/xap/1.0/\0<x tiff:Orientation=\"3\"/>"sv},
      {0xE2, "ICC_PROFILE\0\1\2................RGB "sv},
      {0xE2, "ICC_PROFILE\0\2\2the rest"sv},
      {marker::kComment, "CS=ITU601\0"sv}};
  for (const auto& [code, text] : segments) {
    file = with_inserted(file, 2, make_segment(code, {text.begin(), text.end()}));
  }
  return file;
}

}  // namespace

std::vector<File> files_of_every_kind() {
  const File plain = make_jpeg({.width = 33, .height = 18});
  std::vector<File> files = {
      with_height_in_dnl(plain), with_metadata(plain), with_orientation(with_metadata(plain), 6),
      without_segments(plain, marker::kHuffmanTables),
      make_jpeg({.width = 20, .height = 9, .color = Color::kTwoComponents}),
      make_jpeg({.color = Color::kRgb, .sampling = k444, .wide_quant = true}),
      make_jpeg({.sampling = k411, .restart_interval = 1, .optimize = true}),
      make_jpeg({.sampling = k440, .restart_interval = 3, .scans = scan_per_component()}),
      make_jpeg({.sampling = {{{3, 1}, {2, 1}, {1, 2}}}, .long_codes = true}),
      make_jpeg({.sampling = k422, .restart_interval = 4, .progressive = true}),
      // Long enough for several lanes on the CPU, and several chunks on a device.
      make_jpeg({.width = 150, .height = 120, .content = Content::kPatches, .quality = 95}),
      make_jpeg({.width = 170, .height = 150, .content = Content::kFlat})};
  add_dct_processes(files, 8);
  if (oracle_is_current()) {
    add_dct_processes(files, 12);
    add_lossless(files);
  }
  return files;
}

}  // namespace jetpeg::test
