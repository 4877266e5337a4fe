#include "peer.h"

#include <fmt/core.h>
#include <jconfig.h>

#include <algorithm>

namespace bench {

Peer::Peer() : handle_(tj3Init(TJINIT_TRANSFORM), tj3Destroy) { check(handle_ ? 0 : -1); }

std::string Peer::version() {
  constexpr int kNumber = LIBJPEG_TURBO_VERSION_NUMBER;
  return fmt::format("{}.{}.{}", kNumber / 1000000, kNumber / 1000 % 1000, kNumber % 1000);
}

Size Peer::read_size(File file) {
  check(tj3DecompressHeader(handle_.get(), file.data(), file.size()));
  return {tj3Get(handle_.get(), TJPARAM_JPEGWIDTH), tj3Get(handle_.get(), TJPARAM_JPEGHEIGHT)};
}

void Peer::decode_rgb(File file, std::span<uint8_t> pixels) {
  if (read_size(file).rgb_bytes() > pixels.size()) throw PeerError("the picture is too large");
  check(tj3Decompress8(handle_.get(), file.data(), file.size(), pixels.data(), 0, TJPF_RGB));
}

File Peer::encode(const Frame& frame, const Quality& quality, std::span<uint8_t> room) {
  check(tj3Set(handle_.get(), TJPARAM_NOREALLOC, 1));
  check(tj3Set(handle_.get(), TJPARAM_QUALITY, quality.number));
  check(tj3Set(handle_.get(), TJPARAM_SUBSAMP, quality.halves_chroma ? TJSAMP_420 : TJSAMP_444));
  uint8_t* file = room.data();
  size_t bytes = room.size();
  check(tj3Compress8(handle_.get(), frame.rgb.data(), frame.size.width, 0, frame.size.height,
                     TJPF_RGB, &file, &bytes));
  return room.first(bytes);
}

Frame Peer::load(const std::string& path) && {
  Size size{};
  int format = TJPF_RGB;
  uint8_t* rgb = tj3LoadImage8(handle_.get(), path.c_str(), &size.width, 1, &size.height, &format);
  return {path, take(rgb != nullptr ? 0 : -1, rgb, size.rgb_bytes()), size};
}

Bytes Peer::to_progressive(File file) && {
  tjtransform change{};
  change.options = TJXOPT_PROGRESSIVE;
  return transform(file, change);
}

Bytes Peer::cut_middle(File file, int side) && {
  constexpr int kWidestMcu = 32;
  const Size size = Peer().read_size(file);
  const int width = std::min(side, size.width);
  const int height = std::min(side, size.height);
  tjtransform change{};
  change.options = TJXOPT_CROP | TJXOPT_COPYNONE;
  change.r = {(size.width - width) / 2 / kWidestMcu * kWidestMcu,
              (size.height - height) / 2 / kWidestMcu * kWidestMcu, width, height};
  return transform(file, change);
}

Bytes Peer::transform(File file, const tjtransform& change) const {
  uint8_t* result = nullptr;
  size_t bytes = 0;
  const int status =
      tj3Transform(handle_.get(), file.data(), file.size(), 1, &result, &bytes, &change);
  return take(status, result, bytes);
}

void Peer::check(int status) const {
  if (status != 0) throw PeerError(tj3GetErrorStr(handle_.get()));
}

Bytes Peer::take(int status, uint8_t* file, size_t size) const {
  const std::unique_ptr<uint8_t, void (*)(void*)> owner(file, tj3Free);
  check(status);
  return {file, file + size};
}

}  // namespace bench
