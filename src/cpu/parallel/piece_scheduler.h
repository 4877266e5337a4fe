#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "entropy/sequential/piece_decoder.h"

namespace jetpeg {

// Deals a scan out to threads in pieces, and passes each piece's end on to the next. Only running
// threads hold pieces, and each waits only for earlier ones, so it cannot deadlock.
class PieceScheduler {
 public:
  // A piece is to hold about `piece_blocks` blocks.
  PieceScheduler(Bytes file, const Scan& scan, uint32_t mcu_count, uint32_t piece_blocks)
      : file_(file),
        scan_(scan),
        mcu_count_(mcu_count),
        piece_blocks_(piece_blocks),
        reached_{{scan.data_offset, 0, 0}},
        unclaimed_(scan.data_offset),
        piece_bytes_(divide_up(bytes_for_piece(file.size() - scan.data_offset, count_mcus(scan)),
                               kFirstPieceDivisor)) {}

  [[nodiscard]] uint32_t mcu_count() const { return mcu_count_; }

  // This and `wait_for_start` return nothing once the scan is done or given up.
  std::optional<Piece> claim() {
    const std::lock_guard lock(mutex_);
    if (is_over_ || unclaimed_ == file_.size()) return std::nullopt;
    const size_t begin = unclaimed_;
    const size_t left = file_.size() - begin;
    // Pieces get shorter near the end, so that threads finish together.
    const size_t bytes = std::clamp(left / 3, divide_up(piece_bytes_, 3), piece_bytes_);
    unclaimed_ = left <= 2 * kLastPieceBytes
                     ? file_.size()
                     : split_from(begin + std::min(bytes, left - kLastPieceBytes));
    JP_ASSERT(begin < unclaimed_);
    if (begin == reached_.boundary.offset || unclaimed_ == file_.size())
      return Piece{begin, unclaimed_, std::nullopt};
    const size_t warm_up = begin - std::min(kWarmUpBytes, begin - scan_.data_offset);
    return Piece{begin, unclaimed_, std::min(split_from(warm_up), begin)};
  }

  std::optional<ResumePoint> wait_for_start(const Piece& piece) {
    const auto can_go_on = [&] { return is_over_ || reached_.boundary.offset == piece.begin; };
    std::unique_lock lock(mutex_);
    // Most waits are shorter than it takes to wake a thread.
    for (int tries = 0; tries < kTriesBeforeSleep && !can_go_on(); ++tries) {
      lock.unlock();
      std::this_thread::yield();
      lock.lock();
    }
    has_moved_.wait(lock, can_go_on);
    return is_over_ ? std::nullopt : std::optional(reached_);
  }

  void pass_on(const ResumePoint& end) {
    if (end.mcu == mcu_count_) return stop();
    std::unique_lock lock(mutex_);
    JP_ASSERT(reached_.mcu <= end.mcu && end.mcu < mcu_count_);
    JP_ASSERT(reached_.boundary.offset < end.boundary.offset);
    const size_t bytes = end.boundary.offset - reached_.boundary.offset;
    piece_bytes_ = std::min(2 * piece_bytes_, bytes_for_piece(bytes, end.mcu - reached_.mcu));
    reached_ = end;
    lock.unlock();
    has_moved_.notify_all();
  }

  void stop() {
    const std::lock_guard lock(mutex_);
    is_over_ = true;
    has_moved_.notify_all();
  }

 private:
  static constexpr int kTriesBeforeSleep = 256;
  // On photos, about 99 speculations in 100 synchronise within this.
  static constexpr size_t kWarmUpBytes = 768;
  // The last piece is never decoded speculatively, so it is short.
  static constexpr size_t kLastPieceBytes = 1024;
  // A piece with too many blocks holds the others up, and pictures often begin with sky, which has
  // many in few bytes. So pieces start short, and then at most double.
  static constexpr size_t kFirstPieceDivisor = 4;
  static constexpr size_t kLeastBitsPerBlock = 4, kMostBitsPerBlock = 1024;

  // The length of a piece in data that takes `bytes` for `mcus`.
  [[nodiscard]] size_t bytes_for_piece(size_t bytes, uint32_t mcus) const {
    const size_t bits_per_block = bytes * 8 / (size_t{mcus} * scan_.blocks_per_mcu + 1);
    return piece_blocks_ * std::clamp(bits_per_block, kLeastBitsPerBlock, kMostBitsPerBlock) / 8;
  }

  // A split (see BitWindow) may not follow an FF.
  [[nodiscard]] size_t split_from(size_t offset) const {
    while (offset < file_.size() && file_[offset - 1] == 0xFF) ++offset;
    return std::min(offset, file_.size());
  }

  const Bytes file_;
  const Scan& scan_;
  const uint32_t mcu_count_, piece_blocks_;

  std::mutex mutex_;
  std::condition_variable has_moved_;
  ResumePoint reached_;
  size_t unclaimed_;  // the first byte that is in no piece yet
  size_t piece_bytes_;
  bool is_over_ = false;
};

}  // namespace jetpeg
