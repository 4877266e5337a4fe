#pragma once

#include "entropy/lossless/decoder.h"
#include "entropy/progressive/decoder.h"
#include "entropy/sequential/excerpt.h"
#include "entropy/sequential/sequential_decoder.h"

namespace jetpeg {

// What decoding an image's entropy data found.
struct ScanReport {
  uint32_t warnings = 0;
  uint32_t path = 0;  // JETPEG_PATH_*
  size_t bytes_consumed = 0;
};

// Completes the report on the only scan of an image, whose first `mcu_rows` have been decoded.
ScanReport end_only_scan(Parser& parser, uint32_t mcu_rows, const ScanEnd& end, ScanReport report);

// A plan's MCU is the frame's, except that a grey image's is one block whatever its factors.
Region all_mcus(const Frame& frame);
uint32_t plan_rows_per_mcu_row(const Frame& frame);
// The frame's MCU rows that progressive scans have to fill, for so many of a plan's.
uint32_t progressive_rows(const Frame& frame, uint32_t mcu_rows);

// Runs all of an image's scans through the decoder that suits each. One object serves image after
// image. `mcus` are those of a plan that are wanted; others may be decoded too.
class ScanDecoder {
 public:
  ScanDecoder(const EntropyKernels& kernels, bool allow_extensions)
      : sequential_(kernels), progressive_(allow_extensions) {}

  ScanReport decode_only_scan(Parser& parser, const Region& mcus, const ScanLimits& limits,
                              McuSink& sink);

  // Leaves any DCT image's coefficients in `planes()`, or a lossless one's samples in `samples()`,
  // until the next call. A component that no scan brings is mid-grey.
  ScanReport decode_into_planes(Parser& parser, const Region& mcus, const ScanLimits& limits,
                                bool smooths = true);

  // The same step by step. Each scan's data has to be there to its end.
  ScanReport start_planes(const Parser& parser);
  ScanEnd add_scan(const Parser& parser, ScanBudget& budget, ScanReport& report);
  // Returns the coefficients of the scans so far. With `spare`, smoothing changes only a copy in
  // that, so that more scans can follow.
  CoefficientPlanes complete_planes(const Parser& parser, bool smooths, Scratch* spare = nullptr);

  // Opens each scan of a progressive Huffman image in `progressive()`, given where each ends, and
  // reads to the image's end. The planes are not cleared.
  ScanReport open_all_scans(Parser& parser, std::span<const size_t> ends, uint32_t frame_rows,
                            const ScanLimits& limits);

  ProgressiveDecoder& progressive() { return progressive_; }
  SequentialDecoder& sequential() { return sequential_; }
  [[nodiscard]] const SequentialDecoder& sequential() const { return sequential_; }
  [[nodiscard]] const CoefficientPlanes& planes() const { return planes_; }
  [[nodiscard]] const SamplePlanes& samples() const { return samples_; }

 private:
  ScanEnd decode_sequential(const Parser& parser, uint32_t mcu_count, McuSink& sink,
                            ScanBudget& budget, ScanReport& report);
  ScanEnd decode_huffman(Bytes data, const Scan& scan, uint32_t mcu_count, McuSink& sink,
                         ScanReport& report);
  void start_samples(const Parser& parser);

  SequentialDecoder sequential_;
  ScanExcerpt excerpt_;
  ProgressiveDecoder progressive_;
  Scratch plane_memory_;
  CoefficientPlanes planes_{};
  SamplePlanes samples_{};
  uint32_t frame_rows_ = 0;  // the frame's MCU rows that progressive scans have to fill
  uint32_t scanned_ = 0;     // a bit for each component that a sequential scan has brought
};

}  // namespace jetpeg
