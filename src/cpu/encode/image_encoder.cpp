#include "cpu/encode/image_encoder.h"

#include "base/cancellation.h"
#include "base/stage_clock.h"
#include "batch/work_span.h"
#include "format/markers.h"
#include "format/writer.h"
#include "threads/tasks.h"

namespace jetpeg {
namespace {

// A smaller band does not pay for waking a thread and transforming the row above it again.
constexpr uint64_t kLeastPixelsPerBand = 1 << 17;
constexpr uint32_t kLeastRowsPerBand = 8;

const SequentialCodes* codes_if_known(const EncodePlan& plan) {
  return plan.optimizes ? nullptr : &SequentialCodes::standard();
}

// Whether blocks can become tokens as they are made.
bool is_streamed(const EncodePlan& plan) {
  return plan.scans.size() == 1 && plan.has_usual_codes();
}

uint32_t mcus_per_tile(const EncodePlan& plan) {
  return uint32_t{kMostBlocksPerRun} / plan.scans[0].blocks_per_mcu;
}

}  // namespace

template <class Work>
size_t ImageEncoder::for_each_band(const Frame& frame, uint32_t rows, const ThreadBudget& budget,
                                   const Work& work) {
  const uint64_t worth = std::min<uint64_t>(
      Size{frame.width, frame.height}.area() / kLeastPixelsPerBand, rows / kLeastRowsPerBand);
  // More bands than threads, since some parts of a picture take longer than others.
  const size_t count =
      budget.threads == 1 ? 1 : std::clamp<uint64_t>(worth, 1, uint64_t{4} * budget.threads);
  while (bands_.size() < count) bands_.emplace_back(kernels_);
  BatchTimes* times = WorkSpan::current_times();
  run_loop_or_throw(budget.pool, count, [&](size_t i) {
    const WorkSpan span(times, JETPEG_STAGE_ENTROPY, "band of an image");
    work(bands_[i], static_cast<uint32_t>(rows * i / count),
         static_cast<uint32_t>(rows * (i + 1) / count));
  });
  return count;
}

CoefficientPlanes ImageEncoder::reserve_tile(const EncodePlan& plan, Band& band) {
  return lay_out_blocks(plan.frame, mcus_per_tile(plan), 1,
                        band.tile.reserve<int16_t>(kMostBlocksPerRun * kBlockSize));
}

// The blocks of a tile stay in the first cache until they are tokens.
void ImageEncoder::stream_mcu_row(const EncodePlan& plan, Band& band) {
  const CoefficientPlanes tile = reserve_tile(plan, band);
  const uint32_t at_once = mcus_per_tile(plan);
  for (uint32_t x = 0; x < plan.frame.mcus_across; x += at_once) {
    const uint32_t count = std::min(at_once, plan.frame.mcus_across - x);
    band.blocks.transform(x, count, tile, 0, 0);
    band.bits.add(tile, 0, 0, count);
  }
}

void ImageEncoder::stream_band(const EncodePlan& plan, Band& band, uint32_t first_row,
                               uint32_t end_row) {
  band.bits.start(plan.scans[0], first_row * plan.frame.mcus_across, codes_if_known(plan));
  if (first_row != 0) {
    const CoefficientPlanes tile = reserve_tile(plan, band);
    band.blocks.load(first_row - 1);
    band.blocks.transform(plan.frame.mcus_across - 1, 1, tile, 0, 0);
    band.bits.follow(tile, 0, 0);
  }
  for (uint32_t y = first_row; y < end_row; ++y) {
    stop_if_cancelled();
    band.blocks.load(y);
    stream_mcu_row(plan, band);
  }
}

BlockMaker& ImageEncoder::start_rows(const EncodePlan& plan, const PixelSource* source,
                                     FileSink& sink) {
  if (bands_.empty()) bands_.emplace_back(kernels_);
  Band& band = bands_.front();
  band.blocks.start(plan, source);
  band.bits.start(plan.scans[0], 0, codes_if_known(plan));
  if (is_streamed(plan)) start_scan(plan, 0, sink);
  return band.blocks;
}

void ImageEncoder::add_mcu_row(const EncodePlan& plan, FileSink& sink, const ThreadBudget& budget) {
  Band& band = bands_.front();
  const bool is_last = band.blocks.mcu_row() + 1 == plan.frame.mcus_down;
  if (!is_streamed(plan)) {
    const CoefficientPlanes planes = reserve_planes(plan.frame);
    band.blocks.transform(0, plan.frame.mcus_across, planes, 0, band.blocks.mcu_row());
    if (is_last) encode_blocks(plan, planes, true, sink, budget);
    return;
  }
  stream_mcu_row(plan, band);
  if (!plan.optimizes) band.bits.move_bytes_to(sink, restarts_);
  if (!is_last) return;
  end_scan(plan, 0, 1, sink, budget);
  sink.put_marker(marker::kEndOfImage);
}

// With optimised tables, the header has to wait for the counts of symbols.
void ImageEncoder::start_scan(const EncodePlan& plan, size_t scan, FileSink& sink) {
  restarts_ = 0;
  if (!plan.optimizes) sink.put_bytes(plan.scan_header(scan));
}

// No band's bytes come before the first one's, so it need not hold them until the scan ends.
// With optimised tables it has none until then.
void ImageEncoder::write_early(Band& band, FileSink& sink) {
  constexpr size_t kLeastBytes = 256 << 10;  // writing each row at once was 2% slower
  if (&band != &bands_.front() || band.bits.bit_position() / 8 < kLeastBytes) return;
  const StageScope scope(JETPEG_STAGE_ASSEMBLE);
  band.bits.move_bytes_to(sink, restarts_);
}

void ImageEncoder::end_scan(const EncodePlan& plan, size_t scan, size_t bands, FileSink& sink,
                            const ThreadBudget& budget) {
  if (plan.optimizes) {
    const StageScope scope(JETPEG_STAGE_ENTROPY);
    ByTable<SymbolCounts> counts{};
    for (size_t i = 0; i < bands; ++i) bands_[i].bits.count_symbols(counts);
    ByTable<HuffmanSpec> specs;
    ScanTables tables{};
    for (size_t i = 0; i < 4; ++i) {
      tables[i / 2][i % 2] = &(specs[i / 2][i % 2] = optimal_table(counts[i / 2][i % 2]));
    }
    const auto codes = std::make_unique<SequentialCodes>(specs);
    run_loop_or_throw(budget.pool, bands, [&](size_t i) { bands_[i].bits.pack(*codes); });
    sink.put_bytes(plan.scan_header(scan, &tables));
  }
  const StageScope scope(JETPEG_STAGE_ASSEMBLE);
  for (size_t i = 0; i < bands; ++i) bands_[i].bits.append_to(sink, restarts_);
  sink.end_segment();
}

size_t ImageEncoder::encode(const EncodePlan& plan, const PixelSource& source,
                            std::span<uint8_t> memory, const ThreadBudget& budget) {
  const Frame& frame = plan.frame;
  if (is_streamed(plan)) {
    const size_t bands = for_each_band(frame, frame.mcus_down, budget,
                                       [&](Band& band, uint32_t first, uint32_t end) {
                                         band.blocks.start(plan, &source);
                                         stream_band(plan, band, first, end);
                                       });
    // Only now, since the file may go where the pixels were.
    FileSink sink(memory, kernels_.stuff);
    start_scan(plan, 0, sink);
    end_scan(plan, 0, bands, sink, budget);
    sink.put_marker(marker::kEndOfImage);
    return sink.size();
  }
  return encode_blocks(plan, make_blocks(plan, source, budget), memory, budget);
}

CoefficientPlanes ImageEncoder::make_blocks(const EncodePlan& plan, const PixelSource& source,
                                            const ThreadBudget& budget) {
  const Frame& frame = plan.frame;
  const CoefficientPlanes planes = reserve_planes(frame);
  for_each_band(frame, frame.mcus_down, budget, [&](Band& band, uint32_t first, uint32_t end) {
    band.blocks.start(plan, &source);
    for (uint32_t y = first; y < end; ++y) {
      stop_if_cancelled();
      band.blocks.load(y);
      band.blocks.transform(0, frame.mcus_across, planes, 0, y);
    }
  });
  return planes;
}

CoefficientPlanes ImageEncoder::quantise(const EncodePlan& plan,
                                         const CoefficientPlanes& unquantised) {
  const StageScope scope(JETPEG_STAGE_DCT);
  const CoefficientPlanes planes = reserve_blocks(plan.frame, quantised_);
  for (uint32_t i = 0; i < plan.frame.component_count; ++i) {
    kernels_.quantise(unquantised[i].blocks, planes[i].block_count(),
                      plan.quant[plan.frame.components[i].quant_slot], planes[i].blocks);
  }
  return planes;
}

size_t ImageEncoder::encode_blocks(const EncodePlan& plan, const CoefficientPlanes& planes,
                                   std::span<uint8_t> memory, const ThreadBudget& budget) {
  FileSink sink(memory, kernels_.stuff);
  encode_blocks(plan, planes, true, sink, budget);
  return sink.size();
}

void ImageEncoder::encode_blocks(const EncodePlan& plan, const CoefficientPlanes& planes,
                                 bool are_usual, FileSink& sink, const ThreadBudget& budget) {
  const Frame& frame = plan.frame;
  const bool suits_bands = are_usual && plan.has_usual_codes();
  for (size_t i = 0; i < plan.scans.size(); ++i) {
    const Scan& scan = plan.scans[i];
    if (!suits_bands) {
      const StageScope scope(JETPEG_STAGE_ENTROPY);
      any_scan_.count(scan, planes, frame.precision);
      const ScanTables tables = plan.optimizes ? any_scan_.optimal_tables() : plan.huffman();
      sink.put_bytes(plan.scan_header(i, plan.optimizes ? &tables : nullptr));
      any_scan_.write(tables, sink);
      continue;
    }
    start_scan(plan, i, sink);
    const size_t bands =
        for_each_band(frame, scan.mcus_down, budget, [&](Band& band, uint32_t first, uint32_t end) {
          band.bits.start(scan, first * scan.mcus_across, codes_if_known(plan));
          if (first != 0) band.bits.follow(planes, scan.mcus_across - 1, first - 1);
          for (uint32_t y = first; y < end; ++y) {
            stop_if_cancelled();
            band.bits.add(planes, 0, y, scan.mcus_across);
            write_early(band, sink);
          }
        });
    end_scan(plan, i, bands, sink, budget);
  }
  sink.put_marker(marker::kEndOfImage);
}

}  // namespace jetpeg
