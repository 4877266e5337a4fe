// PBM, PGM, PPM and PAM, plain or binary.
#include <fmt/core.h>

#include <charconv>
#include <cstring>

#include "pixel_file.h"

namespace jetpeg::cli {
namespace {

constexpr std::string_view kSpaceOrComment = "# \t\r\n\v\f";

class Words {
 public:
  explicit Words(std::string_view text) : rest_(text) {}

  // Empty at the end.
  std::string_view next(size_t most_letters = std::string_view::npos) {
    while (!rest_.empty() && kSpaceOrComment.find(rest_.front()) != std::string_view::npos) {
      skip(rest_.front() == '#' ? rest_.find_first_of("\r\n") : 1);
    }
    const std::string_view word =
        rest_.substr(0, std::min(most_letters, rest_.substr(0, 32).find_first_of(kSpaceOrComment)));
    skip(word.size());
    return word;
  }

  uint32_t number(size_t most_digits = std::string_view::npos) {
    const std::string_view word = next(most_digits);
    uint32_t value = 0;
    const auto [stop, error] = std::from_chars(word.begin(), word.end(), value);
    if (error != std::errc() || stop != word.end()) {
      throw std::runtime_error(word.empty()
                                   ? "the file is cut off"
                                   : "the PNM file has something else where a number belongs");
    }
    return value;
  }

  // One space ends a header. A program that writes text on Windows makes two of it.
  std::string_view binary(uint64_t bytes) {
    if (rest_.starts_with('#')) skip(rest_.find_first_of("\r\n"));
    skip(rest_.starts_with("\r\n") && rest_.size() >= bytes + 2 ? 2 : 1);
    require_bytes(rest_.size(), bytes);
    return rest_;
  }

  [[nodiscard]] size_t left() const { return rest_.size(); }

 private:
  void skip(size_t count) { rest_.remove_prefix(std::min(count, rest_.size())); }

  std::string_view rest_;
};

struct Header {
  uint32_t width = 0, height = 0, depth = 1, most = 1;
};

Header read_header(Words& words, char kind) {
  Header header;
  if (kind != '7') {
    header.width = words.number();
    header.height = words.number();
    header.depth = kind == '3' || kind == '6' ? 3 : 1;
    if (kind != '1' && kind != '4') header.most = words.number();
    return header;
  }
  for (std::string_view word = words.next(); word != "ENDHDR" && !word.empty();
       word = words.next()) {
    if (word == "WIDTH") header.width = words.number();
    if (word == "HEIGHT") header.height = words.number();
    if (word == "DEPTH") header.depth = words.number();
    if (word == "MAXVAL") header.most = words.number();
    if (word == "TUPLTYPE" && words.next().starts_with("CMYK"))
      throw std::runtime_error("CMYK pixels cannot be encoded");
  }
  return header;
}

// `sample(number)` is called for each in turn. Alpha is left out, and the rest scaled as by cjpeg.
template <class Sample>
void fill(Pixels& pixels, const Header& header, const Sample& sample) {
  pixels.bytes.reset(pixels.shape.total_bytes);
  uint8_t* out = pixels.bytes.bytes().data();
  for (size_t i = 0; i < size_t{header.width} * header.height * header.depth; ++i) {
    const uint32_t value = sample(i);
    if (value > header.most)
      throw std::runtime_error(
          fmt::format("a sample is over the file's maximum of {}", header.most));
    if (header.depth % 2 == 0 && i % header.depth == header.depth - 1) continue;
    *out++ = static_cast<uint8_t>((value * 255 + header.most / 2) / header.most);
  }
}

}  // namespace

Pixels parse_netpbm(std::string_view file) {
  const char kind = file[1];
  Words words(file.substr(2));
  const Header header = read_header(words, kind);
  if (header.depth - 1 > 3 || header.most - 1 >= UINT16_MAX) {
    throw std::runtime_error(fmt::format(
        "a PNM or PAM file has 1 to 4 channels and a maximum of 1 to 65535, not {} and {}",
        header.depth, header.most));
  }
  Pixels pixels(header.width, header.height, header.depth < 3 ? "y" : "rgb");
  const uint64_t samples = uint64_t{header.width} * header.height * header.depth;
  if (kind <= '3') {
    require_bytes(words.left(), samples);
    fill(pixels, header,
         [&](size_t) { return kind == '1' ? 1 - words.number(1) : words.number(); });
    return pixels;
  }
  const size_t bitmap_row = (header.width + 7) / 8;
  const size_t each = header.most > UINT8_MAX ? 2 : 1;
  const auto* in = reinterpret_cast<const uint8_t*>(
      words.binary(kind == '4' ? bitmap_row * header.height : samples * each).data());
  if (kind == '4') {
    fill(pixels, header, [&](size_t i) {
      const size_t x = i % header.width;
      return ~in[i / header.width * bitmap_row + x / 8] >> (7 - x % 8) & 1;
    });
  } else if (header.most == UINT8_MAX && header.depth % 2 == 1) {
    pixels.bytes.reset(samples);
    std::memcpy(pixels.bytes.bytes().data(), in, samples);
  } else {
    fill(pixels, header,
         [&](size_t i) { return each == 2 ? in[2 * i] << 8 | in[2 * i + 1] : in[i]; });
  }
  return pixels;
}

}  // namespace jetpeg::cli
