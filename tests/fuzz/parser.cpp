// All that reads a header without decoding.
#include "fuzz/options.h"

namespace jetpeg::fuzz {
namespace {

void check_info(const jetpeg_info& info) {
  require(info.width != 0 && info.component_count != 0, "a picture has columns and components");
  require(info.orientation >= 1 && info.orientation <= 8, "the orientation is one of EXIF's");
  require(uint64_t{info.upright_width} * info.upright_height == uint64_t{info.width} * info.height,
          "turning keeps the pixel count");
  require(info.subsampling[sizeof info.subsampling - 1] == '\0', "text is terminated");
}

void check_output(const jetpeg_output& output) {
  require(output.plane_count >= 1 && output.plane_count <= JETPEG_MAX_PLANES, "there are planes");
  require(uint64_t{output.width} * output.height <= JETPEG_DEFAULT_MAX_PIXELS, "limits hold");
  size_t total = 0;
  for (const jetpeg_plane_size& size : std::span(output.planes, output.plane_count)) {
    require(size.row_bytes != 0 && size.rows != 0, "no plane is empty");
    total += size.row_bytes * size.rows;
  }
  require(total == output.total_bytes, "total_bytes is the planes' sum");
}

void check_metadata(const File& file) {
  const jetpeg_metadata metadata = read_metadata(file);
  for (const auto& [data, size] : {metadata.exif, metadata.xmp, metadata.comment}) {
    const auto* start = static_cast<const uint8_t*>(data);
    require(size == 0 || (start > file.data() && start + size <= file.data() + file.size()),
            "metadata lies in the file");
  }
  require(metadata.density_x >= 0 && metadata.density_x <= UINT32_MAX &&
              (metadata.density_x == 0) == (metadata.density_y == 0),
          "a density is a pair of numbers");
  require(read_icc_profile(file).size() < file.size(), "a profile is smaller than its file");
}

bool succeeded(jetpeg_status status) {
  require(status != JETPEG_ERROR_INTERNAL, "no internal error");
  require(status == JETPEG_OK || *jetpeg_last_error() != '\0', "an error has a message");
  return status == JETPEG_OK;
}

}  // namespace

void fuzz_parser(FileView input) {
  Options options(input);
  const File& file = options.payload();
  auto info = make<jetpeg_info>();
  if (!succeeded(jetpeg_read_info(file.data(), file.size(), &info))) return;
  check_info(info);
  check_metadata(file);

  const jetpeg_request request = options.request(info.width, info.height, 0);
  auto output = make<jetpeg_output>();
  if (succeeded(jetpeg_get_output(&info, &request, &output))) check_output(output);

  auto item = make<jetpeg_transcode_item>();
  item.data = file.data();
  item.size = file.size();
  item.flags = JETPEG_KEEP_METADATA;
  size_t bound = 0;
  require(!succeeded(jetpeg_get_transcode_bound(&item, &bound)) || bound != 0, "a file has bytes");
}

}  // namespace jetpeg::fuzz
