// This process and its threads.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <thread>

namespace jetpeg::os {

int32_t process_id();
std::string process_name();
void at_fork(void (*before)(), void (*in_parent)(), void (*in_child)());

// Of the calling thread.
int32_t thread_id();
std::string thread_name();
uint64_t thread_cpu_nanoseconds();

// The thread blocks the program's signals, so that they go to the program's own threads.
std::thread start_thread(const char* name, std::function<void()> run);
// The same without that.
std::thread start_named_thread(const char* name, std::function<void()> run);

// An environment variable. Null if it is not set, or if the program has more rights than its user.
const char* trusted_variable(const char* name);

uint64_t resident_bytes();

}  // namespace jetpeg::os
