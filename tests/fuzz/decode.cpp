// The best SIMD level against the scalar one, and against libjpeg-turbo.
#include <algorithm>
#include <cstring>

#include "fuzz/agreement.h"
#include "support/oracle.h"
#include "support/segments.h"

namespace jetpeg::fuzz {
namespace {

constexpr uint64_t kMostCpuPixels = 1 << 15;

// In a lossless scan of one component with a vertical factor, libjpeg-turbo moves a restart, or
// the end of the data, up to the first of those rows. jetpeg follows the standard.
bool restarts_wrongly(const jetpeg_info& info, const File& file) {
  const auto is_tall = [](const jetpeg_component& component) { return component.sampling_y > 1; };
  const auto has_one_component = [&](const test::Segment& segment) {
    return segment.marker == test::marker::kScan && segment.payload() < file.size() &&
           file[segment.payload()] == 1;
  };
  return info.process == JETPEG_PROCESS_LOSSLESS && std::ranges::any_of(info.components, is_tall) &&
         std::ranges::any_of(test::list_segments(file), has_one_component);
}

// libjpeg-turbo's fast decoder takes FF FF for a marker and fills the MCU from zero bits. Its slow
// one then reads on, and leaves those values wherever it writes none.
bool has_fill_inside_data(const File& file) {
  const File pattern = {0xFF, 0xFF, 0};
  return std::search(file.begin(), file.end(), pattern.begin(), pattern.end()) != file.end();
}

File interleaved(const test::WidePlanes& planes) {
  File bytes(2 * planes.size() * planes[0].bytes.size());
  for (size_t i = 0; i < bytes.size() / 2; ++i) {
    std::memcpy(&bytes[2 * i], &planes[i % planes.size()].bytes[i / planes.size()], 2);
  }
  return bytes;
}

}  // namespace

void require_oracles_pixels(const File& file) {
  const jetpeg_info theirs = test::oracle_decode(file, test::OracleOutput::kHeader).info;
  if (!test::oracle_is_current() || theirs.component_count > JETPEG_MAX_PLANES) return;
  if (theirs.width == 0 || uint64_t{theirs.width} * theirs.height > kMostCpuPixels) return;

  if (restarts_wrongly(theirs, file) || has_fill_inside_data(file)) return;

  auto request = make<jetpeg_request>();
  request.max_scans = 64;
  const bool is_usual = theirs.bits_per_sample == 8 && theirs.process != JETPEG_PROCESS_LOSSLESS &&
                        theirs.component_count % 2 != 0;
  if (!is_usual) {
    request.layout = JETPEG_LAYOUT_COMPONENTS;
    request.sample_type = JETPEG_SAMPLE_UINT16;
  }
  Image image{};
  jetpeg_status status = JETPEG_OK;
  std::string refusal;
  try {
    // GPUJPEG's marks of a colour space mean nothing to libjpeg-turbo.
    if (is_usual && read_info(file).color_space != theirs.color_space) return;
    image = best_context().decode_image(file, request);
  } catch (const Error& error) {
    status = error.status();
    refusal = error.what();
  }
  // The oracle is given a height from any DNL marker, even a misplaced one.
  if (status == JETPEG_ERROR_TOO_MANY_SCANS || status == JETPEG_ERROR_TOO_MUCH_WORK) return;
  if (refusal.find("DNL") != std::string::npos) return;
  const test::OracleResult oracle = test::oracle_decode(
      file, is_usual ? test::OracleOutput::kRgb : test::OracleOutput::kDeepComponents);
  if (!oracle.has_picture()) return;
  require(status == JETPEG_OK, ("a file that libjpeg-turbo opens is opened; " + refusal).c_str());
  require(image.pixels == (is_usual ? oracle.planes[0].bytes : interleaved(oracle.samples)) ||
              test::idct_overflows(file),
          "the pixels are libjpeg-turbo's");
}

void fuzz_decode(FileView input) {
  Options options(input);
  require_agreement(best_context(), options, kMostCpuPixels);
  require_oracles_pixels(options.payload());
}

}  // namespace jetpeg::fuzz
