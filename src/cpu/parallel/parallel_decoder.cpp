#include "cpu/parallel/parallel_decoder.h"

#include "batch/work_span.h"
#include "entropy/sequential/excerpt.h"
#include "threads/tasks.h"

namespace jetpeg {
namespace {

// With fewer, waking a thread and building its tables costs what it gains.
constexpr uint32_t kLeastPiecesPerThread = 2;
// Only fill bytes take more. Each piece would read ahead through them anew, in quadratic time.
constexpr size_t kMostBytesPerBlock = 512;
// After damage the serial decoder starts anew with its own resizer, which max_memory counts once.
constexpr uint64_t kMostResizingBytes = 8 << 20;

}  // namespace

uint32_t ParallelDecoder::useful_threads(const Parser& parser, const Plan& plan,
                                         uint32_t threads) const {
  const Scan& scan = parser.scan();
  const uint64_t blocks = uint64_t{plan.to_read.bottom} * scan.mcus_across * scan.blocks_per_mcu;
  threads = static_cast<uint32_t>(
      std::min<uint64_t>(threads, blocks / piece_blocks_ / kLeastPiecesPerThread));
  const uint64_t excerpt = ScanExcerpt::estimate_mcus(scan, plan.to_read) * scan.blocks_per_mcu;
  const bool suits = threads > 1 && blocks / threads < excerpt &&
                     plan.output.route == Route::kUsual &&
                     plan.output.working_bytes <= kMostResizingBytes && parser.has_one_scan() &&
                     parser.frame().coding == JETPEG_CODING_HUFFMAN && !scan.starts_in_end_marker &&
                     !scan.has_odd_tables && scan.data_offset < parser.file().size() &&
                     LaneTables::have_room_for(scan) && LaneTables::repeat_only_with_mcus(scan);
  return suits ? threads : 1;
}

std::optional<ScanEnd> ParallelDecoder::decode(const Parser& parser, const Plan& plan,
                                               const ThreadBudget& budget) {
  const Scan& scan = parser.scan();
  const uint32_t rows_per_piece = divide_up(piece_blocks_, scan.mcus_across * scan.blocks_per_mcu);
  // The ring has room for a piece on each thread and one more, and for a part row at each end.
  rows_.start(parser, plan, (budget.threads + 1) * rows_per_piece + 2);
  while (sinks_.size() < budget.threads) sinks_.emplace_back(kernels_, rows_);
  PieceScheduler scheduler(parser.file(), scan, plan.to_read.bottom * scan.mcus_across,
                           piece_blocks_);
  ScanEnd end;
  std::atomic<bool> is_given_up = false;
  const auto give_up = [&] {
    is_given_up = true;
    scheduler.stop();
    rows_.give_up();
  };
  BatchTimes* times = WorkSpan::current_times();
  run_loop_or_throw(budget.pool, budget.threads, [&](size_t index) {
    const WorkSpan span(times, JETPEG_STAGE_ENTROPY, "pieces of an image");
    try {
      if (!decode_pieces(parser, scheduler, sinks_[index], end)) give_up();
    } catch (...) {
      give_up();
      throw;
    }
  });
  return is_given_up ? std::nullopt : std::optional(end);
}

// One thread's work. False if the scan is damaged, or holds too many fill bytes.
bool ParallelDecoder::decode_pieces(const Parser& parser, PieceScheduler& scheduler,
                                    SharedRows::Sink& sink, ScanEnd& scan_end) {
  std::optional<Piece> piece = scheduler.claim();
  // A thread that comes too late takes no memory.
  if (!piece) return true;
  const Scan& scan = parser.scan();
  auto loan = decoders_.borrow(kernels_.entropy);
  PieceDecoder& decoder = *loan;
  decoder.start(parser.file(), scan, scheduler.mcu_count(), sink);
  sink.start();
  for (; piece; piece = scheduler.claim()) {
    decoder.speculate(*piece);
    const std::optional<ResumePoint> start = scheduler.wait_for_start(*piece);
    if (!start) break;
    std::optional<ResumePoint> end = decoder.confirm(*start);
    if (!end) end = decoder.decode(*piece, *start);
    if (!end) return false;
    const bool is_last = end->mcu == scheduler.mcu_count();
    const size_t most_bytes =
        size_t{end->mcu - start->mcu + 1} * scan.blocks_per_mcu * kMostBytesPerBlock;
    if (!is_last && (piece->end == parser.file().size() || piece->end - piece->begin > most_bytes))
      return false;
    scheduler.pass_on(*end);
    if (end->mcu == count_mcus(scan)) scan_end = decoder.scan_end();
    if (!decoder.hand_over()) return false;
  }
  return true;
}

}  // namespace jetpeg
