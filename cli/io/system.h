// The command's system calls that differ between Linux and macOS.
#pragma once

#include <sys/stat.h>

#include <filesystem>
#include <span>
#include <string>

namespace jetpeg::cli {

timespec modification_time(const struct stat& file);

// Extended attributes. Reading gives the value's length, or -1.
ssize_t read_attribute(const std::string& path, const char* name, std::span<char> value);
void write_attribute(const std::string& path, const char* name, const std::string& value);

// Fails if the name is taken, and on a file system that cannot promise that it is not.
bool rename_without_replacing(const char* from, const char* to);

// The folder of the running command. Only `jetpeg run` needs it, so on macOS this refuses.
std::filesystem::path folder_of_preloading_command();

}  // namespace jetpeg::cli
