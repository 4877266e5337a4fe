#include "os/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <tuple>
#include <utility>

#include "os/process.h"

namespace jetpeg::os {
namespace {

namespace fs = std::filesystem;

std::error_code last_error() { return {errno, std::generic_category()}; }

std::error_code write_all(int descriptor, uint64_t offset, std::string_view bytes) {
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t written =
        pwrite(descriptor, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
    if (written < 0 && errno != EINTR) return last_error();
    if (written > 0) done += static_cast<size_t>(written);
  }
  return {};
}

fs::path path_in(const char* variable) {
  const char* value = trusted_variable(variable);
  return value != nullptr ? value : "";
}

}  // namespace

LockedFile::~LockedFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::error_code LockedFile::open(const std::string& path) {
  // A FIFO must fail, and not wait for a reader.
  descriptor_ = ::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666);
  if (descriptor_ < 0) return last_error();
  if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(std::exchange(descriptor_, -1));
    return std::make_error_code(std::errc::device_or_resource_busy);
  }
  // A device such as /dev/null has no length to cut.
  return ftruncate(descriptor_, 0) != 0 && errno != EINVAL ? last_error() : std::error_code();
}

std::error_code LockedFile::write(uint64_t offset, std::string_view bytes) const {
  const std::error_code error = write_all(descriptor_, offset, bytes);
  if (error) std::ignore = ftruncate(descriptor_, static_cast<off_t>(offset));
  return error;
}

bool make_writable_folder(const fs::path& path) {
  std::error_code ignored;
  fs::create_directories(path, ignored);
  return access(path.c_str(), W_OK | X_OK) == 0;
}

void replace_file(const fs::path& path, std::string_view bytes) {
  std::string draft = path.string() + ".XXXXXX";
  const int file = mkostemp(draft.data(), O_CLOEXEC);
  if (file < 0) return;
  const std::error_code error = write_all(file, 0, bytes);
  if (close(file) != 0 || error || std::rename(draft.c_str(), path.c_str()) != 0) {
    unlink(draft.c_str());
  }
}

fs::path cache_folder(const char* variable, const char* subfolder) {
  if (fs::path chosen = path_in(variable); !chosen.empty()) return chosen;
  if (fs::path xdg = path_in("XDG_CACHE_HOME"); xdg.is_absolute()) return xdg / subfolder;
  if (fs::path home = path_in("HOME"); home.is_absolute()) return home / ".cache" / subfolder;
  return {};
}

}  // namespace jetpeg::os
