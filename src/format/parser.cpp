#include "format/parser.h"

#include <numeric>

#include "format/file_type.h"
#include "format/marker_search.h"
#include "format/segment.h"

namespace jetpeg {
namespace {

using namespace marker;  // NOLINT(google-build-using-namespace): all of this file is about them

static_assert(kGraySpace == +JETPEG_COLOR_GRAY && kYccSpace == +JETPEG_COLOR_YCBCR &&
              kRgbSpace == +JETPEG_COLOR_RGB && kCmykSpace == +JETPEG_COLOR_CMYK &&
              kYcckSpace == +JETPEG_COLOR_YCCK && k601Space == +JETPEG_COLOR_BT601 &&
              k709Space == +JETPEG_COLOR_BT709);

[[noreturn]] void refuse_marker(uint8_t marker) {
  if (jp_is_hierarchical_marker(marker))
    fail(JETPEG_ERROR_UNSUPPORTED, "hierarchical JPEG is not supported");
  if (marker == kJpegLsFrame) fail(JETPEG_ERROR_UNSUPPORTED, "JPEG-LS is not supported");
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  broken("unexpected marker FF ", kDigits.substr(marker >> 4, 1), kDigits.substr(marker & 15, 1));
}

}  // namespace

Parser::Parser(Bytes file, const ParserOptions& options) : options_(options) {
  if (!options.tables.empty()) {
    find_start_marker(file, options.is_lenient);  // another type of file is the fault to report
    read_separate_tables();
  }
  file_ = file;
  read_header();
}

Parser::Parser(const Tables& tables, bool is_lenient)
    : options_{.is_lenient = is_lenient}, is_complete_(false), scan_count_(1), tables_(tables) {}

void Parser::extend(const Input& input, size_t dropped) {
  for (Bytes* part : {&metadata_.exif, &metadata_.xmp, &metadata_.comment}) {
    *part = dropped != 0 || part->empty()
                ? Bytes{}
                : input.bytes.subspan(part->data() - file_.data(), part->size());
  }
  file_ = input.bytes;
  is_complete_ = input.is_complete;
  position_ = after_dropping(position_, dropped);
  scan_.data_offset = after_dropping(scan_.data_offset, dropped);
  search_.drop(dropped);
}

bool Parser::read_header() {
  for (;;) {
    if (place_ != Place::kInHeader && !find_start()) return false;
    if (read_to_scan()) break;
    if (is_waiting_) return false;
    if ((warnings_ & JETPEG_WARNING_TRUNCATED) != 0)
      broken("the file is cut off before its first scan");
    // A stream of tables alone may come before the image (T.81 B.5).
    if (frame_.component_count != 0 || !options_.is_lenient)
      broken("the image ends before its first scan");
    place_ = Place::kBetweenStreams;
  }
  place_ = Place::kPastHeader;
  const auto& parts = frame_.components;
  frame_.color_space = jp_choose_color_space(
      &marks_, frame_.component_count, parts[0].id << 16 | parts[1].id << 8 | parts[2].id,
      frame_.precision, frame_.process == JETPEG_PROCESS_LOSSLESS);
  has_one_scan_ = frame_.process != JETPEG_PROCESS_PROGRESSIVE &&
                  scan_.component_count == frame_.component_count;
  return true;
}

// False if it has to wait.
bool Parser::find_start() {
  if (place_ == Place::kBetweenStreams) {
    const uint8_t marker = next_marker();
    if (is_waiting_) return false;
    if (marker != kStartOfImage) broken("the image ends before its first scan");
    start_stream();
  } else {
    is_waiting_ = !is_complete_ && !shows_type(file_);
    if (is_waiting_) return false;
    position_ = find_start_marker(file_, options_.is_lenient) + 2;
    if (position_ != 2) warnings_ |= JETPEG_WARNING_STRAY_BYTES;
  }
  place_ = Place::kInHeader;
  return true;
}

void Parser::read_separate_tables() {
  file_ = options_.tables;
  if (next_marker() != kStartOfImage)
    broken("the separate tables do not start with the bytes FF D8");
  if (read_to_scan() || frame_.component_count != 0) broken("the separate tables hold an image");
  if ((warnings_ & JETPEG_WARNING_TRUNCATED) != 0) broken("the separate tables are cut off");
  start_stream();
  metadata_ = {};
  if (options_.segments != nullptr) options_.segments->clear();
}

// Only quantisation and Huffman tables outlast a stream, as in libjpeg-turbo's get_soi.
void Parser::start_stream() {
  restart_interval_ = 0;
  conditioning_slots_ = {};
  marks_.has_jfif = marks_.has_adobe = false;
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
    // The picture is whole, so the warning below is enough.
  }
  warnings_ |= JETPEG_WARNING_STRAY_BYTES;
}

bool Parser::read_to_scan() try {
  // After EXIF data or stray bytes, a second SOI probably starts a preview in a damaged segment.
  const auto is_at_clean_start = [this] {
    return options_.is_lenient && frame_.component_count == 0 && metadata_.exif.empty() &&
           (warnings_ & JETPEG_WARNING_STRAY_BYTES) == 0;
  };
  for (;;) {
    JP_ASSERT(position_ <= file_.size());
    const uint8_t marker = next_marker();
    if (marker == kEndOfImage || !has_segment(marker)) return false;
    if (marker == kStartOfScan) {
      read_scan();
      return true;
    }
    if (marker == kHuffmanTables) {
      read_huffman_tables();
    } else if (marker == kQuantTables) {
      read_quant_tables();
    } else if (marker == kRestartInterval) {
      Segment segment = read_segment("restart interval");  // T.81 B.2.4.4
      segment.expect_left(2);
      restart_interval_ = segment.word();
    } else if (jp_is_app_marker(marker) || marker == kComment) {
      read_metadata(marker);
    } else if (marker == kArithmeticConditioning) {
      read_conditioning();
    } else if (marker == kNumberOfLines) {
      read_segment("skipped");
    } else if (jp_is_frame_marker(marker)) {
      read_frame(marker);
    } else if (marker == kStartOfImage && is_at_clean_start()) {
      warnings_ |= JETPEG_WARNING_STRAY_BYTES;
      start_stream();
    } else if (marker != kTemporary && !jp_is_restart_marker(marker)) {
      refuse_marker(marker);
    }
  }
} catch (const Failure&) {
  // A segment that is cut off reads as nonsense, and the cut is the fault to report.
  if ((warnings_ & JETPEG_WARNING_TRUNCATED) == 0) throw;
  return false;
}

// Any number of FF bytes may come before a marker (T.81 B.1.1.2). It gives EOI if it has to wait.
uint8_t Parser::next_marker() {
  is_waiting_ = false;
  bool after_ff = false;
  while (position_ < file_.size()) {
    const uint8_t byte = file_[position_++];
    if (byte != 0xFF) {
      if (after_ff && byte != 0) return byte;
      warnings_ |= JETPEG_WARNING_STRAY_BYTES;
    }
    after_ff = byte == 0xFF;
  }
  if (is_complete_) {
    warnings_ |= JETPEG_WARNING_TRUNCATED;
  } else {
    is_waiting_ = true;
    position_ -= after_ff ? 1 : 0;
  }
  return kEndOfImage;
}

// Whether all that goes with the marker has come. If not, it steps back before the marker.
bool Parser::has_segment(uint8_t marker) {
  constexpr size_t kDnlBytes = 6;
  const bool stands_alone =
      marker < kFirstFrame || (marker >= kFirstRestart && marker < kStartOfScan);
  if (is_complete_ || stands_alone) return true;
  size_t end = position_ + 2;
  if (end <= file_.size()) end = position_ + std::max(file_[end - 2] * 256U + file_[end - 1], 2U);
  if (end <= file_.size() && marker == kStartOfScan && needs_dnl())
    end = search_.find(input(), end).value_or(file_.size()) + kDnlBytes;
  is_waiting_ = end > file_.size();
  if (is_waiting_) position_ -= 2;
  return !is_waiting_;
}

Parser::Segment Parser::read_segment(const char* name) {
  const Segment segment(file_, position_, name, warnings_);
  position_ = std::min(segment.end(), file_.size());
  return segment;
}

// T.81 B.2.2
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
  if (!jp_is_precision(frame_.process, frame_.precision))
    broken("samples cannot have ", frame_.precision, " bits");
  if (count > kMaxComponents)
    fail(JETPEG_ERROR_UNSUPPORTED, count, " components are not supported");

  frame_.component_count = count;
  for (Component& component : std::span(frame_.components.data(), count)) {
    component.id = segment.byte();
    const uint32_t factors = segment.byte();
    component.h = factors >> 4;
    component.v = factors & 15;
    component.quant_slot = segment.byte();
    if (!jp_is_sampling_factor(component.h) || !jp_is_sampling_factor(component.v))
      broken("sampling factors ", component.h, "x", component.v, " are outside 1 to 4");
  }
  lay_out_frame(frame_);
}

// T.81 B.2.4.1. The high half of `kind` says whether the values have 16 bits.
void Parser::read_quant_tables() {
  for (Segment segment = read_segment("quantisation table"); segment.left() != 0;) {
    const uint32_t kind = segment.byte();
    const uint32_t slot = kind & 15;
    if (slot >= kTableSlots) broken("a quantisation table has number ", slot);
    QuantTable& table = tables_.quant[slot].emplace();
    if (kind >> 4 != 0) {
      for (uint16_t& value : table) value = static_cast<uint16_t>(segment.word());
    } else {
      std::array<uint8_t, kBlockSize> values;
      segment.read(values);
      std::ranges::copy(values, table.begin());
    }
  }
}

// T.81 B.2.4.2
void Parser::read_huffman_tables() {
  for (Segment segment = read_segment("Huffman table"); segment.left() != 0;) {
    const uint32_t kind = segment.byte();
    if (kind >> 4 > 1 || (kind & 15) >= kTableSlots)
      broken("a Huffman table has class ", kind >> 4, ", number ", kind & 15);
    HuffmanSpec& spec = tables_.huffman[kind >> 4][kind & 3].emplace();
    segment.read(spec.counts);
    const size_t total = std::accumulate(spec.counts.begin(), spec.counts.end(), size_t{0});
    if (total > spec.symbols.size()) broken("a Huffman table has ", total, " codes");
    segment.read(std::span(spec.symbols).first(total));
  }
}

// T.81 B.2.4.3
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

void Parser::read_metadata(uint8_t marker) {
  Segment segment = read_segment("application");
  const Bytes payload = segment.rest();
  if (options_.segments != nullptr) options_.segments->push_back({marker, payload});
  std::array<uint8_t, kMostMarkBytes> head{};
  const auto size = static_cast<uint32_t>(std::min(segment.left(), head.size()));
  segment.read(std::span(head).first(size));
  if (jp_read_color_marks(&marks_, marker, head.data(), size)) {
    metadata_.density = {head[7], head[8] * 256U + head[9], head[10] * 256U + head[11]};
  } else if (marker == kExifOrXmp) {
    if (metadata_.exif.empty()) metadata_.exif = after_name(payload, kExifName);
    if (const Bytes xmp = after_name(payload, kXmpName); !xmp.empty()) metadata_.xmp = xmp;
  } else if (marker == kIcc && options_.icc_chunks != nullptr) {
    const Bytes chunk = after_name(payload, kIccName);
    if (!chunk.empty()) options_.icc_chunks->push_back(chunk);
  } else if (marker == kComment && metadata_.comment.empty()) {
    if (!as_text(payload).starts_with(kBt601Comment)) metadata_.comment = payload;
  }
}

uint32_t Parser::scan_count() const {
  if (!scan_count_) scan_count_ = has_one_scan_ ? 1 : count_scans(file_, scan_.data_offset);
  return *scan_count_;
}

std::vector<uint8_t> read_icc(Bytes file, Bytes tables) {
  std::vector<Bytes> chunks;
  const Parser parser(file, {.tables = tables, .icc_chunks = &chunks});
  return join_icc_chunks(std::move(chunks));
}

}  // namespace jetpeg
