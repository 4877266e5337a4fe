#include "format/layout.h"

#include <algorithm>

#include "base/scratch.h"
#include "jetpeg/jetpeg.h"

namespace jetpeg {

uint32_t block_side(const Frame& frame) {
  return frame.process == JETPEG_PROCESS_LOSSLESS ? 1 : kBlockSide;
}

void lay_out_frame(Frame& frame) {
  const std::span components(frame.components.data(), frame.component_count);
  frame.max_h = std::ranges::max(components, {}, &Component::h).h;
  frame.max_v = std::ranges::max(components, {}, &Component::v).v;
  for (Component& component : components) {
    component.width = divide_up(frame.width * component.h, frame.max_h);
    component.height = divide_up(frame.height * component.v, frame.max_v);
  }
  frame.mcus_across = divide_up(frame.width, frame.max_h * block_side(frame));
  frame.mcus_down = divide_up(frame.height, frame.max_v * block_side(frame));
}

void lay_out_scan(const Frame& frame, Scan& scan) {
  if (scan.component_count == 1) {
    const Component& component = frame.components[scan.components[0].index];
    scan.mcus_across = divide_up(component.width, block_side(frame));
    scan.mcus_down = divide_up(component.height, block_side(frame));
    scan.blocks_per_mcu = 1;
    return;
  }
  scan.mcus_across = frame.mcus_across;
  scan.mcus_down = frame.mcus_down;
  for (ScanComponent& component : std::span(scan.components.data(), scan.component_count)) {
    component.h = frame.components[component.index].h;
    component.v = frame.components[component.index].v;
    scan.blocks_per_mcu += component.h * component.v;
  }
}

}  // namespace jetpeg
