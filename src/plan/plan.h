// All of an image's geometry, decided before any pixel is touched. Devices only carry it out.
#pragma once

#include "format/parser.h"
#include "format/scan_budget.h"
#include "plan/output.h"
#include "plan/pixel_source.h"
#include "plan/planes.h"

namespace jetpeg {

struct ComponentPlan {
  uint32_t h = 1, v = 1;           // blocks in an MCU
  uint32_t side = kBlockSide;      // the samples that a block becomes, each way
  uint32_t width = 0, height = 0;  // in samples
  uint32_t enlarge = 0;            // kEnlarge*; none if the output takes its samples as they are
};

struct Plan {
  OutputPlan output;
  CheckedPlanes planes;
  uint32_t width = 0, height = 0;  // once reduced

  // A grey file's MCU is one block, whatever its factors. A lossless file's block is one sample.
  uint32_t mcu_width = 0, mcu_height = 0;  // in pixels
  uint32_t mcus_across = 0, mcus_down = 0;
  uint32_t component_count = 0;  // the first so many are all that the output needs
  std::array<ComponentPlan, kMaxComponents> components{};
  Region source;  // the pixels that the output is made from: the crop, out to whole chroma boxes
  Region window;  // the MCUs that those need

  bool strict = false;
  ScanLimits limits;
  // The MCUs whose entropy data has to be read. Damage below them goes unseen, and so may damage in
  // the restart intervals above and beside them.
  Region to_read;
};

// Leaves `planes` to the caller. Throws if the image cannot be decoded.
Plan make_plan(const Parser& parser, const jetpeg_request& request, PlanCache& cache);
// The same with an `info` of the caller's, whose orientation may differ from the file's.
Plan make_plan(const Parser& parser, const jetpeg_info& info, const jetpeg_request& request,
               PlanCache& cache);

// The plan's output in host memory, for an encoder.
PixelSource pixels_of(const Plan& plan);

// 1 for grey, 3 for colour and 4 for CMYK. Alpha does not count.
uint32_t color_channels(const Frame& frame);

// Widens the entropy data that `plan` reads and keeps, so that it serves `other` of the same file.
void share_entropy(Plan& plan, const Plan& other);

}  // namespace jetpeg
