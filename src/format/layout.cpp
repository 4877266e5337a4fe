#include "format/layout.h"

#include <algorithm>

#include "base/scratch.h"

namespace jetpeg {

void lay_out_frame(Frame& frame) {
  const std::span components(frame.components.data(), frame.component_count);
  frame.max_h = std::ranges::max(components, {}, &Component::h).h;
  frame.max_v = std::ranges::max(components, {}, &Component::v).v;
  for (Component& component : components) {
    component.width = divide_up(frame.width * component.h, frame.max_h);
    component.height = divide_up(frame.height * component.v, frame.max_v);
  }
  frame.mcus_across = divide_up(frame.width, frame.max_h * kBlockSide);
  frame.mcus_down = divide_up(frame.height, frame.max_v * kBlockSide);
}

void lay_out_scan(const Frame& frame, Scan& scan) {
  if (scan.component_count == 1) {
    const Component& component = frame.components[scan.components[0].index];
    scan.mcus_across = divide_up(component.width, kBlockSide);
    scan.mcus_down = divide_up(component.height, kBlockSide);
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
