#include "io/system.h"

#include <fcntl.h>

#include <cstdio>
#include <stdexcept>

#ifdef __APPLE__
// As in Apple's manual, since Zig's copy of its headers lacks sys/xattr.h.
extern "C" {
ssize_t getxattr(const char* path, const char* name, void* value, size_t size, uint32_t position,
                 int options);
int setxattr(const char* path, const char* name, const void* value, size_t size, uint32_t position,
             int options);
}
#else
#include <sys/auxv.h>
#include <sys/xattr.h>
#endif

namespace jetpeg::cli {

#ifdef __APPLE__

timespec modification_time(const struct stat& file) { return file.st_mtimespec; }

ssize_t read_attribute(const std::string& path, const char* name, std::span<char> value) {
  return getxattr(path.c_str(), name, value.data(), value.size(), 0, 0);
}

void write_attribute(const std::string& path, const char* name, const std::string& value) {
  setxattr(path.c_str(), name, value.data(), value.size(), 0, 0);
}

bool rename_without_replacing(const char* from, const char* to) {
  return renamex_np(from, to, RENAME_EXCL) == 0;
}

std::filesystem::path folder_of_preloading_command() {
  throw std::runtime_error("jetpeg run needs Linux, whose loader can replace a program's libjpeg");
}

#else

timespec modification_time(const struct stat& file) { return file.st_mtim; }

ssize_t read_attribute(const std::string& path, const char* name, std::span<char> value) {
  return getxattr(path.c_str(), name, value.data(), value.size());
}

void write_attribute(const std::string& path, const char* name, const std::string& value) {
  setxattr(path.c_str(), name, value.data(), value.size(), 0);
}

bool rename_without_replacing(const char* from, const char* to) {
  return renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0;
}

// Unlike /proc/self/exe, this is there in any chroot.
std::filesystem::path folder_of_preloading_command() {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the auxiliary vector holds addresses as numbers
  const auto* command = reinterpret_cast<const char*>(getauxval(AT_EXECFN));
  return std::filesystem::canonical(command).parent_path();
}

#endif

}  // namespace jetpeg::cli
