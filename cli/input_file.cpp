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

bool starts_like_jpeg(const std::string& path) {
  constexpr std::array<uint8_t, 3> kSignature{0xFF, 0xD8, 0xFF};
  std::array<uint8_t, kSignature.size()> start{};
  InputFile(path).read_into(start);
  return start == kSignature;
}

jetpeg_info read_jpeg(const std::string& path, Extent extent, Buffer& buffer) {
  const size_t start = buffer.size();
  InputFile file(path);
  file.append_to(buffer, kBlockBytes);
  const auto block = buffer.bytes().subspan(start);
  auto info = make<jetpeg_info>();
  const jetpeg_status status = jetpeg_read_info(block.data(), block.size(), &info);
  if (status == JETPEG_ERROR_NOT_JPEG) check(status);
  if (status != JETPEG_OK || extent == Extent::kWholeFile) file.append_rest_to(buffer);
  return status == JETPEG_OK ? info : read_info(buffer.bytes().subspan(start));
}

}  // namespace jetpeg::cli
