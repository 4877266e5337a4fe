// The restart intervals of a scan that a crop needs, copied together as a scan of their own.
//
// Each interval starts afresh (T.81 E.1.4). While all markers before it are right, it therefore
// decodes as it would in the whole scan, damaged or not. Every device decodes the same excerpt, so
// all give the same warnings.
#pragma once

#include "entropy/mcu_sink.h"
#include "format/parser.h"
#include "plan/region.h"

namespace jetpeg {

class ScanExcerpt {
 public:
  // About how many MCUs `select` would take, without reading the data.
  static uint64_t estimate_mcus(const Scan& scan, const Region& mcus);

  // For an image of one scan. False if there is little to skip, or if a marker on the way is wrong.
  bool select(const Parser& parser, const Region& mcus);

  // One row of MCUs. Its tables are the parser's.
  [[nodiscard]] const Scan& scan() const { return scan_; }
  [[nodiscard]] Bytes data() const { return data_; }
  // Leaves out those of the last interval that lie below the crop.
  [[nodiscard]] uint32_t wanted_mcus() const { return wanted_mcus_; }
  // Where the whole scan ends in the file, if the crop reaches its last row.
  [[nodiscard]] size_t scan_end() const { return scan_end_; }
  // The excerpt's number for one of the MCUs that were selected.
  [[nodiscard]] uint32_t number_of(uint32_t mcu) const;

  // Passes the excerpt's MCUs on under their numbers in the whole scan.
  class Renumberer final : public McuSink {
   public:
    Renumberer(const ScanExcerpt& excerpt, McuSink& sink) : excerpt_(excerpt), sink_(sink) {}
    void take(const int16_t* blocks, uint32_t first, uint32_t count) override;

   private:
    const ScanExcerpt& excerpt_;
    McuSink& sink_;
    size_t run_ = 0;
  };

 private:
  // Neighbouring intervals, as MCUs of the whole scan, and the excerpt's number for the first.
  struct Run {
    uint32_t first, end, number;
  };

  void list_runs(const Scan& scan, const Region& mcus);
  bool copy_runs(Bytes file, const Scan& scan, bool finds_end);

  Scan scan_;
  ScratchVector<Run> runs_;
  ScratchVector<uint8_t> data_;
  uint32_t wanted_mcus_ = 0;
  size_t scan_end_ = 0;
};

}  // namespace jetpeg
