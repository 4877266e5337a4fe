// The two passes of a resize.
#pragma once

#include "cpu/resize/stage.h"

namespace jetpeg {

class PassAcross final : public Stage {
 public:
  explicit PassAcross(const Kernels& kernels) : Stage(kernels) {}

  void start(const Taps& taps, uint32_t height, uint32_t channels, Stage& next);
  void take(uint32_t count) override;

 private:
  const Taps* taps_ = nullptr;
  Stage* next_ = nullptr;
  uint32_t rows_to_come_ = 0;
  uint8_t* columns_ = nullptr;
  uint8_t* resized_columns_ = nullptr;
};

// It holds little more than the rows that one output needs.
class PassDown final : public Stage {
 public:
  explicit PassDown(const Kernels& kernels) : Stage(kernels) {}

  void start(const Taps& taps, uint32_t width, uint32_t channels, Stage& next);
  void take(uint32_t count) override;

 private:
  const Taps* taps_ = nullptr;
  Stage* next_ = nullptr;
  uint32_t most_waiting_ = 0;
  uint32_t first_held_ = 0;
  uint32_t next_output_ = 0;
};

}  // namespace jetpeg
