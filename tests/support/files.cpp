#include "support/files.h"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <stdexcept>

#include "support/random.h"

namespace jetpeg::test {

namespace fs = std::filesystem;

namespace {

// Small files, which have most of the kinds, are all kept. A larger one's chance falls with its
// size, so that on average it costs no more than a file of this size.
constexpr size_t kAlwaysSampledBytes = 8192;

std::vector<fs::path> sample(const std::vector<fs::path>& paths, uint32_t seed) {
  Random random(seed);
  std::vector<fs::path> chosen = paths;
  std::erase_if(chosen, [&](const fs::path& path) {
    return random.below(fs::file_size(path) + 1) > kAlwaysSampledBytes;
  });
  if (chosen.empty() && !paths.empty()) chosen.push_back(random.pick(paths));
  return chosen;
}

}  // namespace

File read_file(const fs::path& path) {
  File file(fs::file_size(path));
  std::ifstream stream(path, std::ios::binary);
  stream.read(reinterpret_cast<char*>(file.data()), static_cast<std::streamsize>(file.size()));
  if (!stream) throw std::runtime_error("cannot read " + path.string());
  return file;
}

fs::path images_folder() {
  const char* chosen = std::getenv("JETPEG_IMAGES");
  return fs::path(chosen != nullptr ? chosen : JETPEG_DEFAULT_IMAGES).lexically_normal();
}

std::vector<fs::path> list_images(const std::string& subfolder) {
  std::vector<fs::path> paths;
  const fs::path folder = images_folder() / subfolder;
  if (!fs::is_directory(folder)) return paths;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) paths.push_back(entry.path());
  }
  std::sort(paths.begin(), paths.end());
  const char* seed = std::getenv("JETPEG_IMAGE_SAMPLE");
  return seed != nullptr ? sample(paths, std::stoul(seed)) : paths;
}

std::string why_no_images() {
  return "the real images are not in " + images_folder().string() + " (set JETPEG_IMAGES)";
}

}  // namespace jetpeg::test
