// libjpeg-turbo through its TurboJPEG API, with its defaults.
#pragma once

#include <turbojpeg.h>

#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace bench {

using Bytes = std::vector<uint8_t>;
using File = std::span<const uint8_t>;

struct Size {
  int width, height;
  int sample_bytes = 1;
  [[nodiscard]] size_t pixels() const { return static_cast<size_t>(width) * height; }
  [[nodiscard]] size_t rgb_bytes() const { return pixels() * 3 * sample_bytes; }
};

struct Frame {
  std::string name;
  Bytes rgb;
  Size size;
};

struct Coding {
  bool optimize = false;
  bool progressive = false;
};

struct Quality {
  int number;
  bool halves_chroma;
  Coding coding = {};
  [[nodiscard]] std::string name() const {
    return "quality " + std::to_string(number) + (halves_chroma ? " 4:2:0" : " 4:4:4") +
           (coding.optimize ? " optimised" : "") + (coding.progressive ? " progressive" : "");
  }
};

constexpr Quality kQualities[] = {{75, true}, {95, false}};

// This is thrown for a warning too, which the API reports as a failure.
struct PeerError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// One handle, for one thread at a time.
class Peer {
 public:
  Peer();
  static std::string version();

  Size read_size(File file);
  // Reads the header first, as a caller who has to find room for the pixels must.
  // A 12-bit file gives 16-bit samples.
  void decode_rgb(File file, std::span<uint8_t> pixels);
  // Gives the rows from `crop.y` on, and starts them at the MCU that holds column `crop.x`.
  void decode_rgb(File file, std::span<uint8_t> pixels, tjregion crop);

  static size_t file_bound(Size size) {
    return tj3JPEGBufSize(size.width, size.height, TJSAMP_444);
  }
  File encode(const Frame& frame, const Quality& quality, std::span<uint8_t> room);

  // These change the handle's parameters, so the Peer cannot be used after them.
  Frame load(const std::string& path) &&;
  Bytes to_lossless(const Frame& frame) &&;
  Bytes to_12_bits(const Frame& frame, const Quality& quality) &&;
  Bytes recode(File file, const Coding& coding, bool arithmetic, int restart_mcus) &&;
  Bytes cut_middle(File file, int side) &&;

 private:
  void set_quality(const Quality& quality);
  [[nodiscard]] Bytes transform(File file, const tjtransform& change) const;
  void check(int status) const;
  Bytes take(int status, uint8_t* file, size_t size) const;

  std::unique_ptr<void, void (*)(void*)> handle_;
};

}  // namespace bench
