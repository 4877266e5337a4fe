// Starting inputs: files or pixels, behind several choices of options.
#include "fuzz/every_kind.h"
#include "fuzz/options.h"
#include "support/random.h"
#include "support/segments.h"

namespace jetpeg::fuzz {
namespace {

using test::Random;

// Each payload once with the default options, then with drawn ones.
std::vector<File> with_options(const std::vector<File>& payloads, int drawn_count) {
  Random random(1);
  std::vector<File> seeds;
  for (const File& payload : payloads) {
    File choices(kOptionBytes);
    for (int i = 0; i <= drawn_count; ++i) {
      seeds.push_back(test::with_inserted(payload, 0, choices));
      for (uint8_t& choice : choices) choice = random.byte();
    }
  }
  return seeds;
}

}  // namespace

std::vector<File> file_seeds() { return with_options(test::files_of_every_kind(), 3); }

std::vector<File> pixel_seeds() {
  Random random(1);
  File noise(701);
  for (uint8_t& sample : noise) sample = random.byte();
  File ramp(256);
  for (size_t i = 0; i < ramp.size(); ++i) ramp[i] = i;
  return with_options({noise, ramp, {128}, {0, 255, 255, 0, 0}}, 30);
}

}  // namespace jetpeg::fuzz
