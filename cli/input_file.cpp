#include "input_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <jetpeg/jetpeg.hpp>

#include <array>
#include <stdexcept>

#include "terminal.h"

namespace jetpeg::cli {
namespace {

constexpr size_t kBlockBytes = size_t{64} << 10U;  // holds nearly every header
constexpr uint64_t kMaxFileBytes = uint64_t{4} << 30U;

class InputFile {
 public:
  explicit InputFile(const std::string& path)
      : descriptor_(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (descriptor_ < 0) throw_errno("cannot open");
  }
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile() { close(descriptor_); }

  // Fills `bytes` unless the file ends, and returns how many it read.
  size_t read_into(std::span<uint8_t> bytes) {
    size_t count = 0;
    while (count < bytes.size() && !ended_) {
      const ssize_t step = read(descriptor_, &bytes[count], bytes.size() - count);
      if (step < 0) throw_errno("cannot read");
      ended_ = step == 0;
      count += static_cast<size_t>(step);
    }
    position_ += count;
    return count;
  }

  void append_to(Buffer& buffer, size_t most) {
    const size_t start = buffer.size();
    buffer.resize(start + most);
    buffer.resize(start + read_into(buffer.bytes().subspan(start)));
  }

  void append_rest_to(Buffer& buffer) {
    while (!ended_) {
      const uint64_t expected = std::max(stated_size(), position_);
      if (expected > kMaxFileBytes) throw std::runtime_error("the file is larger than 4 GiB");
      append_to(buffer, expected - position_ + kBlockBytes);
    }
  }

 private:
  // Zero for a pipe.
  [[nodiscard]] uint64_t stated_size() const {
    struct stat status {};
    return fstat(descriptor_, &status) == 0 ? static_cast<uint64_t>(status.st_size) : 0;
  }

  int descriptor_;
  uint64_t position_ = 0;
  bool ended_ = false;
};

}  // namespace

Signature signature_of(std::string_view start) {
  if (start.starts_with("\xFF\xD8\xFF")) return Signature::kJpeg;
  if (start.starts_with("\x89PNG")) return Signature::kPng;
  if (start.starts_with("\x93NUMPY")) return Signature::kNpy;
  const bool is_netpbm = start.size() > 2 && start[0] == 'P' && start[1] >= '1' &&
                         start[1] <= '7' &&
                         std::string_view("# \t\r\n").find(start[2]) != std::string_view::npos;
  return is_netpbm ? Signature::kNetpbm : Signature::kNone;
}

Signature read_signature(const std::string& path) {
  std::array<uint8_t, 8> start{};
  const size_t count = InputFile(path).read_into(start);
  return signature_of({reinterpret_cast<const char*>(start.data()), count});
}

void read_whole(const std::string& path, Buffer& buffer) { InputFile(path).append_rest_to(buffer); }

jetpeg_info read_jpeg(const std::string& path, Extent extent, Buffer& buffer) {
  const size_t start = buffer.size();
  InputFile file(path);
  file.append_to(buffer, kBlockBytes);
  const auto block = buffer.bytes().subspan(start);
  auto info = make<jetpeg_info>();
  const jetpeg_status status = jetpeg_read_info(block.data(), block.size(), &info);
  if (status == JETPEG_ERROR_NOT_JPEG) check(status);
  // Only the whole file tells how many scans there are.
  const bool is_settled =
      status == JETPEG_OK && info.is_interleaved != 0 && info.process != JETPEG_PROCESS_PROGRESSIVE;
  if (!is_settled || extent == Extent::kWholeFile) file.append_rest_to(buffer);
  return is_settled ? info : read_info(buffer.bytes().subspan(start));
}

}  // namespace jetpeg::cli
