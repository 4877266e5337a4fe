// The files of a measurement, in memory. Both decoders accept each, and agree on its pixels.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "harness/peer.h"

namespace bench {

// libjpeg-turbo applies these to each file as it is loaded, in this order.
struct Conversion {
  int cut = 0;  // the side of a square; 0 for none
  bool resave = false;
  bool twelve_bits = false;
  bool lossless = false;
  bool progressive = false;
  bool arithmetic = false;
  bool optimize = false;
  int restart = 0;  // MCUs between markers; 0 leaves them as they are
};

struct Picture {
  std::string name;
  Bytes file;
  Size size;
};

struct Group {
  std::string name;
  std::vector<Picture> pictures;

  [[nodiscard]] double megapixels() const;
  [[nodiscard]] size_t largest_rgb_bytes() const;
};

struct Refusal {
  std::string name, by, cause;
};

struct Corpus {
  std::vector<Group> groups;  // baseline, then progressive; none is empty
  std::vector<Refusal> left_out;
  std::vector<Frame> frames;  // in place of the groups, for encoding
};

// Inputs are files and folders.
std::vector<std::filesystem::path> list_files(const std::vector<std::string>& inputs);
Bytes read_file(const std::filesystem::path& path);

// Throws if the pixels of any file differ, or if no file is left.
Corpus load_corpus(const std::vector<std::string>& inputs, const Conversion& conversion);

// The pixels of JPEG, PNG and PPM files.
Corpus load_frames(const std::vector<std::string>& inputs);

// A rival with other arithmetic stays well below this mean difference from the true pixels.
constexpr size_t kMostMeanError = 16;

// The mean difference between two pictures of one size, rounded up.
size_t mean_error(File actual, File expected);

// Throws, naming the picture, unless the two are equal.
void require_same_pixels(std::string_view name, File actual, File expected);
void require_same_file(std::string_view name, File actual, File expected);

}  // namespace bench
