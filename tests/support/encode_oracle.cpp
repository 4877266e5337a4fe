#include "support/encode_oracle.h"

#include <cstdlib>
#include <memory>

#include "support/libjpeg.h"

namespace jetpeg::test {
namespace {

void set_up(Compressor& codec, const jetpeg_encoding& encoding) {
  constexpr int kFactors[][2] = {{}, {1, 1}, {2, 1}, {2, 2}, {1, 2}, {4, 1}, {1, 1}};
  jpeg_set_defaults(&codec);
  if (encoding.subsampling == JETPEG_SUBSAMPLING_GRAY) jpeg_set_colorspace(&codec, JCS_GRAYSCALE);
  if (encoding.color_space == JETPEG_COLOR_RGB) jpeg_set_colorspace(&codec, JCS_RGB);
  codec.comp_info[0].h_samp_factor = kFactors[encoding.subsampling][0];
  codec.comp_info[0].v_samp_factor = kFactors[encoding.subsampling][1];
  jpeg_set_quality(&codec, encoding.quality != 0 ? static_cast<int>(encoding.quality) : 75, TRUE);
  for (int slot = 0; slot < 2 && encoding.quant_tables[0][0] != 0; ++slot) {
    const std::vector<unsigned> table(encoding.quant_tables[slot],
                                      encoding.quant_tables[slot] + 64);
    jpeg_add_quant_table(&codec, slot, table.data(), 100, TRUE);
  }
  codec.restart_interval = encoding.restart_interval;
  codec.optimize_coding = (encoding.flags & JETPEG_OPTIMIZE) != 0 ? TRUE : FALSE;
  if ((encoding.flags & JETPEG_PROGRESSIVE) != 0) jpeg_simple_progression(&codec);
  if ((encoding.flags & JETPEG_SCAN_PER_COMPONENT) != 0) {
    static constexpr jpeg_scan_info kScans[] = {
        {1, {0}, 0, 63, 0, 0}, {1, {1}, 0, 63, 0, 0}, {1, {2}, 0, 63, 0, 0}};
    codec.scan_info = kScans;
    codec.num_scans = codec.num_components;
  }
  if (encoding.density_x == 0) return;
  codec.density_unit = encoding.density_unit;
  codec.X_density = encoding.density_x;
  codec.Y_density = encoding.density_y;
}

}  // namespace

File oracle_encode(const Planes& channels, bool is_rgb, const jetpeg_encoding& encoding) {
  Compressor codec;
  unsigned char* bytes = nullptr;
  unsigned long size = 0;  // NOLINT(google-runtime-int): libjpeg's type
  jpeg_mem_dest(&codec, &bytes, &size);
  codec.image_width = channels[0].row_bytes;
  codec.image_height = channels[0].rows;
  codec.input_components = static_cast<int>(channels.size());
  codec.in_color_space = is_rgb ? JCS_RGB : JCS_YCbCr;
  if (channels.size() == 1) codec.in_color_space = JCS_GRAYSCALE;
  set_up(codec, encoding);
  jpeg_start_compress(&codec, TRUE);
  if (encoding.icc.size != 0) {
    jpeg_write_icc_profile(&codec, static_cast<const JOCTET*>(encoding.icc.data),
                           encoding.icc.size);
  }
  File row(channels.size() * codec.image_width);
  for (size_t y = 0; y < codec.image_height; ++y) {
    for (size_t i = 0; i < row.size(); ++i)
      row[i] = channels[i % channels.size()].row(y)[i / channels.size()];
    JSAMPROW pointer = row.data();
    jpeg_write_scanlines(&codec, &pointer, 1);
  }
  jpeg_finish_compress(&codec);
  const std::unique_ptr<unsigned char, void (*)(void*)> owner(bytes, std::free);
  return {bytes, bytes + size};
}

}  // namespace jetpeg::test
