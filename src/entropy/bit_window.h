#pragma once

#include <vector>

#include "entropy/coefficients.h"
#include "entropy/lane_loop.h"

namespace jetpeg {

// A sliding stretch of a scan's data, without its stuffed zeros. Each marker becomes a run of one
// bits that is too long for any symbol, so a lane stops there and the loop needs no check for it.
class BitWindow {
 public:
  static constexpr uint32_t kMarkerBits = 48;

  struct Marker {
    uint32_t position;  // of its one bits
    bool is_last;       // not the restart marker that was due: the data ends here
    size_t file_offset;
  };

  void start(Bytes file, const Scan& scan, const EntropyKernels& kernels, LaneMemory& memory);

  // Whether `fill` can reach `position` without a `slide` first.
  [[nodiscard]] static bool has_room_for(uint32_t position) {
    return position / 8 + 2 * kBurstBytes + kReadAhead + 2 * kUnstuffSlack <= kBitBytes;
  }

  // Makes a burst from `position` safe, if that is no further than `end()`.
  void fill(uint32_t position) {
    if (position / 8 + kBurstBytes > filled_ && end_ == UINT32_MAX)
      unstuff_to(position / 8 + kBurstBytes + kReadAhead);
  }

  // Drops what lies before `position`, and returns by how many bits all positions have fallen.
  uint32_t slide(uint32_t position);

  // Where the data ends, once that has been seen.
  [[nodiscard]] uint32_t end() const { return end_; }

  // A guess at the bits after `position`, which counts all the rest of the file until the end is
  // seen.
  [[nodiscard]] uint64_t bits_after(uint32_t position) const;

  // The first marker whose bits are not all before `position`, or null.
  [[nodiscard]] const Marker* marker_from(uint32_t position) const;

  // For a scan whose last MCU ends at `position`.
  [[nodiscard]] ScanEnd finish(uint32_t position) const;

  [[nodiscard]] size_t scratch_bytes() const { return markers_.capacity() * sizeof(Marker); }

 private:
  static constexpr size_t kReadAhead = 512;

  void unstuff_to(size_t size);
  void pass_ff();

  Bytes file_;
  const EntropyKernels* kernels_ = nullptr;
  uint8_t* bytes_ = nullptr;
  size_t read_ = 0;    // in the file
  size_t filled_ = 0;  // in `bytes_`
  uint32_t end_ = 0;
  bool has_restarts_ = false;
  uint32_t next_restart_ = 0;
  std::vector<Marker> markers_;
};

}  // namespace jetpeg
