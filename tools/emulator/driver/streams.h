// How work gets onto a stream.
#pragma once

#include "driver/state.h"

namespace jetpeg::emulator {

// Adds work to `work.stream`, and returns it as the audit has it. The action may throw a Fault.
Work enqueue(Work work, Footprint footprint, std::function<void()> action, bool is_held = false);

// Whether `enqueue` will have run the action when it returns.
bool runs_work_at_once();

// Runs what is ready, unless work is deferred.
void run_unless_deferred();

}  // namespace jetpeg::emulator
