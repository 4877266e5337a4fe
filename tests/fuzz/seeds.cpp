// Starting inputs: files or pixels, behind several choices of options.
#include "fuzz/every_kind.h"
#include "fuzz/options.h"
#include "support/jpeg_maker.h"
#include "support/profiles.h"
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

// Just large enough for threads to share, and so plain that the files are short.
std::vector<File> large_seeds() {
  std::vector<File> files;
  for (const bool is_progressive : {false, true}) {
    for (const uint32_t interval : {0, 50}) {
      files.push_back(test::make_jpeg({.width = 832,
                                       .height = 424,
                                       .sampling = test::k444,
                                       .quality = 10,
                                       .restart_interval = interval,
                                       .optimize = true,
                                       .progressive = is_progressive}));
    }
  }
  return with_options(files, 2);
}

std::vector<File> metadata_seeds() {
  const auto tiny = [](test::Color color) {
    return test::make_jpeg({.width = 9, .height = 7, .color = color, .optimize = true});
  };
  const File photo = tiny(test::Color::kYcbcr), gray = tiny(test::Color::kGray);
  // The first directory leads to a position, a preview, and Exif's own, which marks Adobe RGB.
  using namespace std::string_view_literals;
  constexpr std::string_view kExif =
      "Exif\0\0II*\0\x08\0\0\0"
      "\2\0"
      "\x69\x87\4\0\1\0\0\0\x26\0\0\0"
      "\x25\x88\4\0\1\0\0\0\x62\0\0\0"
      "\x74\0\0\0"
      "\3\0"
      "\1\xA0\3\0\1\0\0\0\xFF\xFF\0\0"
      "\2\xA0\3\0\1\0\0\0\x09\0\0\0"
      "\5\xA0\4\0\1\0\0\0\x50\0\0\0"
      "\0\0\0\0"
      "\1\0"
      "\1\0\2\0\4\0\0\0R03\0"
      "\0\0\0\0"
      "\1\0"
      "\1\0\2\0\2\0\0\0N\0\0\0"
      "\0\0\0\0"
      "\1\0"
      "\1\2\4\0\1\0\0\0\x86\0\0\0"
      "\0\0\0\0"
      "\xFF\xD8\xFF\xDB\xFF\xD9"sv;
  return with_options(
      {test::with_inserted(photo, 2,
                           test::make_segment(test::marker::kExif, {kExif.begin(), kExif.end()})),
       test::with_profile(photo, test::matrix_profile(1, 1.8)),
       test::with_profile(photo, test::table_profile(3)),
       test::with_profile(gray, test::gray_profile(1.8)),
       test::with_profile(tiny(test::Color::kCmyk), test::table_profile(4)),
       test::with_gain_map(test::with_orientation(photo, 6), gray)},
      6);
}

std::vector<File> pixel_seeds() {
  Random random(1);
  File noise(701);
  for (uint8_t& sample : noise) sample = random.byte();
  File ramp(256);
  for (size_t i = 0; i < ramp.size(); ++i) ramp[i] = i;
  return with_options({noise, ramp, {128}, {0, 255, 255, 0, 0}}, 30);
}

}  // namespace jetpeg::fuzz
