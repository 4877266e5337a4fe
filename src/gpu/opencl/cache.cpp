#include "gpu/opencl/cache.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <sstream>

#include "base/failure.h"

namespace jetpeg::gpu::opencl {
namespace {

namespace fs = std::filesystem;

// Drivers run what is in the cache, so a set-user-ID program must not let its user choose the
// place.
fs::path variable(const char* name) {
  const char* value = secure_getenv(name);
  return value != nullptr ? value : "";
}

fs::path cache_folder() {
  if (fs::path chosen = variable("JETPEG_CACHE_DIR"); !chosen.empty()) return chosen;
  if (fs::path xdg = variable("XDG_CACHE_HOME"); xdg.is_absolute()) return xdg / "jetpeg/opencl";
  if (fs::path home = variable("HOME"); home.is_absolute()) return home / ".cache/jetpeg/opencl";
  return {};
}

// Should another build hash differently, it merely compiles again.
size_t hash(std::string_view bytes) { return std::hash<std::string_view>{}(bytes); }

bool write_all(int file, std::string_view bytes) {
  return write(file, bytes.data(), bytes.size()) == static_cast<ssize_t>(bytes.size());
}

}  // namespace

CacheEntry::CacheEntry(std::string key) : key_(std::move(key)), path_(cache_folder()) {
  if (!path_.empty()) path_ /= concat(hash(key_), ".program");
}

std::string CacheEntry::header_for(std::string_view binary) const {
  return concat("jetpeg ", hash(key_), " ", binary.size(), " ", hash(binary));
}

std::optional<std::string> CacheEntry::load() const {
  std::ifstream file(path_, std::ios::binary);
  std::string header;
  std::getline(file, header);
  std::ostringstream rest;
  rest << file.rdbuf();
  std::string binary = rest.str();
  if (header != header_for(binary)) return std::nullopt;
  return binary;
}

bool CacheEntry::make_room() const {
  std::error_code ignored;
  fs::create_directories(path_.parent_path(), ignored);
  return access(path_.parent_path().c_str(), W_OK | X_OK) == 0;
}

void CacheEntry::store(std::string_view binary) const {
  const std::string header = header_for(binary) + "\n";
  std::string draft = path_.string() + ".XXXXXX";
  const int file = mkostemp(draft.data(), O_CLOEXEC);
  if (file < 0) return;
  const bool written = write_all(file, header) && write_all(file, binary);
  if (close(file) != 0 || !written || std::rename(draft.c_str(), path_.c_str()) != 0) {
    unlink(draft.c_str());
  }
}

}  // namespace jetpeg::gpu::opencl
