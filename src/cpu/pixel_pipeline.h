#pragma once

#include "cpu/cmyk_converter.h"
#include "cpu/row_writer.h"
#include "cpu/strips.h"
#include "cpu/wide/writer.h"
#include "entropy/coefficients.h"
#include "format/parser.h"
#include "plan/plan.h"

namespace jetpeg {

// Coefficients to the caller's planes, one MCU row at a time. Blocks outside the plan's window cost
// nothing.
class PixelPipeline {
 public:
  explicit PixelPipeline(const Kernels& kernels)
      : strips_(kernels), cmyk_(kernels, strips_), writer_(kernels, strips_), wide_(kernels) {}

  // The strips have room for `mcu_rows`, and for the rows that wait for their neighbours.
  void start(const Parser& parser, const Plan& plan, uint32_t mcu_rows = 1);

  // For an image of one scan, unless it is held wide: see McuSink.
  void take(const int16_t* blocks, uint32_t first, uint32_t count);

  // For any other that is not held wide: MCU rows that are complete, in order.
  void take_rows(const CoefficientPlanes& planes, uint32_t first, uint32_t end);

  // For any image, once all of its scans are decoded.
  void take_all(const CoefficientPlanes& planes);
  void take_all(const SamplePlanes& planes);

  // The two halves of those, for a caller that wants rows when it asks for them. The first two
  // return the pixel row above which all rows are ready, or 0 if they have completed none.
  uint32_t transform(const McuSpan& mcus);
  uint32_t transform(const CoefficientPlanes& planes, uint32_t mcu_row);
  void hold_wide(const CoefficientPlanes& planes) { wide_.transform(*parser_, *plan_, planes); }
  void hold_wide(const SamplePlanes& planes) { wide_.adopt(*parser_, *plan_, planes); }
  // For a plan that does not resize or move the picture.
  void write_row(uint32_t y);
  [[nodiscard]] const Strips& strips() const { return strips_; }

 private:
  void write_until(uint32_t end);
  void write_wide_picture();

  Strips strips_;
  CmykConverter cmyk_;
  RowWriter writer_;
  WidePicture wide_;
  WideWriter wide_writer_;
  const Parser* parser_ = nullptr;
  const Plan* plan_ = nullptr;
  uint32_t next_unmixed_row_ = 0;
};

}  // namespace jetpeg
