#include "harness/corpus.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "harness/ours.h"

namespace bench {

namespace fs = std::filesystem;

std::vector<fs::path> list_files(const std::vector<std::string>& inputs) {
  std::vector<fs::path> paths;
  for (const std::string& input : inputs) {
    if (!fs::is_directory(input)) {
      paths.emplace_back(input);
      continue;
    }
    for (const auto& entry : fs::recursive_directory_iterator(input)) {
      if (entry.is_regular_file()) paths.push_back(entry.path());
    }
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

Bytes read_file(const fs::path& path) {
  Bytes bytes(fs::file_size(path));
  std::ifstream stream(path, std::ios::binary);
  if (!stream.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes))) {
    throw std::runtime_error(fmt::format("cannot read {:?}", path.string()));
  }
  return bytes;
}

namespace {

// jetpeg sees each header first, since its limit on pixels keeps a false size from filling memory.
Size checked_size(File file) {
  const jetpeg_info info = jetpeg::read_info(file);
  const auto output = jetpeg::get_output(info, jetpeg::make<jetpeg_request>());
  return {static_cast<int>(output.width), static_cast<int>(output.height),
          info.bits_per_sample > 8 ? 2 : 1};
}

Bytes peer_pixels(File file) {
  Bytes pixels(checked_size(file).rgb_bytes());
  Peer().decode_rgb(file, pixels);
  return pixels;
}

// Most benchmarks have room for 8-bit samples only.
void require_8_bits(File file) {
  if (checked_size(file).sample_bytes > 1) throw PeerError("it has no 8-bit pixels");
}

Frame frame_of(File file, const std::string& name = "") {
  require_8_bits(file);
  return {name, peer_pixels(file), checked_size(file)};
}

Bytes convert(Bytes file, const Conversion& conversion) {
  require_8_bits(file);
  if (conversion.cut != 0) file = Peer().cut_middle(file, conversion.cut);
  if (conversion.resave) {
    const Frame frame = frame_of(file);
    file.resize(Peer::file_bound(frame.size));
    file.resize(Peer().encode(frame, kQualities[0], file).size());
    file.shrink_to_fit();
  }
  if (conversion.twelve_bits) file = Peer().to_12_bits(frame_of(file), kQualities[0]);
  if (conversion.lossless) file = Peer().to_lossless(frame_of(file));
  if (conversion.optimize || conversion.progressive || conversion.arithmetic ||
      conversion.restart != 0) {
    file = Peer().recode(file,
                         {.optimize = conversion.optimize, .progressive = conversion.progressive},
                         conversion.arithmetic, conversion.restart);
  }
  return file;
}

Picture load_picture(const fs::path& path, const Conversion& conversion, Ours& ours) {
  Bytes file = convert(read_file(path), conversion);
  const Bytes expected = peer_pixels(file);
  // The buffer starts with every byte wrong, so a byte that is not written is noticed.
  Bytes actual(expected.size());
  std::transform(expected.begin(), expected.end(), actual.begin(), std::bit_not<uint8_t>());
  ours.decode_rgb({file, actual});
  require_same_pixels(path.string(), actual, expected);
  const Size size = checked_size(file);
  return {path.string(), std::move(file), size};
}

}  // namespace

double Group::megapixels() const {
  size_t pixels = 0;
  for (const Picture& picture : pictures) pixels += picture.size.pixels();
  return static_cast<double>(pixels) / 1e6;
}

size_t Group::largest_rgb_bytes() const {
  size_t bytes = 0;
  for (const Picture& picture : pictures) bytes = std::max(bytes, picture.size.rgb_bytes());
  return bytes;
}

Corpus load_corpus(const std::vector<std::string>& inputs, const Conversion& conversion) {
  Corpus corpus{{{"baseline", {}}, {"progressive", {}}}, {}, {}};
  Ours ours(1);
  for (const fs::path& path : list_files(inputs)) {
    try {
      Picture picture = load_picture(path, conversion, ours);
      const bool progressive =
          jetpeg::read_info(picture.file).process == JETPEG_PROCESS_PROGRESSIVE;
      corpus.groups[progressive ? 1 : 0].pictures.push_back(std::move(picture));
    } catch (const jetpeg::Error& error) {
      corpus.left_out.push_back({path.string(), "jetpeg", error.what()});
    } catch (const PeerError& error) {
      corpus.left_out.push_back({path.string(), "libjpeg-turbo", error.what()});
    }
  }
  std::erase_if(corpus.groups, [](const Group& group) { return group.pictures.empty(); });
  if (corpus.groups.empty()) {
    throw std::runtime_error(
        fmt::format("no file that both decoders accept ({} left out)", corpus.left_out.size()));
  }
  return corpus;
}

Corpus load_frames(const std::vector<std::string>& inputs) {
  Corpus corpus;
  for (const fs::path& path : list_files(inputs)) {
    try {
      const Bytes file = read_file(path);
      const bool is_jpeg = !file.empty() && file[0] == 0xFF;
      corpus.frames.push_back(is_jpeg ? frame_of(file, path.string()) : Peer().load(path.string()));
    } catch (const jetpeg::Error& error) {
      corpus.left_out.push_back({path.string(), "jetpeg", error.what()});
    } catch (const PeerError& error) {
      corpus.left_out.push_back({path.string(), "libjpeg-turbo", error.what()});
    }
  }
  if (corpus.frames.empty()) throw std::runtime_error("no JPEG, PNG or PPM file can be read");
  return corpus;
}

size_t mean_error(File actual, File expected) {
  size_t sum = 0;
  for (size_t i = 0; i < actual.size(); ++i) sum += std::abs(actual[i] - expected[i]);
  return (sum + actual.size() - 1) / actual.size();
}

void require_same_file(std::string_view name, File actual, File expected) {
  if (std::ranges::equal(actual, expected)) return;
  throw std::runtime_error(fmt::format("the files made of {:?} differ", name));
}

void require_same_pixels(std::string_view name, File actual, File expected) {
  const auto [ours, theirs] =
      std::mismatch(actual.begin(), actual.end(), expected.begin(), expected.end());
  if (ours == actual.end() && theirs == expected.end()) return;
  throw std::runtime_error(
      fmt::format("the pixels of {:?} differ, from byte {} on", name, ours - actual.begin()));
}

}  // namespace bench
