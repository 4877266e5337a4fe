// Comparing a context with the scalar one.
#pragma once

#include "fuzz/options.h"

namespace jetpeg::fuzz {

// Each is made once.
const Context& scalar_context();
const Context& best_context();

// Decodes the payload with two drawn requests in one batch, and sometimes transcodes it. Both
// contexts must give the same results and bytes, and leave no output byte unwritten.
void require_agreement(const Context& context, Options& options, uint64_t max_pixels);

// Wherever libjpeg-turbo gives a picture, and nothing in it overflows.
void require_oracles_pixels(const File& file);

}  // namespace jetpeg::fuzz
