#include "fuzz/every_kind.h"

#include <cstdlib>
#include <functional>
#include <memory>
#include <string_view>

#include "support/jpeg_maker.h"
#include "support/libjpeg.h"
#include "support/random.h"
#include "support/segments.h"

namespace jetpeg::test {
namespace {

using namespace std::string_view_literals;

using Setting = std::function<void(Compressor&)>;

template <class Sample, class Write>
void write_ramps(Compressor& codec, Write write) {
  Random random(1);
  const uint32_t levels = 1U << codec.data_precision;
  std::vector<Sample> row(size_t{codec.image_width} * codec.input_components);
  for (uint32_t y = 0; y < codec.image_height; ++y) {
    for (size_t i = 0; i < row.size(); ++i) {
      row[i] = static_cast<Sample>((i + y * 5 + random.below(12)) % 256 * levels / 256);
    }
    Sample* pointer = row.data();
    write(&codec, &pointer, 1);
  }
}

File compress(J_COLOR_SPACE space, int bits, const Setting& setting) {
  Compressor codec;
  unsigned char* bytes = nullptr;
  unsigned long size = 0;  // NOLINT(google-runtime-int): libjpeg's type
  jpeg_mem_dest(&codec, &bytes, &size);
  codec.image_width = 21;
  codec.image_height = 19;
  codec.in_color_space = space;
  codec.input_components = space == JCS_GRAYSCALE ? 1 : space == JCS_CMYK ? 4 : 3;
  codec.data_precision = bits;
  jpeg_set_defaults(&codec);
  codec.data_precision = bits;  // some releases reset it
  setting(codec);
  jpeg_start_compress(&codec, TRUE);
  if (bits <= 8) write_ramps<JSAMPLE>(codec, jpeg_write_scanlines);
#if LIBJPEG_TURBO_VERSION_NUMBER >= 3001000
  if (bits > 8 && bits <= 12) write_ramps<J12SAMPLE>(codec, jpeg12_write_scanlines);
  if (bits > 12) write_ramps<J16SAMPLE>(codec, jpeg16_write_scanlines);
#endif
  jpeg_finish_compress(&codec);
  const std::unique_ptr<unsigned char, void (*)(void*)> owner(bytes, std::free);
  return {bytes, bytes + size};
}

void add_dct_processes(std::vector<File>& files, int bits) {
  for (const J_COLOR_SPACE space : {JCS_GRAYSCALE, JCS_RGB, JCS_CMYK}) {
    for (int variant = 0; variant < 4; ++variant) {
      files.push_back(compress(space, bits, [&](Compressor& codec) {
        if (space == JCS_CMYK && variant % 3 == 0) jpeg_set_colorspace(&codec, JCS_YCCK);
        codec.arith_code = variant / 2;
        if (variant / 2 != 0) codec.optimize_coding = FALSE;
        codec.restart_interval = space == JCS_GRAYSCALE ? 2 : 0;
        if (variant % 2 != 0) jpeg_simple_progression(&codec);
      }));
    }
  }
}

void add_deep_and_lossless([[maybe_unused]] std::vector<File>& files) {
#if LIBJPEG_TURBO_VERSION_NUMBER >= 3001000
  add_dct_processes(files, 12);
  int predictor = 0;
  for (const int bits : {2, 7, 8, 8, 12, 13, 16}) {
    files.push_back(
        compress(++predictor % 2 == 0 ? JCS_RGB : JCS_GRAYSCALE, bits, [&](auto& codec) {
          jpeg_enable_lossless(&codec, predictor, predictor / 5);
          codec.restart_in_rows = predictor % 3;
        }));
  }
#endif
}

File with_height_in_dnl(const File& file) {
  const size_t height_at = find_segment(file, marker::kBaseline).payload() + 1;
  const File segment = make_segment(0xDC, {file[height_at], file[height_at + 1]});
  return with_inserted(with_overwritten(file, height_at, {0, 0}), file.size() - 2, segment);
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
      make_jpeg({.color = Color::kRgb, .sampling = k444, .wide_quant = true}),
      make_jpeg({.sampling = k411, .restart_interval = 1, .optimize = true}),
      make_jpeg({.sampling = k440, .restart_interval = 3, .scans = scan_per_component()}),
      make_jpeg({.sampling = {{{3, 1}, {2, 1}, {1, 2}}}, .long_codes = true}),
      make_jpeg({.sampling = k422, .restart_interval = 4, .progressive = true}),
      // Long enough for several lanes on the CPU, and several chunks on a device.
      make_jpeg({.width = 150, .height = 120, .content = Content::kPatches, .quality = 95}),
      make_jpeg({.width = 170, .height = 150, .content = Content::kFlat})};
  add_dct_processes(files, 8);
  add_deep_and_lossless(files);
  return files;
}

}  // namespace jetpeg::test
