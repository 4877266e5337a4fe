// Makes the library's own allocations fail, and no one else's: see CMakeLists.txt.
#pragma once

#include <jetpeg/jetpeg.h>

extern "C" {

// Lets `successes` allocations pass, then fails one, or with `stays_full` all.
JETPEG_API void jetpeg_test_fail_allocations(int64_t successes, bool stays_full);
// Ends that, and returns whether any failed.
JETPEG_API bool jetpeg_test_stop_failing();
}
