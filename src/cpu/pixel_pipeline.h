#pragma once

#include "cpu/row_writer.h"
#include "cpu/strips.h"
#include "entropy/coefficients.h"
#include "format/parser.h"
#include "plan/plan.h"

namespace jetpeg {

// Coefficients to the caller's planes, one MCU row at a time. Blocks outside the plan's window cost
// nothing.
class PixelPipeline {
 public:
  explicit PixelPipeline(const Kernels& kernels) : strips_(kernels), writer_(kernels, strips_) {}

  void start(const Parser& parser, const Plan& plan);

  // For an image of one scan: see McuSink.
  void take(const int16_t* blocks, uint32_t first, uint32_t count);

  // For an image of several, once they are all decoded.
  void take_all(const CoefficientPlanes& planes);

  [[nodiscard]] size_t scratch_bytes() const {
    return strips_.scratch_bytes() + writer_.scratch_bytes();
  }

 private:
  void transform_mcus(const int16_t* blocks, uint32_t x, uint32_t y, uint32_t count);

  Strips strips_;
  RowWriter writer_;
  const Parser* parser_ = nullptr;
  const Plan* plan_ = nullptr;
};

}  // namespace jetpeg
