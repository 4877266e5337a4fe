#include "entropy/sequential/lane_tables.h"

#include <algorithm>

#include "base/assert.h"
#include "entropy/coefficients.h"

namespace jetpeg {
namespace {

// A pair's second symbol must be in the same block as its first. So the first may advance only this
// far, and the last indices of a block use a table of single symbols.
constexpr uint32_t kMaxFirstAdvance = 4;

enum Table : uint32_t { kDc, kAcPairs, kAcSingles, kTablesPerSet };

constexpr size_t table_start(uint32_t set, Table table) {
  return (set * kTablesPerSet + table) * kTableEntries;
}

constexpr size_t kNoEntry = table_start(LaneTables::kMaxSets, kDc);
constexpr uint8_t kSkipToBlockEnd = (kBlockSize - 1) * sizeof(int16_t);

// A code and what it means (T.81 F.2.2.1 and F.2.2.2).
struct Symbol {
  uint32_t code, code_length;
  uint32_t size;     // of the value that follows
  uint32_t advance;  // in coefficients
  int32_t tag;
  bool ends_block;

  [[nodiscard]] uint32_t length() const { return code_length + size; }
  // The *key* is the code and the value's first bit, which gives its sign.
  [[nodiscard]] uint32_t key_length() const { return code_length + (size != 0 ? 1 : 0); }
};

Symbol make_symbol(uint32_t code, uint32_t code_length, uint32_t byte, bool is_dc) {
  if (is_dc) return {code, code_length, byte, 1, kDcTag, false};
  const bool ends_block = (byte & 15) == 0 && byte != kZrl;
  return {code, code_length, byte & 15, ends_block ? 1 : (byte >> 4) + 1, 0, ends_block};
}

// For one symbol, the last value overwrites the first, so `first_value` can hold the key's length
// for add_pairs. The bias removes the code from the bits, and does T.81's EXTEND (figure F.12).
LaneEntry make_entry(const Symbol& symbol, bool is_positive) {
  const auto offset = static_cast<uint8_t>(symbol.advance * sizeof(int16_t));
  const int32_t lowest = is_positive ? 0 : 1 - (1 << symbol.size);
  return {static_cast<uint8_t>(symbol.length()),
          offset,
          offset,
          symbol.ends_block ? kSkipToBlockEnd : uint8_t{0},
          static_cast<int16_t>(symbol.key_length()),
          static_cast<uint16_t>(symbol.tag + lowest -
                                static_cast<int32_t>(symbol.code << symbol.size))};
}

// The subtable's index is the `bits` after those of the main table's.
constexpr LaneEntry link_to_subtable(size_t index, uint32_t bits = 0) {
  return {0,
          static_cast<uint8_t>(64 - kLookupBits - bits),
          0,
          0,
          static_cast<int16_t>(index),
          static_cast<uint16_t>((1U << bits) - 1)};
}

// As whole words, which the compiler would else store field by field.
void fill_entries(LaneEntry* entries, size_t count, LaneEntry entry) {
  const auto word = std::bit_cast<uint64_t>(entry);
  for (size_t i = 0; i < count; ++i)
    std::memcpy(static_cast<void*>(entries + i), &word, sizeof word);
}

// Builds tables of single symbols. Their subtables share the room behind the main tables; a symbol
// that finds none left stops the burst, and is decoded outside it.
class SinglesBuilder {
 public:
  explicit SinglesBuilder(LaneMemory& memory) : entries_(memory.entries.data()) {
    entries_[kNoEntry] = {};
    entries_[kIdleEntry] = {1, 0, 0, 0, 0, 0};
  }

  void build(const HuffmanSpec& spec, const HuffmanCode& code, bool is_dc, LaneEntry* table) {
    code_ = &code;
    table_ = table;
    // Codes rise with their length, so the short ones fill all before this.
    const size_t long_start = code.end[kLookupBits - 1] >> (16 - kLookupBits);
    fill_entries(table + long_start, kTableEntries - long_start, link_to_subtable(kNoEntry));
    for_each_code(spec, [&](uint32_t word, uint32_t length, uint32_t byte) {
      const Symbol symbol = make_symbol(word, length, byte, is_dc);
      if (symbol.size > kMaxValueBits) {
        if (length < kLookupBits) place_short(length, word, link_to_subtable(kNoEntry));
      } else if (symbol.size == 0) {
        place(symbol, word, make_entry(symbol, true));
      } else {
        place(symbol, word * 2, make_entry(symbol, false));
        place(symbol, word * 2 + 1, make_entry(symbol, true));
      }
    });
  }

 private:
  void place(const Symbol& symbol, uint32_t key, LaneEntry entry) {
    if (symbol.key_length() > kLookupBits)
      return place_long(symbol.key_length() - kLookupBits, key, entry);
    if (symbol.length() > kMaxEntryLength) {
      const size_t index = next_free_ != kIdleEntry ? next_free_++ : kNoEntry;
      if (index != kNoEntry) entries_[index] = entry;
      entry = link_to_subtable(index);
    }
    place_short(symbol.key_length(), key, entry);
  }

  void place_short(uint32_t key_length, uint32_t key, LaneEntry entry) {
    const uint32_t spare = kLookupBits - key_length;
    fill_entries(table_ + (key << spare), size_t{1} << spare, entry);
  }

  void place_long(uint32_t extra_bits, uint32_t key, LaneEntry entry) {
    LaneEntry& link = table_[key >> extra_bits];
    if (link.last_bias == 0) {
      // The last code with this prefix is the longest, and a sign may follow it.
      const uint32_t prefix_end = ((key >> extra_bits) + 1) << (16 - kLookupBits);
      const uint32_t last = std::min(prefix_end, code_->end[16]) - 1;
      const uint32_t bits = (jp_search_code(code_, last, kLookupBits) >> 8) + 1 - kLookupBits;
      if (next_free_ + (1U << bits) > kIdleEntry) return;
      link = link_to_subtable(next_free_, bits);
      fill_entries(entries_ + next_free_, size_t{1} << bits, {});
      next_free_ += size_t{1} << bits;
    }
    const uint32_t spare = 64 - kLookupBits - link.first_offset - extra_bits;
    fill_entries(entries_ + link.first_value + (key << spare & link.last_bias), size_t{1} << spare,
                 entry);
  }

  LaneEntry* entries_;
  const HuffmanCode* code_ = nullptr;
  LaneEntry* table_ = nullptr;
  size_t next_free_ = kNoEntry + 1;
};

// Makes pairs of the entries of `table` that begin with `first`, where a whole key of `seconds`
// fits behind it. This runs for most files, so it adds entries up as 64-bit words, in which
// `first_value` starts at bit 32 and `last_bias` at bit 48.
void add_pairs(const Symbol& first, const LaneEntry* seconds, LaneEntry* table) {
  const uint32_t spare = kLookupBits - first.length();
  const auto offset = static_cast<uint8_t>(first.advance * sizeof(int16_t));
  constexpr auto kKept = std::bit_cast<uint64_t>(LaneEntry{0xFF, 0, 0xFF, 0xFF, 0, 0xFFFF});
  for (uint32_t rest = 0; rest < 1U << spare; ++rest) {
    const LaneEntry second = seconds[rest << first.length()];
    if (second.length == 0 || static_cast<uint32_t>(second.first_value) > spare ||
        first.length() + second.length > kMaxEntryLength) {
      continue;
    }
    const uint64_t shared = (std::bit_cast<uint64_t>(second) & kKept) +
                            std::bit_cast<uint64_t>(LaneEntry{static_cast<uint8_t>(first.length()),
                                                              offset, offset, 0, 0, 0});
    for (uint32_t magnitude = 0; magnitude < 1U << first.size; ++magnitude) {
      const uint64_t prefix = first.code << first.size | magnitude;
      const uint64_t value = static_cast<uint16_t>(first.tag + jp_extend(magnitude, first.size));
      table[prefix << spare | rest] =
          std::bit_cast<LaneEntry>(shared + (value << 32) - (prefix << 48 << second.length));
    }
  }
}

void add_all_pairs(const HuffmanSpec& spec, bool is_dc, const LaneEntry* seconds,
                   LaneEntry* table) {
  for_each_code(spec, [&](uint32_t code, uint32_t length, uint32_t byte) {
    const Symbol first = make_symbol(code, length, byte, is_dc);
    if (!first.ends_block && first.advance <= kMaxFirstAdvance && first.length() < kLookupBits) {
      add_pairs(first, seconds, table);
    }
  });
}

// For each block of an MCU, the number of its set, in order of first use.
std::array<uint8_t, kMaxBlocksPerMcu> number_sets(const Scan& scan) {
  std::array<uint8_t, kMaxComponents> sets{};
  for (uint32_t i = 1, count = 1; i < scan.component_count; ++i) {
    const auto differs = [&own = scan.components[i]](const ScanComponent& other) {
      return *own.dc_table != *other.dc_table || *own.ac_table != *other.ac_table;
    };
    uint32_t twin = 0;
    while (twin < i && differs(scan.components[twin])) ++twin;
    sets[i] = twin < i ? sets[twin] : static_cast<uint8_t>(count++);
  }
  auto blocks = block_owners(scan);
  for (uint8_t& owner : blocks) owner = sets[owner];
  return blocks;
}

uint32_t find_period(const uint8_t* sets, uint32_t blocks) {
  uint32_t period = 1;
  while (blocks % period != 0 || !std::equal(sets + period, sets + blocks, sets)) ++period;
  return period;
}

}  // namespace

bool LaneTables::have_room_for(const Scan& scan) {
  return scan.component_count <= kMaxSets || std::ranges::max(number_sets(scan)) < kMaxSets;
}

bool LaneTables::repeat_only_with_mcus(const Scan& scan) {
  return find_period(number_sets(scan).data(), scan.blocks_per_mcu) == scan.blocks_per_mcu;
}

void LaneTables::prepare(const Scan& scan, uint32_t blocks, bool is_long, LaneMemory& memory) {
  JP_ASSERT(have_room_for(scan) && kLaneStart + blocks * kBlockSize <= kLaneSize);
  const auto sets = number_sets(scan);
  const auto owners = block_owners(scan);
  bool changed = false;
  uint32_t count = 0;
  for (uint32_t block = 0; block < scan.blocks_per_mcu; ++block) {
    if (sets[block] < count) continue;
    const ScanComponent& part = scan.components[owners[block]];
    Set& set = sets_[count];
    if (count++ < set_count_ && set.dc == *part.dc_table && set.ac == *part.ac_table) continue;
    set.dc = *part.dc_table;
    set.ac = *part.ac_table;
    changed = true;
  }
  if (changed) {
    set_count_ = count;
    build_singles(memory);
  }
  const bool wants_pairs = is_long || !changed;
  if (wants_pairs && (changed || !has_pairs_)) build_pairs(memory);
  if (std::exchange(has_pairs_, wants_pairs) != wants_pairs) selector_blocks_ = 0;
  const uint32_t period = find_period(sets.data(), scan.blocks_per_mcu);
  if (period != period_ || sets != set_of_block_) selector_blocks_ = 0;
  period_ = period;
  set_of_block_ = sets;
  fill_selector(blocks, memory);
}

void LaneTables::build_singles(LaneMemory& memory) {
  SinglesBuilder singles(memory);
  for (uint32_t i = 0; i < set_count_; ++i) {
    Set& set = sets_[i];
    build_code(set.dc_code, set.dc);
    // Few AC symbols come to single_entry, so it searches for them.
    jp_build_lengths(&set.ac_code, set.ac.counts.data());
    std::ranges::copy(set.ac.symbols, set.ac_code.symbols);
    singles.build(set.dc, set.dc_code, true, &memory.entries[table_start(i, kDc)]);
    singles.build(set.ac, set.ac_code, false, &memory.entries[table_start(i, kAcSingles)]);
  }
}

void LaneTables::build_pairs(LaneMemory& memory) const {
  for (uint32_t i = 0; i < set_count_; ++i) {
    const LaneEntry* ac_singles = &memory.entries[table_start(i, kAcSingles)];
    LaneEntry* ac_pairs = &memory.entries[table_start(i, kAcPairs)];
    std::copy_n(ac_singles, kTableEntries, ac_pairs);
    add_all_pairs(sets_[i].dc, true, ac_singles, &memory.entries[table_start(i, kDc)]);
    add_all_pairs(sets_[i].ac, false, ac_singles, ac_pairs);
  }
}

void LaneTables::fill_selector(uint32_t blocks, LaneMemory& memory) {
  constexpr size_t kPairedCursors = kBlockSize - 1 - kMaxFirstAdvance;
  memory.selector()[kIdlePoint.cursor] = static_cast<int16_t>(kIdleEntry);
  for (; selector_blocks_ < blocks; ++selector_blocks_) {
    int16_t* cells = memory.selector() + kLaneStart + selector_blocks_ * kBlockSize;
    if (selector_blocks_ >= period_) {
      std::memcpy(cells, cells - period_ * kBlockSize, kBlockSize * sizeof(int16_t));
      continue;
    }
    const uint32_t set = set_of_block_[selector_blocks_];
    *cells++ = static_cast<int16_t>(table_start(set, kDc));
    cells = std::fill_n(cells, kPairedCursors,
                        static_cast<int16_t>(table_start(set, has_pairs_ ? kAcPairs : kAcSingles)));
    std::fill_n(cells, kMaxFirstAdvance, static_cast<int16_t>(table_start(set, kAcSingles)));
  }
}

LaneEntry LaneTables::single_entry(uint32_t offset, uint64_t bits) const {
  const Set& set = sets_[set_of_block_[offset / kBlockSize]];
  const bool is_dc = offset % kBlockSize == 0;
  const auto code = static_cast<uint32_t>(bits >> 48);
  const uint32_t match =
      is_dc ? jp_match_code(&set.dc_code, code) : jp_search_code(&set.ac_code, code, 1);
  const uint32_t length = match >> 8;
  const Symbol symbol =
      make_symbol(static_cast<uint32_t>(bits >> (64 - length)), length, match & 0xFF, is_dc);
  if (length == kBadCodeBits || symbol.size > kMaxValueBits) return {};
  return make_entry(symbol, symbol.size == 0 || (bits << length) >> 63 != 0);
}

}  // namespace jetpeg
