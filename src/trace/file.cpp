#include "trace/file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <protozero/pbf_reader.hpp>
#include <system_error>
#include <utility>

#include "base/failure.h"
#include "base/stage_clock.h"

namespace jetpeg::trace {
namespace {

constexpr size_t kMostWaitingBytes = 256 << 10;
constexpr uint64_t kNanosecondsPerFlush = 20'000'000;

std::string with_process_id(std::filesystem::path path) {
  return path.replace_extension(concat(getpid(), path.extension().string()));
}

// Linux may cut the write of a process that is being killed, but only at the end of a page. So a
// packet never crosses one unless it is longer, and a filler takes up the rest of the page.
constexpr size_t kPageBytes = 4096;
constexpr size_t kLeastFillerBytes = 5;

// A packet that only says that it has no sequence_flags, as many times as it takes. Protobuf lets a
// field come again, and a number take more bytes than it needs.
void append_filler(std::string& out, size_t bytes) {
  constexpr char kPacketTag = 1 << 3 | 2;
  constexpr char kSequenceFlagsTag = 13 << 3;
  const size_t length = bytes - 3;
  out += {kPacketTag, static_cast<char>(length | 0x80), static_cast<char>(length >> 7)};
  for (size_t i = 1; i < length / 2; ++i) out += {kSequenceFlagsTag, '\0'};
  out += kSequenceFlagsTag;
  if (length % 2 != 0) out += '\x80';
  out += '\0';
}

// `out` begins at byte `offset` of the file.
void append_packets(std::string& out, uint64_t offset, std::string_view packets) {
  const char* start = packets.data();
  for (protozero::pbf_reader reader(start, packets.size()); reader.next();) {
    const protozero::data_view body = reader.get_view();
    const char* end = body.data() + body.size();
    const size_t room = kPageBytes - (offset + out.size()) % kPageBytes;
    if (room >= kLeastFillerBytes && static_cast<size_t>(end - start) + kLeastFillerBytes > room) {
      append_filler(out, room);
    }
    out.append(std::exchange(start, end), end);
  }
}

}  // namespace

File::File(const std::string& path, uint64_t max_bytes, bool is_forked)
    : max_bytes_(max_bytes), is_forked_(is_forked) {
  try {
    if ((is_forked || !open_if_free(path)) && !open_if_free(with_process_id(path))) error_ = EBUSY;
    throw_if_failed();
    Events events(0);
    events.describe_process();
    waiting_ = events.bytes();
    flush();
    throw_if_failed();
  } catch (...) {
    if (descriptor_ >= 0) close(descriptor_);
    throw;
  }
}

File::~File() { close(descriptor_); }

bool File::open_if_free(const std::string& path) {
  path_ = path;
  // A FIFO must fail, and not wait for a reader.
  descriptor_ = open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666);
  if (descriptor_ >= 0 && flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(std::exchange(descriptor_, -1));
    return false;
  }
  // A device such as /dev/null has no length to cut.
  if (descriptor_ < 0 || (ftruncate(descriptor_, 0) != 0 && errno != EINVAL)) error_ = errno;
  return true;
}

void File::throw_if_failed() const {
  if (error_ == 0) return;
  fail(JETPEG_ERROR_CANNOT_WRITE, "cannot write the trace ", path_, ": ",
       std::generic_category().message(error_));
}

void File::add(const Events& events) {
  // Once full it stays so, since later events may need tracks that dropped ones described.
  if (dropped_ != 0 || written_ + waiting_.size() + events.bytes().size() > max_bytes_) {
    dropped_ += events.event_count();
    return;
  }
  append_packets(waiting_, written_, events.bytes());
  waiting_events_ += events.event_count();
  if (waiting_.size() >= kMostWaitingBytes) flush();
}

void File::flush_if_due() {
  if (is_forked_ || now_nanoseconds() >= flushed_at_ + kNanosecondsPerFlush) flush();
}

void File::flush() {
  if (error_ != 0) return;
  Events last(0);
  flushed_at_ = now_nanoseconds();
  last.count("dropped events", flushed_at_, static_cast<double>(dropped_));
  const size_t kept = waiting_.size();
  append_packets(waiting_, written_, last.bytes());
  for (size_t done = 0; done < waiting_.size() && error_ == 0;) {
    const ssize_t step = pwrite(descriptor_, &waiting_[done], waiting_.size() - done,
                                static_cast<off_t>(written_ + done));
    if (step < 0 && errno != EINTR) error_ = errno;
    if (step > 0) done += static_cast<size_t>(step);
  }
  if (error_ != 0) {
    dropped_ += waiting_events_;
    max_bytes_ = 0;
    // Half a packet would spoil the rest.
    [[maybe_unused]] const int ignored = ftruncate(descriptor_, static_cast<off_t>(written_));
  }
  written_ += kept;
  waiting_.clear();
  waiting_events_ = 0;
}

}  // namespace jetpeg::trace
