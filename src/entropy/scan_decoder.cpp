#include "entropy/scan_decoder.h"

#include "base/cancellation.h"
#include "entropy/arithmetic/decoder.h"

namespace jetpeg {
namespace {

// Block smoothing looks this many MCU rows ahead.
constexpr uint32_t kSmoothingRows = 2;

// Copies a sequential scan's MCUs to their places in whole planes.
class PlaneFiller final : public McuSink {
 public:
  PlaneFiller(const Scan& scan, const CoefficientPlanes& planes, bool overlays)
      : scan_(scan), planes_(planes), overlays_(overlays) {}

  void take(const int16_t* blocks, uint32_t first, uint32_t count) override {
    stop_if_cancelled();
    for_each_run(first, count, [&](int16_t* kept, size_t size) {
      std::copy_n(std::exchange(blocks, blocks + size), size, kept);
    });
  }

  [[nodiscard]] bool overlays() const override { return overlays_; }
  void recall(int16_t* blocks, uint32_t first, uint32_t count) const override {
    for_each_run(first, count, [&](const int16_t* kept, size_t size) {
      blocks = std::copy_n(kept, size, blocks);
    });
  }

 private:
  // Visits the MCUs' rows of blocks, in the scan's order.
  template <class Visit>
  void for_each_run(uint32_t first, uint32_t count, Visit visit) const {
    for (uint32_t mcu = first; mcu < first + count; ++mcu) {
      const uint32_t x = mcu % scan_.mcus_across;
      const uint32_t y = mcu / scan_.mcus_across;
      for (const ScanComponent& part : components_of(scan_)) {
        for (uint32_t row = 0; row < part.v; ++row) {
          visit(planes_[part.index].block(x * part.h, y * part.v + row), part.h * kBlockSize);
        }
      }
    }
  }

  const Scan& scan_;
  const CoefficientPlanes& planes_;
  bool overlays_;
};

uint32_t component_bits(const Scan& scan) {
  uint32_t bits = 0;
  for (const ScanComponent& part : components_of(scan)) bits |= 1U << part.index;
  return bits;
}

// Calls `decode` with the file and the scan, or with the one byte of Scan::starts_in_end_marker.
template <class Decode>
ScanEnd with_data(const Parser& parser, Decode decode) {
  if (!parser.scan().starts_in_end_marker) return decode(parser.file(), parser.scan());
  constexpr uint8_t kData[] = {kEndOfImage};
  Scan scan = parser.scan();
  scan.data_offset = 0;
  return {parser.file().size(), decode(kData, scan).warnings};
}

}  // namespace

ScanEnd ScanDecoder::decode_sequential(const Parser& parser, uint32_t mcu_count, McuSink& sink,
                                       ScanBudget& budget, ScanReport& report) {
  return with_data(parser, [&](Bytes file, const Scan& scan) {
    if (parser.frame().coding == JETPEG_CODING_ARITHMETIC) {
      report.path = JETPEG_PATH_CPU_ARITHMETIC;
      return decode_arithmetic(file, scan, mcu_count, sink, budget);
    }
    return decode_huffman(file, scan, mcu_count, sink, report);
  });
}

ScanEnd ScanDecoder::decode_huffman(Bytes data, const Scan& scan, uint32_t mcu_count, McuSink& sink,
                                    ScanReport& report) {
  sequential_.start({data}, scan, sink);
  sequential_.decode_until(mcu_count);
  const ScanEnd end = sequential_.finish();
  if (sequential_.needed_serial_decoder(end)) report.path = JETPEG_PATH_CPU_CAREFUL;
  return end;
}

ScanReport ScanDecoder::decode_only_scan(Parser& parser, const Region& mcus,
                                         const ScanLimits& limits, McuSink& sink) {
  ScanReport report{.path = JETPEG_PATH_CPU_FAST};
  ScanEnd end;
  if (excerpt_.select(parser, mcus)) {
    ScanExcerpt::Renumberer renumberer(excerpt_, sink);
    end = decode_huffman(excerpt_.data(), excerpt_.scan(), excerpt_.wanted_mcus(), renumberer,
                         report);
    end.position = excerpt_.scan_end();
  } else {
    ScanBudget budget(parser, limits);
    end = decode_sequential(parser, mcus.bottom * parser.scan().mcus_across, sink, budget, report);
  }
  return end_only_scan(parser, mcus.bottom, end, report);
}

Region all_mcus(const Frame& frame) {
  if (frame.component_count != 1) return {0, 0, frame.mcus_across, frame.mcus_down};
  return {0, 0, divide_up(frame.width, block_side(frame)),
          divide_up(frame.height, block_side(frame))};
}

uint32_t plan_rows_per_mcu_row(const Frame& frame) {
  return frame.component_count == 1 ? frame.max_v : 1;
}

uint32_t progressive_rows(const Frame& frame, uint32_t mcu_rows) {
  return std::min(frame.mcus_down,
                  divide_up(mcu_rows, plan_rows_per_mcu_row(frame)) + kSmoothingRows);
}

ScanReport end_only_scan(Parser& parser, uint32_t mcu_rows, const ScanEnd& end, ScanReport report) {
  if (mcu_rows == parser.scan().mcus_down) {
    parser.finish(end.position);
    report.bytes_consumed = parser.position();
  }
  report.warnings = end.warnings | parser.warnings();
  return report;
}

ScanReport ScanDecoder::decode_into_planes(Parser& parser, const Region& mcus,
                                           const ScanLimits& limits, bool smooths) {
  const Frame& frame = parser.frame();
  ScanReport report = start_planes(parser);
  if (parser.has_one_scan() && frame.process != JETPEG_PROCESS_LOSSLESS) {
    PlaneFiller filler(parser.scan(), planes_, false);
    return decode_only_scan(parser, mcus, limits, filler);
  }
  frame_rows_ = progressive_rows(frame, mcus.bottom);
  ScanBudget budget(parser, limits);
  ScanEnd end;
  do {
    end = add_scan(parser, budget, report);
  } while (!parser.has_one_scan() && parser.next_scan(end.position));
  if (parser.has_one_scan()) parser.finish(end.position);
  report.warnings |= parser.warnings();
  report.bytes_consumed = parser.position();
  complete_planes(parser, smooths);
  return report;
}

ScanReport ScanDecoder::start_planes(const Parser& parser) {
  const Frame& frame = parser.frame();
  frame_rows_ = frame.mcus_down;
  scanned_ = 0;
  planes_ = {};
  if (frame.process == JETPEG_PROCESS_LOSSLESS) {
    start_samples(parser);
    return {.path = JETPEG_PATH_CPU_LOSSLESS};
  }
  planes_ = reserve_blocks(frame, plane_memory_);
  fill_unless_cancelled(planes_[0].blocks, count_blocks(frame) * kBlockSize, 0);
  const bool is_progressive = frame.process == JETPEG_PROCESS_PROGRESSIVE;
  if (is_progressive) progressive_.start(frame, planes_);
  if (frame.coding == JETPEG_CODING_ARITHMETIC) return {.path = JETPEG_PATH_CPU_ARITHMETIC};
  return {.path = is_progressive ? JETPEG_PATH_CPU_PROGRESSIVE : JETPEG_PATH_CPU_FAST};
}

ScanReport ScanDecoder::open_all_scans(Parser& parser, std::span<const size_t> ends,
                                       uint32_t frame_rows, const ScanLimits& limits) {
  frame_rows_ = frame_rows;
  planes_ = reserve_blocks(parser.frame(), plane_memory_);
  progressive_.start(parser.frame(), planes_);
  ScanBudget budget(parser, limits);
  uint32_t warnings = 0;
  for (size_t i = 0; i < ends.size(); ++i) {
    budget.spend(parser.scan());
    warnings |= progressive_.open_scan(parser, frame_rows, i, ends.size());
    parser.next_scan(ends[i]);
  }
  return {warnings | parser.warnings(), JETPEG_PATH_CPU_PROGRESSIVE, parser.position()};
}

void ScanDecoder::start_samples(const Parser& parser) {
  const Frame& frame = parser.frame();
  auto* memory = plane_memory_.reserve<uint16_t>(count_blocks(frame));
  for (uint32_t i = 0; i < frame.component_count; ++i) {
    const Component& component = frame.components[i];
    samples_[i] = {memory, size_t{frame.mcus_across} * component.h};
    // A reader that goes scan by scan may show them before any is decoded.
    fill_unless_cancelled(memory, samples_[i].pitch * component.height,
                          static_cast<uint16_t>(1U << (frame.precision - 1)));
    memory = samples_[i].row(frame.mcus_down * component.v);
  }
}

ScanEnd ScanDecoder::add_scan(const Parser& parser, ScanBudget& budget, ScanReport& report) {
  const Frame& frame = parser.frame();
  const Scan& scan = parser.scan();
  budget.spend(scan);
  ScanEnd end;
  if (frame.process == JETPEG_PROCESS_PROGRESSIVE) {
    end = progressive_.decode_scan(parser, frame_rows_, budget);
  } else if (frame.process == JETPEG_PROCESS_LOSSLESS) {
    end = with_data(parser, [&](Bytes file, const Scan& own) {
      return decode_lossless(file, frame, own, samples_);
    });
  } else {
    PlaneFiller filler(scan, planes_, (scanned_ & component_bits(scan)) != 0);
    scanned_ |= component_bits(scan);
    end = decode_sequential(parser, count_mcus(scan), filler, budget, report);
  }
  report.warnings |= end.warnings;
  return end;
}

CoefficientPlanes ScanDecoder::complete_planes(const Parser& parser, bool smooths, Scratch* spare) {
  const Frame& frame = parser.frame();
  if (frame.process != JETPEG_PROCESS_PROGRESSIVE) return planes_;
  progressive_.store_dc(frame, 0, frame_rows_);
  if (!smooths || !progressive_.needs_smoothing(parser)) return planes_;
  CoefficientPlanes smoothed = planes_;
  if (spare != nullptr) {
    smoothed = reserve_blocks(frame, *spare);
    std::copy_n(planes_[0].blocks, count_blocks(frame) * kBlockSize, smoothed[0].blocks);
  }
  progressive_.smooth(parser, frame_rows_, smoothed);
  return smoothed;
}

}  // namespace jetpeg
