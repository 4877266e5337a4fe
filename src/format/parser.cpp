#include "format/parser.h"

#include <algorithm>
#include <string_view>

#include "base/failure.h"
#include "format/file_type.h"
#include "format/layout.h"
#include "format/marker_search.h"
#include "format/markers.h"
#include "format/standard_tables.h"

namespace jetpeg {
namespace {

using namespace marker;  // NOLINT(google-build-using-namespace): all of this file is about them

template <class... Parts>
[[noreturn]] void broken(const Parts&... parts) {
  fail(JETPEG_ERROR_BAD_HEADER, "broken header: ", parts...);
}

[[noreturn]] void refuse_marker(uint8_t marker) {
  if (marker == kHierarchy ||
      (marker < kLastFrame + 1 && marker >= kFirstFrame && (marker & 4) != 0)) {
    fail(JETPEG_ERROR_UNSUPPORTED, "hierarchical JPEG is not supported");
  }
  if (marker == kJpegLsFrame) fail(JETPEG_ERROR_UNSUPPORTED, "JPEG-LS is not supported");
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  broken("unexpected marker FF ", kDigits.substr(marker >> 4, 1), kDigits.substr(marker & 15, 1));
}

// The 16-bit patterns that start with none of its codes. Negative if the codes do not fit.
int32_t count_free_words(const HuffmanSpec& spec) {
  int32_t free_words = 1;
  for (const int32_t count : spec.counts) free_words = 2 * free_words - count;
  return free_words;
}

// Scanners that do not know a page's length yet write 0, or else 65535. Up to this height,
// libjpeg-turbo believes the frame header whatever a DNL marker says.
constexpr uint32_t kMostTrustedHeight = 65500;

}  // namespace

// A marker segment's bytes. Past the file's end they read as end markers, as in libjpeg-turbo,
// which therefore still decodes a file that is cut in a segment's last bytes.
class Parser::Segment {
 public:
  Segment(Bytes file, size_t start, const char* name, uint32_t& warnings)
      : file_(file), next_(start), name_(name), warnings_(warnings) {
    const uint32_t length = word();
    end_ = start + std::max(length, 2U);
  }

  uint8_t byte() {
    if (next_ == end_) broken("the ", name_, " segment is too short");
    const size_t at = next_++;
    if (at < file_.size()) return file_[at];
    warnings_ |= JETPEG_WARNING_TRUNCATED;
    return (at - file_.size()) % 2 == 0 ? 0xFF : kEndOfImage;
  }
  uint32_t word() {
    const uint32_t high = byte();
    return high << 8 | byte();
  }
  bool skip_text(std::string_view text) {
    return std::ranges::all_of(text,
                               [&](char letter) { return byte() == static_cast<uint8_t>(letter); });
  }
  // What the file holds of the rest.
  [[nodiscard]] Bytes rest() const {
    const size_t end = std::min(end_, file_.size());
    return file_.first(end).subspan(std::min(next_, end));
  }
  void expect_left(size_t bytes) const {
    if (left() != bytes) broken("the ", name_, " segment has the wrong length");
  }
  [[nodiscard]] size_t left() const { return end_ - next_; }
  [[nodiscard]] size_t end() const { return end_; }

 private:
  Bytes file_;
  size_t next_;
  size_t end_ = SIZE_MAX;
  const char* name_;
  uint32_t& warnings_;
};

Parser::Parser(Bytes file, const ParserOptions& options) : options_(options) {
  const size_t start = find_start_marker(file, options.is_lenient);
  if (!options.tables.empty()) read_separate_tables();
  file_ = file;
  position_ = start + 2;
  if (start != 0) warnings_ |= JETPEG_WARNING_STRAY_BYTES;
  while (!read_to_scan()) {
    if ((warnings_ & JETPEG_WARNING_TRUNCATED) != 0)
      broken("the file is cut off before its first scan");
    // A stream of tables alone may come before the image (T.81 B.5).
    if (frame_.component_count != 0 || !options.is_lenient || !pass_start_marker())
      broken("the image ends before its first scan");
  }
  frame_.color_space = choose_color_space();
  has_one_scan_ = frame_.process != JETPEG_PROCESS_PROGRESSIVE &&
                  scan_.component_count == frame_.component_count;
}

void Parser::read_separate_tables() {
  file_ = options_.tables;
  if (!pass_start_marker()) broken("the separate tables do not start with the bytes FF D8");
  if (read_to_scan() || frame_.component_count != 0) broken("the separate tables hold an image");
  if ((warnings_ & JETPEG_WARNING_TRUNCATED) != 0) broken("the separate tables are cut off");
  start_stream();
  metadata_ = {};
}

bool Parser::pass_start_marker() {
  if (next_marker() != kStartOfImage) return false;
  start_stream();
  return true;
}

// Only quantisation and Huffman tables last from one stream to the next, as in libjpeg-turbo.
void Parser::start_stream() {
  restart_interval_ = 0;
  conditioning_slots_ = {};
  has_jfif_ = false;
  adobe_transform_.reset();
}

bool Parser::next_scan(size_t position) try {
  position_ = position;
  return read_to_scan();
} catch (const Failure&) {
  if (!options_.is_lenient) throw;
  warnings_ |= JETPEG_WARNING_BAD_MARKER;
  return false;
}

void Parser::finish(size_t position) {
  position_ = position;
  try {
    if (!read_to_scan()) return;
  } catch (const Failure&) {
    // The picture is whole; the warning below covers it.
  }
  warnings_ |= JETPEG_WARNING_STRAY_BYTES;
}

bool Parser::read_to_scan() try {
  // After EXIF data or stray bytes, a second start is likely a preview's, in a damaged segment.
  const auto is_at_clean_start = [this] {
    return options_.is_lenient && frame_.component_count == 0 && metadata_.exif.empty() &&
           (warnings_ & JETPEG_WARNING_STRAY_BYTES) == 0;
  };
  for (;;) {
    const uint8_t marker = next_marker();
    if (marker == kEndOfImage) return false;
    if (marker == kStartOfScan) {
      read_scan();
      return true;
    }
    if (marker == kHuffmanTables) {
      read_huffman_tables();
    } else if (marker == kQuantTables) {
      read_quant_tables();
    } else if (marker == kRestartInterval) {
      read_restart_interval();
    } else if (marker >= kJfif && marker <= kLastApplication) {
      read_application_segment(marker);
    } else if (marker == kArithmeticConditioning) {
      read_conditioning();
    } else if (marker == kComment) {
      read_comment();
    } else if (marker == kNumberOfLines) {
      read_segment("skipped");
    } else if ((marker & 0xF4) == kFirstFrame && marker != 0xC8) {
      read_frame(marker);
    } else if (marker == kStartOfImage && is_at_clean_start()) {
      warnings_ |= JETPEG_WARNING_STRAY_BYTES;
      start_stream();
    } else if (marker != kTemporary && (marker < kFirstRestart || marker > kLastRestart)) {
      refuse_marker(marker);
    }
  }
} catch (const Failure&) {
  // What a cut-off segment seems to say is not the fault to report.
  if ((warnings_ & JETPEG_WARNING_TRUNCATED) == 0) throw;
  return false;
}

uint8_t Parser::next_marker() {
  for (bool after_ff = false; position_ < file_.size();) {
    const uint8_t byte = file_[position_++];
    if (byte != 0xFF) {
      if (after_ff && byte != 0) return byte;
      warnings_ |= JETPEG_WARNING_STRAY_BYTES;
    }
    after_ff = byte == 0xFF;
  }
  warnings_ |= JETPEG_WARNING_TRUNCATED;
  return kEndOfImage;
}

Parser::Segment Parser::read_segment(const char* name) {
  const Segment segment(file_, position_, name, warnings_);
  position_ = std::min(segment.end(), file_.size());
  return segment;
}

void Parser::read_frame(uint8_t marker) {
  if (frame_.component_count != 0) broken("there are two frame headers");
  Segment segment = read_segment("frame");
  frame_.process = marker & 3;
  frame_.coding = (marker & 8) != 0 ? JETPEG_CODING_ARITHMETIC : JETPEG_CODING_HUFFMAN;
  frame_.precision = segment.byte();
  frame_.height = segment.word();
  frame_.width = segment.word();
  const uint32_t count = segment.byte();
  segment.expect_left(size_t{3} * count);
  if (frame_.width == 0) broken("the width is 0");
  if (count == 0) broken("the frame has no components");
  if (frame_.process == JETPEG_PROCESS_LOSSLESS ? frame_.precision < 2 || frame_.precision > 16
                                                : frame_.precision != 8 && frame_.precision != 12) {
    broken("samples cannot have ", frame_.precision, " bits");
  }

  if (count > kMaxComponents)
    fail(JETPEG_ERROR_UNSUPPORTED, count, " components are not supported");

  frame_.component_count = count;
  const std::span components(frame_.components.data(), count);
  for (Component& component : components) {
    component.id = segment.byte();
    const uint32_t factors = segment.byte();
    component.h = factors >> 4;
    component.v = factors & 15;
    component.quant_slot = segment.byte();
    if (component.h < 1 || component.h > 4 || component.v < 1 || component.v > 4) {
      broken("sampling factors ", component.h, "x", component.v, " are outside 1 to 4");
    }
  }
  lay_out_frame(frame_);
}

void Parser::read_quant_tables() {
  for (Segment segment = read_segment("quantisation table"); segment.left() != 0;) {
    const uint32_t kind = segment.byte();
    const uint32_t slot = kind & 15;
    if (slot >= quant_slots_.size()) broken("a quantisation table has number ", slot);
    for (uint16_t& value : quant_slots_[slot].emplace()) {
      value = static_cast<uint16_t>(kind >> 4 != 0 ? segment.word() : segment.byte());
    }
  }
}

void Parser::read_huffman_tables() {
  for (Segment segment = read_segment("Huffman table"); segment.left() != 0;) {
    const uint32_t kind = segment.byte();
    if ((kind & ~0x13U) != 0)
      broken("a Huffman table has class ", kind >> 4, ", number ", kind & 15);
    HuffmanSpec& spec = huffman_slots_[kind >> 4][kind & 3].emplace();
    size_t total = 0;
    for (uint8_t& count : spec.counts) total += count = segment.byte();
    if (total > spec.symbols.size()) broken("a Huffman table has ", total, " codes");
    for (size_t i = 0; i < total; ++i) spec.symbols[i] = segment.byte();
  }
}

void Parser::read_conditioning() {
  for (Segment segment = read_segment("arithmetic conditioning"); segment.left() != 0;) {
    const uint32_t kind = segment.byte();
    const uint8_t bounds = segment.byte();
    if (kind >> 4 > 1 || (kind >> 4 == 0 && (bounds & 15) > bounds >> 4)) {
      broken("an arithmetic conditioning table is invalid");
    }
    Conditioning& slot = conditioning_slots_[kind & 15];
    if (kind >> 4 == 0) {
      slot.dc_lower = bounds & 15;
      slot.dc_upper = bounds >> 4;
    } else {
      slot.ac_split = bounds;
    }
  }
}

void Parser::read_restart_interval() {
  Segment segment = read_segment("restart interval");
  segment.expect_left(2);
  restart_interval_ = segment.word();
}

void Parser::read_application_segment(uint8_t marker) {
  using namespace std::string_view_literals;
  Segment segment = read_segment("application");
  if (marker == kJfif && segment.left() >= 14 && segment.skip_text("JFIF\0"sv)) {
    has_jfif_ = true;
    if (segment.byte() != 1) warnings_ |= JETPEG_WARNING_ODD_HEADER;
    segment.byte();  // the minor version
    metadata_.density = {segment.byte(), segment.word(), segment.word()};
  } else if (marker == kExifOrXmp) {
    if (metadata_.exif.empty()) metadata_.exif = after_name(segment.rest(), kExifName);
    const Bytes xmp = after_name(segment.rest(), kXmpName);
    if (!xmp.empty()) metadata_.xmp = xmp;
  } else if (marker == kIcc && options_.icc_chunks != nullptr) {
    const Bytes chunk = after_name(segment.rest(), kIccName);
    if (!chunk.empty()) options_.icc_chunks->push_back(chunk);
  } else if (marker == kSpiff) {
    constexpr size_t kColorAt = 12;
    const Bytes header = after_name(segment.rest(), "SPIFF\0"sv);
    if (header.size() > kColorAt) spiff_color_ = header[kColorAt];
  } else if (marker == kAdobe && segment.left() >= 12 && segment.skip_text("Adobe")) {
    for (int word = 0; word < 3; ++word) segment.word();  // version and flags
    adobe_transform_ = segment.byte();
  }
}

void Parser::read_comment() {
  const Bytes comment = read_segment("comment").rest();
  if (as_text(comment).starts_with("CS=ITU601")) {
    claims_bt601_ = true;
  } else if (metadata_.comment.empty()) {
    metadata_.comment = comment;
  }
  if (as_text(comment).starts_with("CREATOR: GPUJPEG")) is_from_gpujpeg_ = true;
}

void Parser::read_scan() {
  if (frame_.component_count == 0) broken("a scan comes before the frame header");
  Segment segment = read_segment("scan");
  const bool is_first = scan_.data_offset == 0;
  scan_ = {};
  scan_.component_count = segment.byte();
  if (scan_.component_count < 1 || scan_.component_count > kMaxComponents) {
    broken("a scan has ", scan_.component_count, " components");
  }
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
  const bool doubts_height = frame_.height > kMostTrustedHeight && options_.is_lenient;
  if (is_first && (frame_.height == 0 || doubts_height)) find_height();
  lay_out_scan(frame_, scan_);
  if (scan_.blocks_per_mcu > kMaxBlocksPerMcu) {
    broken("an MCU has ", scan_.blocks_per_mcu, " blocks, and at most 10 are allowed");
  }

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
}

void Parser::find_height() {
  const Bytes dnl = file_.subspan(find_scan_end(file_, position_));
  const bool is_there = dnl.size() >= 6 && dnl[1] == kNumberOfLines && dnl[2] == 0 && dnl[3] == 4;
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
  if (frame_.coding == JETPEG_CODING_ARITHMETIC) {
    const Conditioning& dc = conditioning_slots_[dc_slot];
    component.conditioning = {static_cast<uint8_t>(dc_slot), static_cast<uint8_t>(ac_slot),
                              dc.dc_lower, dc.dc_upper, conditioning_slots_[ac_slot].ac_split};
    return;
  }
  if (scan_.band_last == 0 ? scan_.previous_shift == 0 : scan_.band_first == 0) {
    component.dc_table = huffman_table(false, dc_slot);
  }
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

void Parser::latch_quant(uint32_t component) {
  if (quant_latched_[component]) return;
  const uint32_t slot = frame_.components[component].quant_slot;
  if (slot >= quant_slots_.size()) broken("a component names quantisation table ", slot);
  const std::optional<QuantTable>& table = quant_slots_[slot];
  if (!table) broken("quantisation table ", slot, " is missing");
  quant_[component] = *table;
  quant_latched_[component] = true;
}

const HuffmanSpec* Parser::huffman_table(bool is_ac, uint32_t slot) {
  const auto& slots = huffman_slots_[is_ac ? 1 : 0];
  if (slot >= slots.size()) broken("a scan names Huffman table ", slot);
  if (const std::optional<HuffmanSpec>& table = slots[slot]) {
    const uint32_t largest_size = frame_.process == JETPEG_PROCESS_LOSSLESS ? 16 : 15;
    const int32_t free_words = count_free_words(*table);
    const bool has_odd_size = !is_ac && std::ranges::max(table->symbols) > largest_size;
    if (free_words < (options_.is_lenient ? 0 : 1))
      broken("a Huffman table has more codes than its lengths allow");
    if (has_odd_size && !options_.is_lenient) broken("a DC table has a size above ", largest_size);
    if (free_words == 0 || has_odd_size) scan_.has_odd_tables = true;
    return &*table;
  }
  if (slot > 1) broken(is_ac ? "AC" : "DC", " Huffman table ", slot, " is missing");
  return &standard_huffman_table(is_ac, slot == 1);
}

// Of three colours, which alpha may follow, as SPIFF and GPUJPEG mark them.
uint32_t Parser::marked_color_space() const {
  if (frame_.component_count < 3) return JETPEG_COLOR_UNKNOWN;
  if (spiff_color_ == kSpiffRgb) return JETPEG_COLOR_RGB;
  if (frame_.precision == 8) {
    // FFmpeg writes that comment too, but its files keep the colours that libjpeg-turbo gives.
    if (spiff_color_ == kSpiffBt601 || (claims_bt601_ && is_from_gpujpeg_)) {
      return JETPEG_COLOR_BT601;
    }
    if (spiff_color_ == kSpiffBt709) return JETPEG_COLOR_BT709;
  }
  const bool has_alpha = frame_.component_count == 4 && spiff_color_ == kSpiffYcbcr;
  return has_alpha ? JETPEG_COLOR_YCBCR : JETPEG_COLOR_UNKNOWN;
}

uint32_t Parser::choose_color_space() {
  if (const uint32_t marked = marked_color_space()) return marked;
  const auto& components = frame_.components;
  switch (frame_.component_count) {
    case 1:
      return JETPEG_COLOR_GRAY;
    case 3:
      if (has_jfif_) return JETPEG_COLOR_YCBCR;
      if (adobe_transform_) {
        if (*adobe_transform_ > 1) warnings_ |= JETPEG_WARNING_ODD_HEADER;
        return *adobe_transform_ == 0 ? JETPEG_COLOR_RGB : JETPEG_COLOR_YCBCR;
      }
      return frame_.process == JETPEG_PROCESS_LOSSLESS ||
                     (components[0].id == 'R' && components[1].id == 'G' && components[2].id == 'B')
                 ? JETPEG_COLOR_RGB
                 : JETPEG_COLOR_YCBCR;
    case 4:
      if (adobe_transform_.value_or(0) == 0) return JETPEG_COLOR_CMYK;
      if (adobe_transform_ != 2) warnings_ |= JETPEG_WARNING_ODD_HEADER;
      return JETPEG_COLOR_YCCK;
    default:
      return JETPEG_COLOR_UNKNOWN;
  }
}

uint32_t Parser::scan_count() const {
  if (!scan_count_) scan_count_ = has_one_scan_ ? 1 : count_scans(file_, scan_.data_offset);
  return *scan_count_;
}

Bytes as_file(const void* data, size_t size) {
  refuse_if(data == nullptr && size != 0, "the data is null");
  return {static_cast<const uint8_t*>(data), size};
}

Bytes as_tables(jetpeg_bytes tables) {
  refuse_if(tables.data == nullptr && tables.size != 0, "the tables are null");
  return {static_cast<const uint8_t*>(tables.data), tables.size};
}

std::vector<uint8_t> read_icc(Bytes file, Bytes tables) {
  std::vector<Bytes> chunks;
  const Parser parser(file, {.tables = tables, .icc_chunks = &chunks});
  return join_icc_chunks(std::move(chunks));
}

}  // namespace jetpeg
