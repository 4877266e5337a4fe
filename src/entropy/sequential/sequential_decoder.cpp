#include "entropy/sequential/sequential_decoder.h"

#include "format/standard_tables.h"

namespace jetpeg {
namespace {

// A checkpoint costs about as much as ten blocks. Damage costs up to this many once more.
constexpr uint32_t kBlocksPerCheckpoint = 8192;

// Building the lanes' tables takes as long as decoding this much without them. The standard ones
// are most likely there from the file before.
bool is_too_short_for_lanes(const Input& input, const Scan& scan) {
  constexpr size_t kLeastBytes = 768;
  const auto has_own_table = [](const ScanComponent& part) {
    return *part.ac_table != standard_huffman_table(true, false) &&
           *part.ac_table != standard_huffman_table(true, true);
  };
  return input.bytes.size() < scan.data_offset + kLeastBytes &&
         std::ranges::any_of(components_of(scan), has_own_table) &&
         (input.is_complete || find_scan_end(input.bytes, scan.data_offset) != input.bytes.size());
}

}  // namespace

void SequentialDecoder::start(const Input& input, const Scan& scan, McuSink& sink) {
  scan_ = scan;
  sink_ = &sink;
  search_ = {};
  retry_bytes_ = dropped_bytes_ = 0;
  seen_bytes_ = scan.data_offset;
  input_.bytes = input.bytes.first(scan.data_offset);
  set_input(input, 0);
  checkpoint_ = {{scan.data_offset, 0, 0}};
  restorer_.emplace(scan_, sink);
  const bool suits_lanes = !sink.overlays() && !scan.starts_in_end_marker && !scan.has_odd_tables;
  is_short_ = suits_lanes && is_too_short_for_lanes(input_, scan);
  is_serial_ = !suits_lanes || is_short_ || !LaneTables::have_room_for(scan);
  is_serial_ ? serial_.start(input_, scan_, checkpoint_)
             : fast_.start(input_, scan_, checkpoint_.boundary);
}

// What an FF means depends on the byte after it, so the decoders see none at the input's end.
void SequentialDecoder::set_input(const Input& input, size_t dropped) {
  size_t size = input.bytes.size();
  const size_t seen = std::exchange(seen_bytes_, size) - dropped;
  if (!input.is_complete) {
    while (size > seen && input.bytes[size - 1] == 0xFF) --size;
    if (size == seen) size = input_.bytes.size() - dropped;
  }
  input_ = {input.bytes.first(size), input.is_complete};
}

void SequentialDecoder::extend(const Input& input, size_t dropped) {
  JP_ASSERT(dropped <= first_needed_byte());
  set_input(input, dropped);
  search_.drop(dropped);
  dropped_bytes_ += dropped;
  retry_bytes_ = after_dropping(retry_bytes_, dropped);
  if (is_serial_) return serial_.extend(input_, dropped);
  checkpoint_.boundary.offset -= dropped;
  fast_.extend(input_, dropped);
}

size_t SequentialDecoder::first_needed_byte() const {
  return is_serial_ ? serial_.position() : checkpoint_.boundary.offset;
}

uint32_t SequentialDecoder::next_mcu() const {
  return std::max(restorer_->next_mcu(), is_serial_ ? serial_.next_mcu() : 0);
}

// The lanes wait for data well ahead of them, which never comes if the end marker is missing.
bool SequentialDecoder::may_have_all_data() const {
  constexpr uint64_t kMostWaitingBytes = 2048;
  const uint64_t bytes = dropped_bytes_ + input_.bytes.size() - scan_.data_offset;
  const uint64_t done = restorer_->next_mcu();
  return done != 0 && bytes * (count_mcus(scan_) - done) <= kMostWaitingBytes * done;
}

bool SequentialDecoder::decode_until(uint32_t end) {
  while (!is_serial_ && restorer_->next_mcu() < end) {
    const uint32_t stop =
        std::min(end, checkpoint_.mcu + kBlocksPerCheckpoint / scan_.blocks_per_mcu);
    const bool is_damaged = !fast_.run(stop - restorer_->next_mcu(), *restorer_);
    if (is_damaged || (restorer_->next_mcu() < stop && may_have_all_data())) {
      is_serial_ = true;
      is_short_ = !is_damaged;
      serial_.start(input_, scan_, checkpoint_);
    } else if (restorer_->next_mcu() < stop) {
      return false;
    } else {
      checkpoint_ = {fast_.run_end(), stop, restorer_->predicted()};
    }
  }
  return !is_serial_ || decode_serially(end);
}

bool SequentialDecoder::decode_serially(uint32_t end) {
  if (input_.bytes.size() < retry_bytes_ && !has_scan_end()) return false;
  NullSink given_already;
  if (serial_.decode_until(restorer_->next_mcu(), given_already) &&
      serial_.decode_until(end, *sink_)) {
    return true;
  }
  // No MCU takes this much, but junk before a restart marker may. Each try passes all of it again.
  constexpr size_t kMostMcuBytes = 8192;
  const size_t tried = input_.bytes.size() - serial_.position();
  if (tried > kMostMcuBytes) retry_bytes_ = input_.bytes.size() + tried / 2;
  return false;
}

ScanEnd SequentialDecoder::finish() {
  if (next_mcu() != count_mcus(scan_)) return {0, warnings()};
  return is_serial_ ? serial_.finish() : fast_.scan_end();
}

}  // namespace jetpeg
