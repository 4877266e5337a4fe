// The process's resident memory (proc(5)).
#pragma once

#include <cstddef>

namespace bench {

// The most since the last restart of the count.
size_t peak_rss_bytes();

// Returns what is in use now.
size_t restart_peak_rss();

}  // namespace bench
