#pragma once

#include <deque>

#include "cpu/encode/block_maker.h"
#include "entropy/encode/scan_encoder.h"
#include "threads/thread_budget.h"

namespace jetpeg {

class ImageEncoder {
 public:
  explicit ImageEncoder(const Kernels& kernels) : kernels_(kernels), any_scan_(kernels.tokens) {}

  // Both return the file's size, even where that exceeds `memory`.
  size_t encode(const EncodePlan& plan, const PixelSource& source, std::span<uint8_t> memory,
                const ThreadBudget& budget);
  size_t encode_blocks(const EncodePlan& plan, const CoefficientPlanes& planes,
                       std::span<uint8_t> memory, const ThreadBudget& budget);
  // For blocks that may not be from 8-bit samples: see Kernels::move_blocks.
  void encode_blocks(const EncodePlan& plan, const CoefficientPlanes& planes, bool are_usual,
                     FileSink& sink, const ThreadBudget& budget);

  // The two halves of `encode`, for a plan with `max_bytes`. The second is for one of its
  // qualities. Each result is valid until the next call of the same kind, and the first until any
  // other file.
  CoefficientPlanes make_blocks(const EncodePlan& plan, const PixelSource& source,
                                const ThreadBudget& budget);
  CoefficientPlanes quantise(const EncodePlan& plan, const CoefficientPlanes& unquantised);

  // For a picture that comes in order: fill the strips of the BlockMaker that this returns, and add
  // each MCU row. The last one ends the file.
  BlockMaker& start_rows(const EncodePlan& plan, const PixelSource* source, FileSink& sink);
  void add_mcu_row(const EncodePlan& plan, FileSink& sink, const ThreadBudget& budget);

  // Scratch for a whole frame's blocks.
  CoefficientPlanes reserve_planes(const Frame& frame) { return reserve_blocks(frame, planes_); }

 private:
  struct Band {
    explicit Band(const Kernels& kernels) : blocks(kernels), bits(kernels.tokens) {}
    BlockMaker blocks;
    BandEncoder bits;
    Scratch tile;
  };

  // Calls `work(band, first_row, end_row)` for each band, and returns their number.
  template <class Work>
  size_t for_each_band(const Frame& frame, uint32_t rows, const ThreadBudget& budget,
                       const Work& work);
  static CoefficientPlanes reserve_tile(const EncodePlan& plan, Band& band);
  static void stream_mcu_row(const EncodePlan& plan, Band& band);
  static void stream_band(const EncodePlan& plan, Band& band, uint32_t first_row, uint32_t end_row);
  void start_scan(const EncodePlan& plan, size_t scan, FileSink& sink);
  void write_early(Band& band, FileSink& sink);
  void end_scan(const EncodePlan& plan, size_t scan, size_t bands, FileSink& sink,
                const ThreadBudget& budget);

  const Kernels& kernels_;
  std::deque<Band> bands_;
  ScanEncoder any_scan_;
  uint32_t restarts_ = 0;  // written so far in this scan
  Scratch planes_, quantised_;
};

}  // namespace jetpeg
