// The parser's reading of a scan header (T.81 B.2.3), and of the tables that it selects.
#include "format/marker_search.h"
#include "format/segment.h"
#include "format/standard_tables.h"

namespace jetpeg {

void Parser::read_scan() {
  if (frame_.component_count == 0) broken("a scan comes before the frame header");
  Segment segment = read_segment("scan");
  scan_ = {};
  scan_.component_count = segment.byte();
  if (scan_.component_count < 1 || scan_.component_count > kMaxComponents)
    broken("a scan has ", scan_.component_count, " components");
  segment.expect_left(size_t{2} * scan_.component_count + 3);
  std::array<uint32_t, kMaxComponents> table_slots{};
  for (uint32_t i = 0; i < scan_.component_count; ++i) {
    scan_.components[i].index = find_scan_component(segment.byte(), i);
    table_slots[i] = segment.byte();
  }
  scan_.band_first = segment.byte();
  scan_.band_last = segment.byte();
  const uint32_t shifts = segment.byte();
  scan_.previous_shift = shifts >> 4;
  scan_.shift = shifts & 15;
  scan_.restart_interval = restart_interval_;
  scan_.data_offset = position_;
  scan_.starts_in_end_marker = (segment.end() - position_) % 2 != 0;
  if (needs_dnl()) find_height();
  lay_out_scan(frame_, scan_);
  if (scan_.blocks_per_mcu > kMaxBlocksPerMcu)
    broken("an MCU has ", scan_.blocks_per_mcu, " blocks, and at most 10 are allowed");

  const bool is_lossless = frame_.process == JETPEG_PROCESS_LOSSLESS;
  if (is_lossless) {
    check_lossless_scan();
  } else {
    check_scan_band();
  }
  for (uint32_t i = 0; i < scan_.component_count; ++i) {
    if (!is_lossless) latch_quant(scan_.components[i].index);
    choose_tables(scan_.components[i], table_slots[i] >> 4, table_slots[i] & 15);
  }
  JP_ASSERT(scan_.data_offset <= file_.size() && scan_.band_last < kBlockSize);
}

// Scanners that do not know a page's length yet write 0, or else 65535. Up to its
// JPEG_MAX_DIMENSION, libjpeg-turbo believes the frame header whatever a DNL marker says.
bool Parser::needs_dnl() const {
  return place_ != Place::kPastHeader && frame_.component_count != 0 &&
         (frame_.height == 0 || (frame_.height > 65500 && options_.is_lenient));
}

// From the DNL segment after the first scan (T.81 B.2.5).
void Parser::find_height() {
  const Bytes dnl = file_.subspan(find_scan_end(file_, position_));
  const bool is_there =
      dnl.size() >= 6 && dnl[1] == marker::kNumberOfLines && dnl[2] == 0 && dnl[3] == 4;
  const uint32_t height = is_there ? uint32_t{dnl[4]} << 8 | dnl[5] : 0;
  if (height == 0) {
    if (frame_.height != 0) return;
    broken(is_there ? "the height in the DNL marker is 0"
                    : "the height is 0, and no DNL marker follows the first scan");
  }
  frame_.height = height;
  frame_.has_dnl_height = true;
  lay_out_frame(frame_);
}

void Parser::choose_tables(ScanComponent& component, uint32_t dc_slot, uint32_t ac_slot) {
  component.dc_slot = dc_slot;
  component.ac_slot = ac_slot;
  if (frame_.coding == JETPEG_CODING_ARITHMETIC) {
    const Conditioning& dc = conditioning_slots_[dc_slot];
    component.conditioning = {static_cast<uint8_t>(dc_slot), static_cast<uint8_t>(ac_slot),
                              dc.dc_lower, dc.dc_upper, conditioning_slots_[ac_slot].ac_split};
    return;
  }
  // A scan that refines DC values has bare bits, and needs no table.
  if (scan_.band_last == 0 ? scan_.previous_shift == 0 : scan_.band_first == 0)
    component.dc_table = huffman_table(false, dc_slot);
  if (scan_.band_last != 0) component.ac_table = huffman_table(true, ac_slot);
}

void Parser::check_lossless_scan() const {
  if (scan_.band_first < 1 || scan_.band_first > 7) {
    broken("a lossless scan has predictor ", scan_.band_first);
  }
  if (scan_.band_last != 0 || scan_.previous_shift != 0) broken("a lossless scan has a band");
  if (scan_.shift >= frame_.precision) {
    broken("a lossless scan drops ", scan_.shift, " of ", frame_.precision, " bits");
  }
  if (scan_.restart_interval % scan_.mcus_across != 0) {
    broken("a lossless scan restarts inside a row");
  }
}

// Some files give all components one id, so an id means the first component not yet in the scan.
uint32_t Parser::find_scan_component(uint32_t id, uint32_t found_so_far) const {
  const std::span found(scan_.components.data(), found_so_far);
  for (uint32_t index = 0; index < frame_.component_count; ++index) {
    if (frame_.components[index].id == id &&
        std::ranges::find(found, index, &ScanComponent::index) == found.end()) {
      return index;
    }
  }
  broken("a scan names component ", id, ", which the frame lacks");
}

// A progressive scan has the limits of libjpeg-turbo's start_pass_phuff_decoder.
void Parser::check_scan_band() {
  if (frame_.process != JETPEG_PROCESS_PROGRESSIVE) {
    if (scan_.band_first != 0 || scan_.band_last != 63 || scan_.previous_shift + scan_.shift != 0) {
      warnings_ |= JETPEG_WARNING_ODD_HEADER;
    }
    scan_.band_first = scan_.previous_shift = scan_.shift = 0;
    scan_.band_last = 63;
    return;
  }
  const bool band_fits = scan_.band_first == 0
                             ? scan_.band_last == 0
                             : scan_.band_first <= scan_.band_last &&
                                   scan_.band_last < kBlockSize && scan_.component_count == 1;
  const bool shifts_fit =
      scan_.shift <= 13 && (scan_.previous_shift == 0 || scan_.previous_shift == scan_.shift + 1);
  if (!band_fits || !shifts_fit) {
    broken("a progressive scan has band ", scan_.band_first, " to ", scan_.band_last,
           " and bit positions ", scan_.previous_shift, " to ", scan_.shift);
  }
}

// A component keeps the table of its first scan, as in libjpeg-turbo's latch_quant_tables.
void Parser::latch_quant(uint32_t component) {
  if (quant_latched_[component]) return;
  const uint32_t slot = frame_.components[component].quant_slot;
  if (slot >= kTableSlots) broken("a component names quantisation table ", slot);
  const std::optional<QuantTable>& table = tables_.quant[slot];
  if (!table) broken("quantisation table ", slot, " is missing");
  quant_[component] = *table;
  quant_latched_[component] = true;
}

const HuffmanSpec* Parser::huffman_table(bool is_ac, uint32_t slot) {
  if (slot >= kTableSlots) broken("a scan names Huffman table ", slot);
  if (const std::optional<HuffmanSpec>& table = tables_.huffman[is_ac ? 1 : 0][slot]) {
    const uint32_t largest_size = frame_.process == JETPEG_PROCESS_LOSSLESS ? 16 : kLargestDcSize;
    const int32_t free_words = jp_count_free_words(table->counts.data());
    uint8_t largest = 0;
    if (!is_ac) {
      for (const uint8_t symbol : table->symbols) largest = std::max(largest, symbol);
    }
    const bool has_odd_size = largest > largest_size;
    if (free_words < (options_.is_lenient ? 0 : 1))
      broken("a Huffman table has more codes than its lengths allow");
    if (has_odd_size && !options_.is_lenient) broken("a DC table has a size above ", largest_size);
    if (free_words == 0 || has_odd_size) scan_.has_odd_tables = true;
    return &*table;
  }
  if (slot >= kDefaultTableSlots)
    broken(is_ac ? "AC" : "DC", " Huffman table ", slot, " is missing");
  return &standard_huffman_table(is_ac, slot == 1);
}

}  // namespace jetpeg
