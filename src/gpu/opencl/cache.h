#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace jetpeg::gpu::opencl {

// A compiled program on disk: in $JETPEG_CACHE_DIR, else in jetpeg/opencl under the user's cache
// folder. Trouble with the disk only costs the time to compile again.
class CacheEntry {
 public:
  // `key` is all that the program depends on.
  explicit CacheEntry(std::string key);

  // Nothing unless the entry is whole and was stored under this key.
  [[nodiscard]] std::optional<std::string> load() const;
  // Whether `store` is worth asking the driver for a binary, which can be slow.
  [[nodiscard]] bool make_room() const;
  // Other processes see the old entry or the new one, never a part.
  void store(std::string_view binary) const;

 private:
  [[nodiscard]] std::string header_for(std::string_view binary) const;

  std::string key_;
  std::filesystem::path path_;  // empty if the user has no cache folder
};

}  // namespace jetpeg::gpu::opencl
