#include "plan/codings.h"

#include <algorithm>
#include <array>

#include "base/failure.h"

namespace jetpeg {
namespace {

// By the number of the JETPEG_ACCEPT_* bit, which for Huffman files is the JETPEG_PROCESS_* value.
constexpr std::array<std::string_view, 5> kNames = {"baseline", "extended", "progressive",
                                                    "lossless", "arithmetic"};

std::string list_codings(uint32_t bits) {
  std::string text;
  for (size_t i = 0; i < kNames.size(); ++i) {
    if ((bits >> i & 1) != 0) text += concat(text.empty() ? "" : ", ", kNames[i]);
  }
  return text;
}

}  // namespace

uint32_t parse_codings(std::string_view names) {
  uint32_t bits = 0;
  for (size_t start = 0; start <= names.size();) {
    const size_t end = std::min(names.find(',', start), names.size());
    std::string_view name = names.substr(start, end - start);
    while (name.starts_with(' ')) name.remove_prefix(1);
    while (name.ends_with(' ')) name.remove_suffix(1);
    const auto* found = std::ranges::find(kNames, name);
    refuse_if(found == kNames.end(), "there is no coding \"", name, "\"; the codings are ",
              list_codings(kAllCodings));
    bits |= 1U << (found - kNames.begin());
    start = end + 1;
  }
  return bits;
}

void check_coding(const jetpeg_info& info, uint32_t accept) {
  const uint32_t own = info.coding == JETPEG_CODING_ARITHMETIC ? uint32_t{JETPEG_ACCEPT_ARITHMETIC}
                                                               : 1U << (info.process & 3);
  if (accept == 0 || (accept & own) != 0) return;
  fail(JETPEG_ERROR_NOT_ACCEPTED, "the file's coding is ", list_codings(own),
       ", and only these are accepted: ", list_codings(accept));
}

}  // namespace jetpeg
