#include "support/jpeg_maker.h"

#include <algorithm>
#include <numeric>
#include <sstream>
#include <utility>

#include "support/libjpeg.h"
#include "support/random.h"
#include "support/segments.h"

namespace jetpeg::test {
namespace {

class Painter {
 public:
  Painter(Content content, uint32_t seed)
      : content_(content), random_(seed), base_(random_.byte()), slope_(random_.between(1, 7)) {}

  void paint(Plane& plane) {
    for (uint32_t y = 0; y < plane.rows; ++y) {
      uint8_t* row = plane.row(y);
      for (uint32_t x = 0; x < plane.row_bytes; ++x) row[x] = static_cast<uint8_t>(sample(x, y));
    }
  }

 private:
  // 0 up to 255 and down again.
  static uint32_t wave(uint32_t phase) { return (phase & 256) != 0 ? ~phase & 255 : phase & 255; }

  [[nodiscard]] uint32_t gradient(uint32_t x, uint32_t y) const {
    return wave(base_ + (x * slope_ + y * (8 - slope_)) / 2);
  }

  uint32_t photo(uint32_t x, uint32_t y) {
    const uint32_t tile = ((x + y / 3) / 21 * 7 + y / 13 * 11 + base_) * 2654435761U;
    const uint32_t grain = random_.below(1U << (tile >> 29 & 3) * 2) / 2;
    return gradient(x, y) * 5 / 8 + (tile >> 20 & 63) + grain;
  }

  uint32_t sample(uint32_t x, uint32_t y) {
    switch (content_) {
      case Content::kPhoto:
        return photo(x, y);
      case Content::kNoise:
        return random_.byte();
      case Content::kFlat:
        return base_;
      case Content::kGradient:
        return gradient(x, y);
      case Content::kSparse:
        return random_.one_in(700) ? random_.byte() : base_;
      case Content::kExtremes:
        return ((y / 8 % 3 == 0 ? x / 8 : random_.next()) & 1) * 255;
      case Content::kPatches:
        return (y / 48 + x / 400) % 3 == 1 ? base_ : random_.byte();
    }
    return 0;
  }

  Content content_;
  Random random_;
  uint32_t base_, slope_;
};

void set_frame(Compressor& codec, const JpegSpec& spec) {
  constexpr std::array kSpaces = {JCS_GRAYSCALE, JCS_YCbCr, JCS_RGB,
                                  JCS_CMYK,      JCS_YCCK,  JCS_UNKNOWN};
  codec.image_width = spec.width;
  codec.image_height = spec.height;
  codec.input_components = std::array{1, 3, 3, 4, 4, 2}.at(static_cast<size_t>(spec.color));
  codec.in_color_space = kSpaces.at(static_cast<size_t>(spec.color));
  jpeg_set_defaults(&codec);
  codec.data_precision = static_cast<int>(spec.bits);
  jpeg_set_colorspace(&codec, codec.in_color_space);
  codec.raw_data_in = spec.bits == 8 && spec.predictor == 0 ? TRUE : FALSE;
  for (int i = 0; i < codec.num_components; ++i) {
    codec.comp_info[i].h_samp_factor = static_cast<int>(spec.sampling.at(i % 3).h);
    codec.comp_info[i].v_samp_factor = static_cast<int>(spec.sampling.at(i % 3).v);
  }
}

void reverse_symbols(JHUFF_TBL* table) {
  const int count = std::accumulate(table->bits + 1, std::end(table->bits), 0);
  std::reverse(table->huffval, table->huffval + count);
}

void set_tables(Compressor& codec, const JpegSpec& spec) {
  jpeg_set_quality(&codec, static_cast<int>(spec.quality), spec.wide_quant ? FALSE : TRUE);
  if (spec.wide_quant) {
    // One quantiser above 255 makes the table 16 bits wide at any quality.
    UINT16& last = codec.quant_tbl_ptrs[0]->quantval[DCTSIZE2 - 1];
    last = std::max<UINT16>(last, 256);
  }
  codec.optimize_coding = spec.optimize && !spec.arithmetic ? TRUE : FALSE;
  codec.arith_code = spec.arithmetic ? TRUE : FALSE;
  for (int i = 0; spec.conditioning != 0 && i < 2; ++i) {
    codec.arith_dc_L[i] = (spec.conditioning + i) % 4;
    codec.arith_dc_U[i] = codec.arith_dc_L[i] + spec.conditioning / 4 % 5;
    codec.arith_ac_K[i] = 1 + (spec.conditioning + 7 * i) % 63;
  }
  for (int i = 0; spec.long_codes && i < 2; ++i) {
    reverse_symbols(codec.dc_huff_tbl_ptrs[i]);
    reverse_symbols(codec.ac_huff_tbl_ptrs[i]);
  }
  for (int i = 0; spec.share_tables && i < codec.num_components; ++i) {
    codec.comp_info[i].dc_tbl_no = codec.comp_info[i].ac_tbl_no = 0;
  }
}

std::vector<jpeg_scan_info> make_script(const JpegSpec& spec) {
  std::vector<jpeg_scan_info> script;
  for (const ScanSpec& scan : spec.scans) {
    script.push_back({static_cast<int>(scan.components.size()),
                      {},
                      scan.band_first,
                      scan.band_last,
                      scan.previous_shift,
                      scan.shift});
    std::copy(scan.components.begin(), scan.components.end(), script.back().component_index);
  }
  return script;
}

// The painter gives the upper eight bits, and chance the rest.
template <class Sample, class Write>
void write_rows(Compressor& codec, const JpegSpec& spec, Write write) {
  Random random(spec.seed);
  Planes planes(codec.input_components, Plane(spec.width, spec.height));
  for (Plane& plane : planes) Painter(spec.content, random.next()).paint(plane);
  std::vector<Sample> row(planes.size() * spec.width);
  for (size_t y = 0; y < spec.height; ++y) {
    for (size_t i = 0; i < row.size(); ++i) {
      const uint32_t upper = planes[i % planes.size()].row(y)[i / planes.size()];
      const uint32_t lower = spec.content == Content::kExtremes ? upper : random.byte();
      row[i] = static_cast<Sample>((upper << 8 | lower) >> (16 - spec.bits));
    }
    Sample* pointer = row.data();
    write(&codec, &pointer, 1);
  }
}

void write_samples(Compressor& codec, const JpegSpec& spec) {
#if JETPEG_PEER_IS_CURRENT
  if (spec.bits > 12) return write_rows<J16SAMPLE>(codec, spec, jpeg16_write_scanlines);
  if (spec.bits > 8) return write_rows<J12SAMPLE>(codec, spec, jpeg12_write_scanlines);
#endif
  if (codec.raw_data_in == FALSE) return write_rows<JSAMPLE>(codec, spec, jpeg_write_scanlines);
  Planes planes = make_raw_planes(codec);
  Random seeds(spec.seed);
  for (Plane& plane : planes) Painter(spec.content, seeds.next()).paint(plane);
  transfer_raw_planes(codec, planes, jpeg_write_raw_data);
}

void make_lossless([[maybe_unused]] Compressor& codec, [[maybe_unused]] const JpegSpec& spec) {
#if JETPEG_PEER_IS_CURRENT
  jpeg_enable_lossless(&codec, static_cast<int>(spec.predictor),
                       static_cast<int>(spec.point_transform));
  codec.restart_in_rows = static_cast<int>(std::exchange(codec.restart_interval, 0));
#else
  throw LibjpegError("this libjpeg-turbo writes no lossless files");
#endif
}

// Unlike jpeg_mem_dest, this leaks nothing when the encoder fails.
class Destination : public jpeg_destination_mgr {
 public:
  Destination() : jpeg_destination_mgr{} {
    init_destination = [](j_compress_ptr codec) { grow(codec); };
    empty_output_buffer = grow;
    term_destination = [](j_compress_ptr) {};
  }

  [[nodiscard]] File file() const {
    return exact_copy({bytes_.data(), bytes_.size() - free_in_buffer});
  }

 private:
  static boolean grow(j_compress_ptr codec) {
    auto& self = *static_cast<Destination*>(codec->dest);
    const size_t used = self.bytes_.size();
    self.bytes_.resize(2 * used + 4096);
    self.next_output_byte = &self.bytes_[used];
    self.free_in_buffer = self.bytes_.size() - used;
    return TRUE;
  }

  File bytes_;
};

}  // namespace

File make_jpeg(const JpegSpec& spec) {
  Destination destination;
  Compressor codec;
  codec.dest = &destination;
  set_frame(codec, spec);
  set_tables(codec, spec);
  codec.restart_interval = spec.restart_interval;
  if (spec.predictor != 0) make_lossless(codec, spec);
  const std::vector<jpeg_scan_info> script = make_script(spec);
  if (!script.empty()) {
    codec.scan_info = script.data();
    codec.num_scans = static_cast<int>(script.size());
  } else if (spec.progressive) {
    jpeg_simple_progression(&codec);
  }
  jpeg_start_compress(&codec, TRUE);
  write_samples(codec, spec);
  std::array<int, 4> tables{};
  for (int i = 0; i < codec.num_components; ++i) tables.at(i) = codec.comp_info[i].dc_tbl_no;
  jpeg_finish_compress(&codec);
  File file = destination.file();
  // libjpeg-turbo 3.2 names table 0 for every component of a lossless scan, whichever it has used.
  for (size_t i = 0;
       spec.predictor != 0 && script.empty() && std::cmp_less(i, codec.num_components); ++i) {
    file[find_segment(file, marker::kScan).payload() + 2 + 2 * i] = tables.at(i) << 4;
  }
  return file;
}

std::string describe(const JpegSpec& spec) {
  constexpr std::array kContentNames = {"photo",  "noise",    "flat",   "gradient",
                                        "sparse", "extremes", "patches"};
  constexpr std::array kColorNames = {"grey", "YCbCr", "RGB", "CMYK", "YCCK", "two components"};
  std::ostringstream text;
  text << spec.width << 'x' << spec.height << ' '
       << kContentNames.at(static_cast<size_t>(spec.content)) << " (seed " << spec.seed << ") "
       << kColorNames.at(static_cast<size_t>(spec.color));
  for (const Factors& factors : spec.sampling) text << ' ' << factors.h << 'x' << factors.v;
  text << ", quality " << spec.quality;
  if (spec.wide_quant) text << ", 16-bit tables";
  if (spec.restart_interval != 0) text << ", restart " << spec.restart_interval;
  if (spec.optimize) text << ", optimised";
  if (spec.share_tables) text << ", shared tables";
  if (spec.long_codes) text << ", long codes";
  if (spec.progressive) text << ", progressive";
  if (spec.arithmetic) text << ", arithmetic " << +spec.conditioning;
  if (spec.bits != 8) text << ", " << spec.bits << " bits";
  if (spec.predictor != 0)
    text << ", predictor " << spec.predictor << " >> " << spec.point_transform;
  for (const ScanSpec& scan : spec.scans) {
    text << ", scan " << testing::PrintToString(scan.components) << ' ' << scan.band_first << '-'
         << scan.band_last << ' ' << scan.previous_shift << '/' << scan.shift;
  }
  return text.str();
}

}  // namespace jetpeg::test
