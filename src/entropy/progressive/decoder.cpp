#include "entropy/progressive/decoder.h"

#include "base/cancellation.h"
#include "entropy/arithmetic/decoder.h"

namespace jetpeg {
namespace {

bool has_fast_extensions() {
#ifdef JETPEG_X86_EXTENSIONS
  // Before Zen 3, AMD's pdep takes hundreds of cycles.
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
         !__builtin_cpu_is("amdfam15h") && !__builtin_cpu_is("amdfam17h");
#else
  return false;
#endif
}

}  // namespace

ProgressiveDecoder::ProgressiveDecoder(bool allow_extensions)
    : use_extensions_(allow_extensions && has_fast_extensions()) {}

void ProgressiveDecoder::start(const Frame& frame, const CoefficientPlanes& planes) {
  const size_t blocks = count_blocks(frame);
  auto* dc = dc_.reserve<int16_t>(blocks);
  auto* nonzero = nonzero_.reserve<uint64_t>(blocks);
  fill_unless_cancelled(dc, blocks, 0);
  fill_unless_cancelled(nonzero, blocks, 0);
  for (uint32_t index = 0; index < frame.component_count; ++index) {
    stores_[index] = {planes[index], dc, nonzero};
    dc += planes[index].block_count();
    nonzero += planes[index].block_count();
    precision_[index].fill(kUnsent);
  }
  scan_count_ = 0;
}

ScanEnd ProgressiveDecoder::decode_scan(const Parser& parser, uint32_t mcu_rows,
                                        ScanBudget& budget) {
  if (parser.frame().coding == JETPEG_CODING_ARITHMETIC) {
    const uint32_t warnings = note_progression(parser.scan());
    reached_mcu_rows_ = parser.frame().mcus_down;
    const ScanEnd end = decode_arithmetic(parser.file(), parser.scan(), stores_, budget);
    return {end.position, end.warnings | warnings};
  }
  const uint32_t warnings = open_scan(parser, mcu_rows, 0, 1);
  scan(0).decode_until(parser.frame().mcus_down);
  const ScanEnd end = finish_scan(0);
  return {end.position, end.warnings | warnings};
}

uint32_t ProgressiveDecoder::open_scan(const Parser& parser, uint32_t mcu_rows, size_t number,
                                       size_t count) {
  // Each scan's data is unstuffed to where it lies in the file, after the padding of those before.
  constexpr size_t kPadding = progressive::Bits::kPadding;
  uint8_t* buffer = unstuffed_.reserve<uint8_t>(parser.file().size() + count * kPadding);
  if (count != 1) buffer += parser.scan().data_offset + number * kPadding;
  if (walkers_.size() == number) walkers_.emplace_back();
  scan(number).start(parser, stores_, mcu_rows, buffer, use_extensions_);
  return note_progression(parser.scan());
}

ScanEnd ProgressiveDecoder::finish_scan(size_t number) {
  const ScanEnd end = scan(number).finish();
  reached_mcu_rows_ = scan(number).reached_mcu_rows();
  return end;
}

void ProgressiveDecoder::clear_blocks(const Frame& frame, uint32_t first_mcu_row,
                                      uint32_t end) const {
  for (uint32_t index = 0; index < frame.component_count; ++index) {
    const CoefficientPlane& plane = stores_[index].plane;
    const uint32_t v = frame.components[index].v;
    std::fill(plane.block(0, first_mcu_row * v), plane.block(0, end * v), 0);
  }
}

void ProgressiveDecoder::store_dc(const Frame& frame, uint32_t first_mcu_row, uint32_t end) const {
  for (uint32_t index = 0; index < frame.component_count; ++index) {
    const auto [plane, dc, nonzero] = stores_[index];
    const size_t row_blocks = plane.index(0, frame.components[index].v);
    for (size_t block = first_mcu_row * row_blocks; block < end * row_blocks; ++block)
      plane.blocks[block * kBlockSize] = dc[block];
  }
}

// Records what the scan brings, and warns if it is out of the order of T.81 G.1.1.1.
uint32_t ProgressiveDecoder::note_progression(const Scan& scan) {
  bool is_consistent = true;
  for (const ScanComponent& component : components_of(scan)) {
    Precision& precision = precision_[component.index];
    // libjpeg-turbo takes everything for exact before a file's first scan.
    earlier_precision_[component.index] = scan_count_ == 0 ? Precision{} : precision;
    if (scan.band_first != 0 && precision[0] == kUnsent) is_consistent = false;
    for (uint32_t index = scan.band_first; index <= scan.band_last; ++index) {
      const auto expected = static_cast<uint32_t>(std::max<int32_t>(precision[index], 0));
      if (scan.previous_shift != expected) is_consistent = false;
      precision[index] = static_cast<int8_t>(scan.shift);
    }
  }
  ++scan_count_;
  return is_consistent ? 0 : JETPEG_WARNING_BAD_PROGRESSION;
}

// The conditions of libjpeg-turbo's smoothing_ok.
bool ProgressiveDecoder::needs_smoothing(const Parser& parser) const {
  bool is_rough = false;
  for (uint32_t component = 0; component < parser.frame().component_count; ++component) {
    if (precision_[component][0] == kUnsent) return false;
    for (uint32_t index = 0; index < kSmoothedCoefficients; ++index) {
      if (parser.quant(component)[index] == 0) return false;
      if (index != 0 && precision_[component][index] != 0) is_rough = true;
    }
  }
  return is_rough;
}

void ProgressiveDecoder::smooth(const Parser& parser, uint32_t mcu_rows,
                                const CoefficientPlanes& planes) const {
  const Frame& frame = parser.frame();
  for (uint32_t index = 0; index < frame.component_count; ++index) {
    const SmoothedComponent target{frame.components[index], parser.quant(index), planes[index],
                                   stores_[index].dc};
    for (uint32_t row = 0; row < mcu_rows; ++row) {
      stop_if_cancelled();
      const bool is_reached = row < reached_mcu_rows_ || scan_count_ == 1;
      smooth_mcu_row(target, is_reached ? precision_[index] : earlier_precision_[index], row,
                     frame.mcus_down);
    }
  }
}

}  // namespace jetpeg
