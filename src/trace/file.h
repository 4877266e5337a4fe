#pragma once

#include <string>

#include "trace/events.h"

namespace jetpeg::trace {

// A trace on disk. It always ends with the number of events that were dropped.
class File {
 public:
  // If another process is writing to `path`, or `is_forked`, the name gets this one's id. Throws if
  // the file cannot be written.
  File(const std::string& path, uint64_t max_bytes, bool is_forked);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  void add(const Events& events);
  void flush();
  // Where calls come close together, they share a write. A forked process may end without running
  // its exit handlers, so there they do not.
  void flush_if_due();

  [[nodiscard]] uint64_t dropped_events() const { return dropped_; }
  void throw_if_failed() const;

 private:
  bool open_if_free(const std::string& path);

  std::string path_;
  int descriptor_ = -1;
  int error_ = 0;
  uint64_t max_bytes_;
  bool is_forked_;
  uint64_t flushed_at_ = 0;
  uint64_t written_ = 0;  // without that last count
  std::string waiting_;
  uint64_t waiting_events_ = 0, dropped_ = 0;
};

}  // namespace jetpeg::trace
