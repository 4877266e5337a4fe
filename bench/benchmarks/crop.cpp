#include <algorithm>

#include "harness/benchmark.h"
#include "harness/ours.h"

namespace bench {
namespace {

struct Window {
  const char* name;
  int side;    // 0 for half of the picture's
  int halves;  // 0 at the top left, 1 in the middle, 2 at the bottom right

  [[nodiscard]] jetpeg_rect in(Size size) const {
    const int width = side == 0 ? (size.width + 1) / 2 : std::min(side, size.width);
    const int height = side == 0 ? (size.height + 1) / 2 : std::min(side, size.height);
    const int left = (size.width - width) * halves / 2;
    const int top = (size.height - height) * halves / 2;
    return {left, top, left + width, top + height};
  }
};

constexpr Window kWindows[] = {{"top left quarter", 0, 0},
                               {"middle quarter", 0, 1},
                               {"bottom right quarter", 0, 2},
                               {"middle 224x224", 224, 1},
                               {"last 512x512", 512, 2}};

void verify(const Picture& picture, const jetpeg_rect& crop, Ours& ours) {
  Bytes whole(picture.size.rgb_bytes());
  Peer().decode_rgb(picture.file, whole);
  Bytes expected;
  for (ptrdiff_t y = crop.top; y < crop.bottom; ++y) {
    const auto row = whole.begin() + y * picture.size.width * 3;
    expected.insert(expected.end(), row + crop.left * 3, row + crop.right * 3);
  }
  Bytes actual(expected.size());
  ours.decode_rgb({picture.file, actual}, crop);
  require_same_pixels(picture.name, actual, expected);
}

Row measure(const Group& group, const Window& window, const Timing& timing) {
  Ours ours(1);
  for (const Picture& picture : group.pictures) verify(picture, window.in(picture.size), ours);

  Bytes pixels(group.largest_rgb_bytes());
  const Contestant whole = [&](size_t i) { ours.decode_rgb({group.pictures[i].file, pixels}); };
  const Contestant cropped = [&](size_t i) {
    ours.decode_rgb({group.pictures[i].file, pixels}, window.in(group.pictures[i].size));
  };
  Peer peer;
  const Contestant by_peer = [&](size_t i) {
    const auto [left, top, right, bottom] = window.in(group.pictures[i].size);
    peer.decode_rgb(group.pictures[i].file, pixels, {left, top, right - left, bottom - top});
  };
  const size_t count = group.pictures.size();
  const auto seconds = race({whole, cropped, by_peer}, count, timing);

  const auto images = static_cast<double>(count);
  return {{"kind", "kind", group.name},
          {"files", "files", count},
          {"crop", "crop", window.name},
          {"whole_images_per_second", "whole images/s", per_second(images, seconds[0])},
          {"cropped_images_per_second", "cropped images/s", per_second(images, seconds[1])},
          {"ratio", "ratio", speedup(seconds[0], seconds[1])},
          {"peer_images_per_second", "libjpeg-turbo's crops/s", per_second(images, seconds[2])},
          {"peer_ratio", "ratio to those", speedup(seconds[2], seconds[1])}};
}

void run(const Settings& settings, const Corpus& corpus, Table& table) {
  for (const Group& group : corpus.groups) {
    for (const Window& window : kWindows) table.add(measure(group, window, settings.timing));
  }
}

const Registration kBenchmark(
    {"crop", "jetpeg's cropped decode against its whole one and libjpeg-turbo's crop",
     kTakesFiles | kTakesClock, run});

}  // namespace
}  // namespace bench
