// All of an image's geometry, decided before any pixel is touched. Devices only carry it out.
#pragma once

#include <array>

#include "format/parser.h"
#include "jetpeg/jetpeg.h"
#include "plan/output.h"

namespace jetpeg {

struct ComponentPlan {
  uint32_t h = 1, v = 1;           // blocks in an MCU
  uint32_t width = 0, height = 0;  // in samples
  uint32_t enlarge = 0;            // kEnlarge*; none if the output takes its samples as they are
};

struct Plan {
  OutputPlan output;
  std::array<jetpeg_plane, JETPEG_MAX_PLANES> planes{};  // checked, and with real pitches
  uint32_t width = 0, height = 0;
  uint32_t color_space = 0;

  // A grey file's MCU is one block here, whatever factors it declares.
  uint32_t max_h = 1, max_v = 1;
  uint32_t mcus_across = 0, mcus_down = 0;
  uint32_t component_count = 0;  // the first so many are all that the output needs
  std::array<ComponentPlan, 3> components{};
  Region source;  // the pixels that the output is made from: the crop, out to whole chroma boxes
  Region window;  // the MCUs that those need

  bool strict = false;
  uint64_t max_scans = 0;
  // The MCU rows whose entropy data is read. Damage below them goes unseen.
  uint32_t rows_to_read = 0;
};

// Throws if the image cannot be decoded into these planes.
Plan make_plan(const Parser& parser, const jetpeg_request& request,
               const jetpeg_plane (&planes)[JETPEG_MAX_PLANES]);

}  // namespace jetpeg
