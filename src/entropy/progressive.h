#pragma once

#include "entropy/coefficients.h"
#include "format/parser.h"

namespace jetpeg {

// Progressive Huffman scans (T.81 annex G). One object serves image after image.
class ProgressiveDecoder {
 public:
  // `planes` are zeroed, and stay in place until `finish` returns.
  void start(const Frame& frame, const CoefficientPlanes& planes);

  // Adds the parser's current scan. Only the first `mcu_rows` of the frame's MCU rows are wanted:
  // with fewer than all, the rest of the data is passed over unread and unjudged.
  ScanEnd decode_scan(const Parser& parser, uint32_t mcu_rows);

  // After the last scan: estimates what missing scans would have brought, as libjpeg-turbo's block
  // smoothing does. It looks two block rows ahead, so the last two wanted MCU rows of a partly
  // decoded frame serve only as context.
  void finish(const Parser& parser, uint32_t mcu_rows);

  [[nodiscard]] size_t scratch_bytes() const;
};

}  // namespace jetpeg
