#include "entropy/sequential/fast_decoder.h"

namespace jetpeg {
namespace {

// Longer chunks waste less on synchronising; shorter ones stay in the cache.
constexpr uint32_t kChunkBlocks = 384;
constexpr uint32_t kMinChunkBits = 128 * 8, kMaxChunkBits = 6144 * 8;
constexpr uint32_t kUsualChunkBits = 2048 * 8;  // to begin with, if the scan's length is unknown
// On photos, about half of all lanes have synchronised within this.
constexpr uint32_t kFirstOverlap = 64 * 8;
constexpr uint32_t kCheckpointSpacing = 48 * 8;
// On less, pairs of symbols save less time than their tables take to build.
constexpr size_t kLeastBytesForPairs = 6144;

// The length of a chunk in data that takes `bits` for `blocks`.
uint32_t chunk_bits_for(uint64_t bits, uint64_t blocks) {
  return static_cast<uint32_t>(
      std::clamp<uint64_t>(bits * kChunkBlocks / (blocks + 1), kMinChunkBits, kMaxChunkBits));
}

// The same for data like that between two points.
uint32_t chunk_bits_for(LanePoint from, LanePoint to) {
  return chunk_bits_for(to.position - from.position, (to.cursor - from.cursor) / kBlockSize);
}

}  // namespace

void FastDecoder::start(const Input& input, const Scan& scan, const McuBoundary& from,
                        std::initializer_list<size_t> splits) {
  if (!memory_) memory_ = std::make_unique_for_overwrite<LaneMemory>();
  const uint64_t scan_blocks = uint64_t{count_mcus(scan)} * scan.blocks_per_mcu;
  Discarder discarder;
  release(discarder);
  // A small image does not pay for whole lanes.
  const auto lane_blocks = static_cast<uint32_t>(std::min<uint64_t>(
      scan_blocks + kMaxBlocksPerMcu, splits.size() != 0 ? kLaneBlocks : kUsualLaneBlocks));
  full_cursor_ = kLaneStart + lane_blocks * kBlockSize;
  const uint32_t reach = full_cursor_ + kOvershootBlocks * kBlockSize + 1;
  for (size_t rank = 0; rank < kLanes; ++rank) clear(rank, zeroed_end_, reach);
  zeroed_end_ = std::max(zeroed_end_, reach);
  // Pages that no lane has reached take no memory.
  touched_.set(sizeof(LaneMemory) - (1 + kLanes) * (kLaneSize - zeroed_end_) * sizeof(int16_t));
  const bool is_long =
      !input.is_complete || input.bytes.size() - scan.data_offset >= kLeastBytesForPairs;
  tables_.prepare(scan, lane_blocks + kOvershootBlocks, is_long, *memory_);
  window_.start(input, scan, from, kernels_, *memory_);
  for (const size_t split : splits) window_.add_split(split);
  split_ = 0;
  mcu_size_ = scan.blocks_per_mcu * kBlockSize;

  const uint32_t first = BitWindow::kFirstPosition + from.bits;
  window_.fill(first);
  chunk_bits_ = chunk_bits_for(
      splits.size() == 0 ? window_.bits_after(first) : (input.bytes.size() - scan.data_offset) * 8,
      scan_blocks);
  if (!input.is_complete) chunk_bits_ = std::max(chunk_bits_, kUsualChunkBits);
  busy_lanes_ = 1;
  std::ranges::sort(order_);  // see run_lanes_inline
  begin_lane(0, first);
}

std::optional<FastDecoder::Progress> FastDecoder::run(uint32_t mcu_count, TaggedSink& sink) {
  sink_ = &sink;
  mcus_wanted_ = mcu_count;
  mcus_done_ = 0;
  stop_ = Stop::kUndecided;
  Outcome outcome = Outcome::kGoOn;
  while (outcome == Outcome::kGoOn) {
    slide_window();
    add_lanes();
    outcome = run_bursts() ? handle_pause() : Outcome::kOutOfInput;
  }
  if (outcome == Outcome::kOutOfInput && hand_over_followed_mcus())
    return Progress{mcus_done_, std::nullopt};
  if (outcome != Outcome::kDone) return std::nullopt;
  JP_ASSERT(mcus_done_ == mcus_wanted_);
  if (stop_ != Stop::kAtSplit) return Progress{mcus_done_, std::nullopt};
  return Progress{mcus_done_, window_.boundary_at(split_++, end_position_)};
}

// The cursor after its kept blocks, with the same room in front as kLaneStart leaves.
uint32_t FastDecoder::first_free_cursor(const Lane& lane) const {
  return kLaneStart + round_up(lane.kept_end, tables_.period() * uint32_t{kBlockSize});
}

// Starts a chunk at `position`, where `begun` coefficients of the first MCU are there already.
void FastDecoder::begin_lane(size_t rank, uint32_t position, uint32_t begun) {
  Lane& fresh = lane(rank);
  const LanePoint point = {position, first_free_cursor(fresh) + begun};
  clear(rank, std::max(fresh.origin, kLaneStart + 1 + begun), fresh.point.cursor + 1);
  fresh.point = fresh.checkpoints[0] = point;
  fresh.checkpoint_count = 1;
  fresh.join_at = UINT32_MAX;
  fresh.origin = point.cursor - begun + 1;
}

void FastDecoder::clear(size_t rank, uint32_t from, uint32_t end) {
  JP_ASSERT(end <= kLaneSize);
  if (from < end) std::fill(coefficients(rank) + from, coefficients(rank) + end, 0);
}

void FastDecoder::add_lanes() {
  for (; busy_lanes_ < kLanes; ++busy_lanes_) {
    Lane& last = lane(busy_lanes_ - 1);
    const uint32_t chunk = fixed_chunk_bits_ != 0 ? fixed_chunk_bits_ : chunk_bits_;
    // Lanes that start together get chunks of rising length, so that they end one after another.
    const uint32_t ahead =
        last.point.position + static_cast<uint32_t>(chunk * busy_lanes_ / kLanes);
    // Near the end, they share what is left.
    const uint64_t share = window_.bits_after(last.point.position) / (kLanes + 1 - busy_lanes_);
    if (share < std::min(kMinChunkBits, chunk)) return;
    const auto start =
        static_cast<uint32_t>(std::min<uint64_t>(ahead, last.point.position + share));
    if (!BitWindow::has_room_for(start) || first_free_cursor(lane(busy_lanes_)) >= full_cursor_)
      return;
    if (!window_.fill(start) || start >= window_.end()) return;
    // A lane that starts at a restart marker is synchronised at once.
    const BitWindow::Marker* marker = window_.marker_from(start);
    const bool has_marker = marker != nullptr && !marker->is_last && marker->position >= start &&
                            marker->position - start < chunk / 4 &&
                            BitWindow::has_room_for(marker->position);
    begin_lane(busy_lanes_, has_marker ? marker->position : start);
    last.overlap = kFirstOverlap;
    last.join_at = has_marker ? marker->position + 1 : start + last.overlap;
  }
}

void FastDecoder::remove_lane(size_t rank) {
  std::rotate(order_.begin() + rank, order_.begin() + rank + 1, order_.end());
  --busy_lanes_;
}

void FastDecoder::slide_window() {
  // `find_point` may go back to a lane's start, so the window keeps that.
  uint32_t oldest = UINT32_MAX;
  for (size_t rank = 0; rank < busy_lanes_; ++rank) oldest = std::min(oldest, lane(rank).start());
  if (oldest < kWindowBytes * 8 / 2) return;
  const uint32_t shift = window_.slide(oldest);
  for (size_t rank = 0; rank < busy_lanes_; ++rank) {
    Lane& moved = lane(rank);
    moved.point.position -= shift;
    if (moved.join_at != UINT32_MAX) moved.join_at -= shift;
    for (uint32_t i = 0; i < moved.checkpoint_count; ++i) moved.checkpoints[i].position -= shift;
  }
}

bool FastDecoder::can_run(const Lane& lane) const {
  return lane.point.position < lane.join_at && lane.point.cursor < full_cursor_ &&
         lane.checkpoint_count != kMaxCheckpoints && lane.point.position < window_.end() &&
         BitWindow::has_room_for(lane.point.position);
}

// Runs all lanes that can, until the primary has to pause. False if it needs more input.
bool FastDecoder::run_bursts() {
  const uint64_t last_cursor = last_wanted_cursor();
  const Lane& primary = lane(0);
  while (primary.point.cursor < last_cursor && can_run(primary) && !has_passed_split()) {
    LanePoints points;
    points.fill(kIdlePoint);
    for (size_t rank = 0; rank < busy_lanes_; ++rank) {
      if (!can_run(lane(rank))) continue;
      if (window_.fill(lane(rank).point.position)) {
        points[order_[rank]] = lane(rank).point;
      } else if (rank == 0) {
        return false;
      }
    }
    const size_t stuck = kernels_.decode_huffman_lanes(*memory_, points);
    // At the scan's end the primary stays before the marker, which spares `finish_run` a search.
    if (stuck != kLanes && (stuck != order_[0] || points[stuck].cursor != last_cursor))
      points[stuck] = decode_symbol(points[stuck], memory_->coefficients(stuck));
    for (size_t index = 0; index < kLanes; ++index) {
      if (points[index].cursor == kIdlePoint.cursor) continue;
      Lane& moved = lanes_[index];
      JP_ASSERT(points[index].cursor < full_cursor_ + kOvershootBlocks * kBlockSize);
      moved.point = moved.checkpoints[moved.checkpoint_count] = points[index];
      const uint32_t gap =
          moved.point.position - moved.checkpoints[moved.checkpoint_count - 1].position;
      moved.checkpoint_count += gap >= kCheckpointSpacing ? 1 : 0;
    }
  }
  return true;
}

// Decodes one symbol, exactly as a burst would. `coefficients` may be null.
LanePoint FastDecoder::decode_symbol(LanePoint point, int16_t* coefficients) const {
  const uint64_t bits = peek_bits(memory_->bits.data(), point.position);
  const LaneEntry symbol = tables_.single_entry(tables_.period_offset(point.cursor), bits);
  if (symbol.length == 0) return skip_marker_or_bad_code(point, coefficients);
  const uint32_t cursor = point.cursor + symbol.last_offset / 2U;
  if (coefficients != nullptr) {
    coefficients[cursor] = static_cast<int16_t>((bits >> (64 - symbol.length)) + symbol.last_bias);
  }
  return {point.position + symbol.length, cursor | symbol.skip / 2U};
}

// A lane that has not synchronised may meet these in a sound file, so nothing fails here. Anything
// but a clean restart leaves an untagged block, which DcRestorer finds if it is ever handed over.
LanePoint FastDecoder::skip_marker_or_bad_code(LanePoint point, int16_t* coefficients) const {
  const uint32_t blank_block_end = (point.cursor + kBlockSize) | (kBlockSize - 1);
  const BitWindow::Marker* marker = window_.marker_from(point.position);
  // Up to 7 bits of padding come before a marker.
  if (marker == nullptr || marker->position >= point.position + 8) {
    return {point.position + 1, blank_block_end};
  }
  if (marker->is_last) return {std::max(point.position, marker->position), blank_block_end};

  LanePoint next = {marker->position + BitWindow::kMarkerBits, point.cursor};
  const uint64_t bits = peek_bits(memory_->bits.data(), next.position);
  const LaneEntry dc = tables_.single_entry(0, bits);
  if (point.position > marker->position || tables_.period_offset(point.cursor) != 0 ||
      dc.length == 0) {
    // An MCU starts here, so this at least synchronises the lane.
    const auto period = static_cast<uint32_t>(tables_.period() * kBlockSize);
    next.cursor = blank_block_end + (period - tables_.period_offset(blank_block_end)) % period;
    if (dc.length == 0) return next;
  }
  if (coefficients != nullptr) {
    coefficients[next.cursor + 1] =
        static_cast<int16_t>((bits >> (64 - dc.length)) + dc.last_bias + kRestartTag);
  }
  return {next.position + dc.length, next.cursor + 1};
}

// Returns the first point that the lane passed whose position or cursor is at least `target`.
template <auto kField>
LanePoint FastDecoder::find_point(const Lane& lane, uint32_t target) const {
  JP_ASSERT(lane.point.*kField >= target);
  size_t index = lane.checkpoint_count - 1;
  while (index != 0 && lane.checkpoints[index].*kField > target) --index;
  LanePoint point = lane.checkpoints[index];
  while (point.*kField < target) {
    // The tables' entries are quicker, but one may hold two symbols and go too far.
    const LaneEntry& pair = find_entry(*memory_, &memory_->selector()[point.cursor],
                                       peek_bits(memory_->bits.data(), point.position));
    const LanePoint next = {point.position + pair.length,
                            (point.cursor + pair.last_offset / 2U) | pair.skip / 2U};
    point = pair.length != 0 && next.*kField <= target ? next : decode_symbol(point, nullptr);
  }
  return point;
}

uint64_t FastDecoder::last_wanted_cursor() const {
  return lanes_[order_[0]].origin + uint64_t{mcus_wanted_ - mcus_done_} * mcu_size_ - 1;
}

bool FastDecoder::has_passed_split() const {
  return stop_ == Stop::kUndecided &&
         lanes_[order_[0]].point.position >= window_.split_position(split_);
}

// Lowers `mcus_wanted_`, so that the run ends with the MCU in which the split lies.
void FastDecoder::plan_stop_at_split() {
  const Lane& primary = lane(0);
  const auto split = static_cast<uint32_t>(std::max<int64_t>(window_.split_position(split_), 0));
  const uint32_t end =
      std::max(find_point<&LanePoint::position>(primary, split).cursor + 1, primary.origin);
  const uint32_t mcus = mcus_done_ + divide_up(end - primary.origin, mcu_size_);
  stop_ = mcus <= mcus_wanted_ ? Stop::kAtSplit : Stop::kAtMcuCount;
  mcus_wanted_ = std::min(mcus_wanted_, mcus);
}

FastDecoder::Outcome FastDecoder::handle_pause() {
  if (has_passed_split()) {
    plan_stop_at_split();
    return Outcome::kGoOn;
  }
  const Lane& primary = lane(0);
  if (const uint64_t last_cursor = last_wanted_cursor(); primary.point.cursor >= last_cursor) {
    return finish_run(static_cast<uint32_t>(last_cursor));
  }
  if (primary.point.position >= window_.end()) return Outcome::kDamaged;
  return primary.point.position >= primary.join_at ? try_to_join() : rewind_primary();
}

FastDecoder::Outcome FastDecoder::finish_run(uint32_t last_cursor) {
  LanePoint end = lane(0).point;
  if (end.cursor != last_cursor) end = find_point<&LanePoint::cursor>(lane(0), last_cursor);
  const BitWindow::Marker* marker = window_.marker_from(end.position);
  const bool took_marker_bits = marker != nullptr && marker->position < end.position;
  end_position_ = end.position;
  return end.cursor == last_cursor && !took_marker_bits &&
                 hand_over(mcus_wanted_ - mcus_done_, false)
             ? Outcome::kDone
             : Outcome::kDamaged;
}

FastDecoder::Outcome FastDecoder::try_to_join() {
  JP_ASSERT(busy_lanes_ > 1);
  Lane& primary = lane(0);
  Lane& next = lane(1);
  if (next.point.position < primary.point.position) {
    // The primary has overtaken that lane, whose work is now of no use.
    primary.overlap = kFirstOverlap;
    primary.join_at = busy_lanes_ > 2 ? lane(2).start() + primary.overlap : UINT32_MAX;
    remove_lane(1);
    return Outcome::kGoOn;
  }
  const LanePoint met = find_point<&LanePoint::position>(next, primary.point.position);
  if (met.position != primary.point.position ||
      tables_.period_offset(met.cursor) != tables_.period_offset(primary.point.cursor)) {
    // That lane has not synchronised yet.
    primary.overlap += primary.overlap / 2;
    primary.join_at = primary.point.position + primary.overlap;
    return Outcome::kGoOn;
  }
  chunk_bits_ = (chunk_bits_ + chunk_bits_for(primary.checkpoints[0], primary.point)) / 2;
  if (!hand_over_followed_mcus()) return Outcome::kDamaged;
  // The next lane has the end of the MCU in which they met, and gets its start from the primary.
  const uint32_t begun = primary.pending();
  clear(1, next.origin, met.cursor + 1 - begun);
  next.origin = met.cursor + 1 - begun;
  JP_ASSERT(begun <= mcu_size_ && next.origin >= next.kept_end);
  std::copy_n(coefficients(0) + primary.origin, begun, coefficients(1) + next.origin);
  remove_lane(0);
  return Outcome::kGoOn;
}

// Starts the primary lane anew where it is, once its blocks, checkpoints or the window are full.
FastDecoder::Outcome FastDecoder::rewind_primary() {
  Lane& primary = lane(0);
  chunk_bits_ = std::min(chunk_bits_, chunk_bits_for(primary.checkpoints[0], primary.point));
  if (!hand_over_followed_mcus()) return Outcome::kDamaged;
  if (primary.kept_end != 0 && !sink_->make_room()) return Outcome::kDamaged;
  const uint32_t begun = primary.pending();
  JP_ASSERT(begun <= mcu_size_ && primary.kept_end == 0);
  std::memmove(coefficients(0) + kLaneStart + 1, coefficients(0) + primary.origin,
               begun * sizeof(int16_t));
  // Lanes that it has run into without joining would hold the window back.
  if (!BitWindow::has_room_for(primary.point.position)) busy_lanes_ = 1;
  const uint32_t join_at = busy_lanes_ > 1 ? primary.join_at : UINT32_MAX;
  begin_lane(0, primary.point.position, begun);
  primary.join_at = join_at;
  return Outcome::kGoOn;
}

// Only what follows an MCU shows whether its last block has ended where it should.
bool FastDecoder::hand_over_followed_mcus() {
  return hand_over((std::max(lane(0).pending(), 1U) - 1) / mcu_size_, true);
}

// Gives the sink the primary lane's next MCUs. False if they are damaged.
bool FastDecoder::hand_over(uint32_t mcu_count, bool has_next) {
  if (mcu_count == 0) return true;
  Lane& primary = lane(0);
  JP_ASSERT(mcu_count <= mcus_wanted_ - mcus_done_ && mcu_count * mcu_size_ <= primary.pending());
  int16_t* blocks = coefficients(0) + primary.origin;
  if (sink_->keeps()) {
    kept_.push_back({order_[0], primary.origin, mcu_count});
    primary.kept_end = primary.origin += mcu_count * mcu_size_;
    mcus_done_ += mcu_count;
    return sink_->take_tagged(blocks, mcu_count, has_next);
  }
  if (!pass_and_clear(blocks, mcu_count, has_next, *sink_)) return false;
  primary.origin += mcu_count * mcu_size_;
  mcus_done_ += mcu_count;
  return true;
}

bool FastDecoder::release(TaggedSink& sink) {
  for (const auto [index, origin, mcus] : kept_) {
    if (!pass_and_clear(memory_->coefficients(index) + origin, mcus, false, sink)) return false;
  }
  kept_.clear();
  for (Lane& each : lanes_) each.kept_end = 0;
  return true;
}

// It takes a few MCUs at a time, so that they are cleared while they are in the L1 cache.
bool FastDecoder::pass_and_clear(int16_t* blocks, uint32_t mcu_count, bool has_next,
                                 TaggedSink& sink) const {
  const uint32_t at_once = mcus_per_handover(mcu_size_ / kBlockSize);
  for (uint32_t first = 0; first < mcu_count; first += at_once) {
    const uint32_t count = std::min(at_once, mcu_count - first);
    if (!sink.take_tagged(blocks, count, has_next || first + count < mcu_count)) return false;
    blocks = std::fill_n(blocks, count * mcu_size_, 0);
  }
  return true;
}

}  // namespace jetpeg
