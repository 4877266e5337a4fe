#pragma once

#include <vector>

#include "ptx/syntax.h"

namespace jetpeg::emulator {

// Orders blocks so that running the lowest pending one reconverges lanes as early as a GPU can. The
// PTX's own order will not do: it often puts a loop's rare paths after the loop's end. Blocks that
// cannot be reached are dropped.
std::vector<syntax::Block> order_blocks(std::vector<syntax::Block> blocks);

}  // namespace jetpeg::emulator
