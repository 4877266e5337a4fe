#include "gpu/work/file_work.h"

#include <algorithm>

#include "base/stage_clock.h"

namespace jetpeg::gpu {

FileWork::FileWork(Parser& parser, std::span<const Operation> operations, const FileMemory& files)
    : parser_(parser) {
  for (const Operation& operation : operations) {
    const Plan* plan = operation.decoding();
    if (plan == nullptr) continue;
    if (needs_.component_count == 0) needs_ = *plan;
    share_entropy(needs_, *plan);
    if (plan->output.route != Route::kUsual) is_left_to_host_ = true;
  }
  // The host copies fewer bytes than this in the time that it takes to start a transfer.
  constexpr size_t kLeastFetchedBytes = 16 << 10;
  if (!is_left_to_host_) scans_ = find_device_scans(parser_, needs_, excerpt_);
  if (scans_.empty() || scans_.front().excerpt != nullptr) return;
  const Bytes data(scans_.front().data.data(), std::to_address(scans_.back().data.end()));
  if (data.size() < kLeastFetchedBytes) return;
  // With their headers, neighbouring files make one transfer.
  fetched_ = files.find(parser_.file().size() <= 2 * data.size() ? parser_.file() : data);
}

void FileWork::describe(ArenaShare& arena) {
  if (is_left_to_host_) return;
  blocks_ = scans_.empty() ? add_host_blocks(arena, needs_)
                           : add_device_scans(arena, parser_, needs_, scans_, fetched_.bytes);
}

void FileWork::decode_blocks_on_host(ArenaShare& arena, HostCoders& coders) {
  const StageScope scope(JETPEG_STAGE_ENTROPY);
  Parser parser = parser_at_start();
  auto decoder = coders.borrow_decoder(parser.file());
  host_report_ = decoder->scans().decode_into_planes(parser, needs_.to_read, needs_.limits);
  stage_host_blocks(arena, blocks_, needs_, parser, decoder->scans().planes(), coders.kernels);
}

void FileWork::decode_pixels_on_host(std::span<const Plan* const> plans, HostCoders& coders) {
  Parser parser = parser_at_start();
  host_report_ = coders.borrow_decoder(parser.file())->decode(parser, plans);
}

bool FileWork::is_sure_to_warn() const noexcept {
  if (scans_.empty()) return host_report_.warnings != 0;
  if (!parser_.has_one_scan()) return parser_.warnings() != 0;
  Parser parser = parser_at_start();
  const std::optional<size_t> end = IntervalWalk(parser.file(), parser.scan()).find_end();
  if (!end) return true;
  parser.finish(*end);
  return parser.warnings() != 0;
}

ScanReport FileWork::report(const ScanState* states, jetpeg_counters& counters) {
  if (scans_.empty()) return host_report_;
  ScanReport report{.path = JETPEG_PATH_DEVICE_PARALLEL};
  for (const ScanState& state : std::span(states, scans_.size())) {
    report.warnings |= state.warnings;
    if (state.is_repaired != 0) report.path = JETPEG_PATH_DEVICE_REPAIR;
    counters.repaired_scans += state.is_repaired;
    counters.scan_bytes += state.scan_bytes;
    counters.decoded_bytes += uint64_t{state.decoded_quads} * 16;
    counters.most_work_item_bytes =
        std::max(counters.most_work_item_bytes, uint64_t{state.most_item_quads} * 16);
  }
  const bool is_read_to_end = !parser_.has_one_scan() || needs_.to_read.bottom == needs_.mcus_down;
  if (is_read_to_end && parser_.has_one_scan()) {
    const DeviceScan& only = scans_.front();
    parser_.finish(only.excerpt != nullptr
                       ? excerpt_.scan_end()
                       : only.scan.data_offset +
                             std::min<size_t>(states->end_position, only.data.size()));
  }
  report.bytes_consumed = is_read_to_end ? parser_.position() : 0;
  report.warnings |= parser_.warnings();
  return report;
}

}  // namespace jetpeg::gpu
