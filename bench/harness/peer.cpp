#include "harness/peer.h"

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
  return {tj3Get(handle_.get(), TJPARAM_JPEGWIDTH), tj3Get(handle_.get(), TJPARAM_JPEGHEIGHT),
          tj3Get(handle_.get(), TJPARAM_PRECISION) > 8 ? 2 : 1};
}

void Peer::decode_rgb(File file, std::span<uint8_t> pixels) {
  const Size size = read_size(file);
  if (size.rgb_bytes() > pixels.size()) throw PeerError("the picture is too large");
  if (size.sample_bytes == 1) {
    check(tj3Decompress8(handle_.get(), file.data(), file.size(), pixels.data(), 0, TJPF_RGB));
  } else {
    auto* samples = reinterpret_cast<int16_t*>(pixels.data());
    check(tj3Decompress12(handle_.get(), file.data(), file.size(), samples, 0, TJPF_RGB));
  }
}

void Peer::decode_rgb(File file, std::span<uint8_t> pixels, tjregion crop) {
  if (read_size(file).rgb_bytes() > pixels.size()) throw PeerError("the picture is too large");
  const int subsampling = tj3Get(handle_.get(), TJPARAM_SUBSAMP);
  if (subsampling == TJSAMP_UNKNOWN) {
    crop = TJUNCROPPED;  // it cannot crop those
  } else {
    crop.w += crop.x % tjMCUWidth[subsampling];
    crop.x -= crop.x % tjMCUWidth[subsampling];
  }
  check(tj3SetCroppingRegion(handle_.get(), crop));
  check(tj3Decompress8(handle_.get(), file.data(), file.size(), pixels.data(), 0, TJPF_RGB));
}

File Peer::encode(const Frame& frame, const Quality& quality, std::span<uint8_t> room) {
  check(tj3Set(handle_.get(), TJPARAM_NOREALLOC, 1));
  set_quality(quality);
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

Bytes Peer::to_lossless(const Frame& frame) && {
  check(tj3Set(handle_.get(), TJPARAM_LOSSLESS, 1));
  uint8_t* file = nullptr;
  size_t bytes = 0;
  const int status = tj3Compress8(handle_.get(), frame.rgb.data(), frame.size.width, 0,
                                  frame.size.height, TJPF_RGB, &file, &bytes);
  return take(status, file, bytes);
}

Bytes Peer::to_12_bits(const Frame& frame, const Quality& quality) && {
  set_quality(quality);
  std::vector<int16_t> samples(frame.rgb.size());
  std::transform(frame.rgb.begin(), frame.rgb.end(), samples.begin(),
                 [](int sample) { return static_cast<int16_t>(sample * 4095 / 255); });
  uint8_t* file = nullptr;
  size_t bytes = 0;
  const int status = tj3Compress12(handle_.get(), samples.data(), frame.size.width, 0,
                                   frame.size.height, TJPF_RGB, &file, &bytes);
  return take(status, file, bytes);
}

Bytes Peer::recode(File file, const Coding& coding, bool arithmetic, int restart_mcus) && {
  check(tj3Set(handle_.get(), TJPARAM_RESTARTBLOCKS, restart_mcus));
  tjtransform change{};
  change.options = (coding.optimize ? TJXOPT_OPTIMIZE : 0) |
                   (coding.progressive ? TJXOPT_PROGRESSIVE : 0) |
                   (arithmetic ? TJXOPT_ARITHMETIC : 0);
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

void Peer::set_quality(const Quality& quality) {
  check(tj3Set(handle_.get(), TJPARAM_QUALITY, quality.number));
  check(tj3Set(handle_.get(), TJPARAM_SUBSAMP, quality.halves_chroma ? TJSAMP_420 : TJSAMP_444));
  check(tj3Set(handle_.get(), TJPARAM_OPTIMIZE, quality.coding.optimize ? 1 : 0));
  check(tj3Set(handle_.get(), TJPARAM_PROGRESSIVE, quality.coding.progressive ? 1 : 0));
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
