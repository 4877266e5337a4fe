// The kinds of file that a request can accept or leave out.
#pragma once

#include <string_view>

#include "jetpeg/jetpeg.h"

namespace jetpeg {

inline constexpr uint32_t kAllCodings = 2 * JETPEG_ACCEPT_ARITHMETIC - 1;

// JETPEG_ACCEPT_* bits, from names with commas between them. Throws for any other text.
uint32_t parse_codings(std::string_view names);

// Throws unless the file's coding is among those bits, or there are none.
void check_coding(const jetpeg_info& info, uint32_t accept);

}  // namespace jetpeg
