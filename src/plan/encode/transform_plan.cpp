#include "plan/encode/transform_plan.h"

#include "base/scratch.h"
#include "format/info.h"
#include "format/metadata/orientation.h"
#include "format/metadata/segments.h"
#include "format/standard_tables.h"
#include "plan/limits.h"
#include "plan/request.h"

namespace jetpeg {
namespace {

void check_transformation(const jetpeg_transformation& given) {
  const uint32_t flags = given.flags;
  refuse_if(flags >= 2 * JETPEG_TRANSFORM_COPY_METADATA, "the transformation's flags, ", flags,
            ", hold an unknown bit");
  refuse_if(given.rotate % 90 != 0 || given.rotate > 270, "rotate is 0, 90, 180 or 270, not ",
            given.rotate);
  refuse_if((flags & JETPEG_TRANSFORM_COPY_METADATA) != 0 &&
                (flags & (JETPEG_TRANSFORM_STRIP | JETPEG_TRANSFORM_ORIENT)) != 0,
            "metadata that is copied as it is can be neither stripped nor made upright");
  refuse_if(given.coding >= 2 * JETPEG_SCAN_PER_COMPONENT, "the coding, ", given.coding,
            ", holds an unknown bit");
}

void check_for_coefficients(const jetpeg_request& request) {
  check_request(request);
  refuse_if(!only_cuts(request) || request.layout != 0 || request.sample_type != 0 ||
                request.reduce != 0 || is_given(request.crop) || request.augmentation_count != 0,
            "a transform's request has only limits, tables and the strict flag");
}

// Any turn is a transposition and then mirrorings, like EXIF's orientations.
Orientation combine_turns(const jetpeg_transformation& given, uint32_t orientation) {
  Orientation all(orientation);
  const auto then = [&all](uint32_t number) {
    const Orientation next(number);
    if (next.transposes) std::swap(all.mirrors_x, all.mirrors_y);
    all.transposes = all.transposes != next.transposes;
    all.mirrors_x = all.mirrors_x != next.mirrors_x;
    all.mirrors_y = all.mirrors_y != next.mirrors_y;
  };
  if ((given.flags & JETPEG_TRANSFORM_TRANSPOSE) != 0) then(5);
  then(std::array{1U, 6U, 3U, 8U}[given.rotate / 90]);
  if ((given.flags & JETPEG_TRANSFORM_FLIP_X) != 0) then(2);
  if ((given.flags & JETPEG_TRANSFORM_FLIP_Y) != 0) then(4);
  return all;
}

// The old frame, turned and perhaps grey, at its whole size.
Frame turn_frame(Frame frame, bool transposes, bool wants_gray) {
  if (wants_gray && frame.component_count != 1) {
    const Component& luma = frame.components[0];
    if (frame.color_space != JETPEG_COLOR_YCBCR || luma.h != frame.max_h || luma.v != frame.max_v)
      fail(JETPEG_ERROR_UNSUPPORTED,
           "only a YCbCr file whose luma has the full size can be made grey without loss");
    frame.component_count = 1;
    frame.color_space = JETPEG_COLOR_GRAY;
  }
  if (wants_gray) frame.components[0].id = 1;  // as jpegtran gives it
  if (transposes) std::swap(frame.width, frame.height);
  for (uint32_t i = 0; i < frame.component_count; ++i) {
    Component& component = frame.components[i];
    if (transposes) std::swap(component.h, component.v);
    if (frame.component_count == 1) component.h = component.v = 1;
    component.quant_slot %= kTableSlots;  // the parser checks it only when a scan needs it
    component.dc_slot = component.ac_slot = usual_slot(frame.color_space, i);
  }
  frame.coding = JETPEG_CODING_HUFFMAN;
  lay_out_frame(frame);
  return frame;
}

// One axis of the turned picture, in pixels.
struct PixelAxis {
  uint32_t size, mcu;
  bool mirrors;
  uint32_t begin, end;  // of the crop

  // Moves the crop to an MCU's edge, and away from a partial MCU that cannot be mirrored.
  void settle(uint32_t flags, const char* side) {
    begin -= begin % mcu;
    const uint32_t whole = size - size % mcu;
    if (!mirrors || whole == size) return;
    if ((flags & JETPEG_TRANSFORM_TRIM) != 0 && whole > begin) {
      end = std::min(end, whole);
    } else if ((flags & JETPEG_TRANSFORM_KEEP_EDGES) == 0) {
      fail(JETPEG_ERROR_PARTIAL_EDGE, "the new ", side, ", ", size, ", is not a multiple of ", mcu,
           ", so its last ", size - whole, " pixels cannot be moved without loss",
           (flags & JETPEG_TRANSFORM_TRIM) != 0 ? ", and trimming them would leave nothing"
                                                : ", only trimmed off");
    }
  }

  [[nodiscard]] BlockAxis in_blocks(uint32_t factor, uint32_t samples) const {
    return {mirrors ? size / mcu * factor : 0, begin / mcu * factor,
            divide_up(samples, kBlockSide)};
  }
};

jetpeg_encoding encoding_of(const jetpeg_transformation& given) {
  jetpeg_encoding encoding{};
  encoding.flags = given.coding;
  encoding.restart_interval = given.restart_interval;
  return encoding;
}

uint64_t bytes_of_blocks(const Frame& frame) {
  return count_blocks(frame) * kBlockSize * sizeof(int16_t);
}

}  // namespace

TransformPlan plan_transform(const Parser& parser, const jetpeg_transformation& given,
                             const jetpeg_request& request) {
  check_transformation(given);
  check_for_coefficients(request);
  const Frame& old = parser.frame();
  if (old.process == JETPEG_PROCESS_LOSSLESS)
    fail(JETPEG_ERROR_UNSUPPORTED, "a lossless file has no DCT coefficients to move");
  const bool orients = (given.flags & JETPEG_TRANSFORM_ORIENT) != 0;
  const jetpeg_info info = describe(parser, orients);
  check_file_limits(info, request);
  const Orientation turn = combine_turns(given, info.orientation);

  TransformPlan plan;
  Frame& frame = plan.frame =
      turn_frame(old, turn.transposes, (given.flags & JETPEG_TRANSFORM_GRAY) != 0);
  const Size whole = {frame.width, frame.height};
  const Region crop = is_given(given.crop) ? check_inside(given.crop, "crop", whole)
                                           : Region{0, 0, whole.width, whole.height};
  PixelAxis x = {whole.width, frame.max_h * kBlockSide, turn.mirrors_x, crop.left, crop.right};
  PixelAxis y = {whole.height, frame.max_v * kBlockSide, turn.mirrors_y, crop.top, crop.bottom};
  x.settle(given.flags, "width");
  y.settle(given.flags, "height");
  frame.width = x.end - x.begin;
  frame.height = y.end - y.begin;
  lay_out_frame(frame);
  for (uint32_t i = 0; i < frame.component_count; ++i) {
    const Component& component = frame.components[i];
    plan.components[i] = {x.in_blocks(component.h, component.width),
                          y.in_blocks(component.v, component.height)};
  }
  plan.transposes = turn.transposes;
  plan.given = given;
  plan.crop = {static_cast<int32_t>(x.begin), static_cast<int32_t>(y.begin),
               static_cast<int32_t>(x.end), static_cast<int32_t>(y.end)};
  plan.change = {frame.width, frame.height, orients, turn.transposes,
                 turn.transposes || turn.mirrors_x || turn.mirrors_y ||
                     whole != Size{frame.width, frame.height} ||
                     frame.component_count != old.component_count};
  // Segments take no more than in the old file, but for XMP, whose text may be spelled out longer.
  constexpr size_t kMostHeaderBytes = 1024, kMostXmpGrowth = 6;
  plan.bound = plan_coding(frame, {}, encoding_of(given), {}, given.restart_rows).bound() +
               kMostHeaderBytes + kMostXmpGrowth * parser.file().size();
  plan.memory_bytes = bytes_of_blocks(frame) + (parser.has_one_scan() ? 0 : bytes_of_blocks(old));
  check_memory_limit(request, plan.memory_bytes);
  plan.strict = has_flag(request, JETPEG_STRICT);
  plan.limits = scan_limits(request);
  return plan;
}

EncodePlan plan_new_file(const TransformPlan& plan, const Parser& parser,
                         std::span<const MarkerSegment> segments) {
  Frame frame = plan.frame;
  std::array<QuantTable, kTableSlots> quant{};
  uint32_t filled = 0;
  for (uint32_t i = 0; i < frame.component_count; ++i) {
    uint32_t& slot = frame.components[i].quant_slot;
    QuantTable table = parser.quant(i);
    // A component that no scan has brought is all zeros, so any table will do.
    if (table == QuantTable{})
      table = parser.tables().quant[slot].value_or(to_zigzag(standard_quant_table(i != 0)));
    if (plan.transposes) {
      const QuantTable upright = table;
      for (size_t k = 0; k < kBlockSize; ++k)
        table[kZigzagIndex[k]] = upright[kZigzagIndex[k % 8 * 8 + k / 8]];
    }
    // The old file may have filled one slot anew between its scans.
    while ((filled >> slot & 1) != 0 && quant[slot] != table) slot = (slot + 1) % kTableSlots;
    quant[slot] = table;
    filled |= 1U << slot;
  }
  EncodePlan file = plan_coding(frame, quant, encoding_of(plan.given), {}, plan.given.restart_rows);
  file.header = carry_segments(segments, frame, plan.change, plan.given.flags);
  write_frame_header(file.header, file.frame, quant, 0);
  return file;
}

}  // namespace jetpeg
