// What a new file holds besides its picture, and the encodings that are refused.
#include <functional>

#include "api/fixtures.h"
#include "api/pieces.h"
#include "support/encode_oracle.h"
#include "support/random.h"
#include "support/segments.h"

namespace jetpeg::test {
namespace {

class Encode : public testing::Test {
 protected:
  jetpeg_status bound_of(const std::function<void(jetpeg_encode_item&, jetpeg_encoding&)>& edit) {
    jetpeg_encode_item item = item_;
    jetpeg_encoding encoding = encoding_;
    item.encoding = &encoding;
    edit(item, encoding);
    size_t bytes = 0;
    return jetpeg_get_encode_bound(&item, &bytes);
  }

  Context context_;
  Image image_ = context_.decode_image(sample_file());
  jetpeg_encoding encoding_ = make<jetpeg_encoding>();
  jetpeg_encode_item item_ =
      make_encode_item(make<jetpeg_request>(), image_.output, image_.pixels, &encoding_);
};

TEST_F(Encode, DefaultsFollowThePixels) {
  const std::pair<const char*, std::string> cases[] = {{"bgra", "4:2:0"}, {"y", "4:0:0"},
                                                       {"nv12", "4:2:0"}, {"uyvy", "4:2:2"},
                                                       {"yuv", "4:4:4"},  {"i422", "4:2:2"}};
  for (const auto& [name, subsampling] : cases) {
    const Image image = context_.decode_image(sample_file(), make_request(name));
    EXPECT_EQ(read_info(context_.encode_image(
                            make_encode_item(make_request(name), image.output, image.pixels)))
                  .subsampling,
              subsampling)
        << name;
  }
  encoding_.color_space = JETPEG_COLOR_RGB;
  EXPECT_STREQ(read_info(context_.encode_image(item_)).subsampling, "4:4:4");
}

// A transform writes so long a first band in parts, even while other threads code later ones.
TEST_F(Encode, ALongScanIsWrittenAsByLibjpeg) {
  Random random(1);
  Planes gray = {Plane(2048, 1024)};
  for (uint8_t& sample : gray[0].bytes) sample = static_cast<uint8_t>(random.next());
  const jetpeg_request format = make_request("y");
  encoding_.quality = 100;
  encoding_.subsampling = JETPEG_SUBSAMPLING_GRAY;
  for (const uint32_t interval : {0, 7}) {
    encoding_.restart_interval = interval;
    const File expected = oracle_encode(gray, false, encoding_);
    const jetpeg_encode_item item = make_encode_item(
        format, context_.decode_image(expected, format).output, gray[0].bytes, &encoding_);
    const jetpeg_transformation same = {sizeof same, 0, 0, {}, 0, interval, 0};
    for (const uint32_t threads : {1, 2}) {
      const Context context = make_context(threads);
      EXPECT_TRUE(context.encode_image(item) == expected) << interval << ", " << threads;
      EXPECT_TRUE(transform_file(context, expected, same) == expected)
          << interval << ", " << threads;
    }
  }
}

TEST_F(Encode, ALongProfileAndADensityAreWrittenAsByLibjpeg) {
  File profile(140000);
  for (size_t i = 0; i < profile.size(); ++i) profile[i] = i * 7 % 251;
  encoding_.icc = {profile.data(), profile.size()};
  encoding_.subsampling = JETPEG_SUBSAMPLING_GRAY;
  encoding_.density_unit = JETPEG_DENSITY_PER_CM;
  encoding_.density_x = 300;
  encoding_.density_y = 65535;
  item_.layout = JETPEG_LAYOUT_Y;
  item_.planes[0].pitch = 64;
  Planes gray = {Plane(64, 48)};
  std::copy_n(image_.pixels.begin(), gray[0].bytes.size(), gray[0].bytes.begin());
  item_.planes[0].slot = {};
  EXPECT_TRUE(context_.encode_image(item_) == oracle_encode(gray, false, encoding_));
}

// The bytes of SPIFF's header and of its directory's end, as T.84 and GPUJPEG have them.
TEST_F(Encode, LimitedRangeIsMarkedAsSpiff) {
  encoding_.color_space = JETPEG_COLOR_BT601;
  const File file = context_.encode_image(item_);
  const File expected = {0xFF, 0xD8, 0xFF, 0xE8, 0,   32,  'S', 'P', 'I',  'F',  'F',  0,
                         1,    0,    0,    3,    0,   0,   0,   48,  0,    0,    0,    64,
                         4,    8,    5,    0,    0,   0,   0,   1,   0,    0,    0,    1,
                         0xFF, 0xE8, 0,    8,    0,   0,   0,   1,   0xFF, 0xD8, 0xFF, 0xFE,
                         0,    12,   'C',  'S',  '=', 'I', 'T', 'U', '6',  '0',  '1',  0};
  EXPECT_EQ(exact_copy(FileView(file).first(expected.size())), expected);
}

TEST_F(Encode, TheLimitedRangeCommentCountsOnlyInGpujpegsFiles) {
  const auto commented = [](const File& file, std::string_view text) {
    return with_inserted(file, 2, make_segment(marker::kComment, File(text.begin(), text.end())));
  };
  const File as_ffmpeg = commented(sample_file(), "CS=ITU601");
  EXPECT_EQ(read_info(as_ffmpeg).color_space, JETPEG_COLOR_YCBCR);
  EXPECT_EQ(read_info(commented(as_ffmpeg, "CREATOR: GPUJPEG, quality = 75")).color_space,
            JETPEG_COLOR_BT601);
}

TEST_F(Encode, ASizeCanBeAskedForWithNoBuffer) {
  const jetpeg_result result = context_.encode({&item_, 1}).front();
  EXPECT_EQ(result.status, JETPEG_ERROR_BUFFER_TOO_SMALL);
  EXPECT_EQ(result.file_size, context_.encode_image(item_).size());
  EXPECT_THAT(result.message, HasSubstr("needs " + std::to_string(result.file_size)));
}

TEST_F(Encode, TheFileMayGoWhereThePixelsWere) {
  const File expected = context_.encode_image(item_);
  item_.file = {JETPEG_MEMORY_HOST, image_.pixels.data(), 0, image_.pixels.size(), nullptr, 0};
  const jetpeg_result result = context_.encode({&item_, 1}).front();
  ASSERT_EQ(result.status, JETPEG_OK);
  EXPECT_EQ(File(image_.pixels.data(), image_.pixels.data() + result.file_size), expected);
}

TEST_F(Encode, SidesStopAt65500) {
  EXPECT_EQ(bound_of([](auto& item, auto&) { item.width = 65500; }), JETPEG_OK);
  EXPECT_TRUE(refused(bound_of([](auto& item, auto&) { item.height = 65501; }),
                      JETPEG_ERROR_BAD_SIZE, "64x65501"));
  EXPECT_TRUE(refused(bound_of([](auto& item, auto&) { item.width = 0; }), JETPEG_ERROR_BAD_SIZE));
}

TEST_F(Encode, WrongSettingsAreRefused) {
  static const File kLong(70000);
  const std::vector<std::function<void(jetpeg_encode_item&, jetpeg_encoding&)>> edits = {
      [](auto& item, auto&) { item.layout = JETPEG_LAYOUT_NATIVE; },
      [](auto& item, auto&) { item.layout = 14; },
      [](auto& item, auto&) { item.chroma_step_x = item.chroma_step_y = 2; },
      [](auto& item, auto&) { item.color_space = JETPEG_COLOR_BT709; },
      [](auto&, auto& e) { e.struct_size = 0; },
      [](auto&, auto& e) { e.quality = 101; },
      [](auto&, auto& e) { e.subsampling = 7; },
      [](auto&, auto& e) { e.color_space = JETPEG_COLOR_CMYK; },
      [](auto&, auto& e) { e.restart_interval = 65536; },
      [](auto&, auto& e) { e.flags = 16; },
      [](auto&, auto& e) { e.flags = JETPEG_TABLES_FIRST | JETPEG_OPTIMIZE; },
      [](auto&, auto& e) { e.flags = JETPEG_PROGRESSIVE | JETPEG_SCAN_PER_COMPONENT; },
      [](auto&, auto& e) { e.quant_tables[0][5] = 1; },
      [](auto&, auto& e) { e.density_x = 72; },
      [](auto&, auto& e) {
        e.subsampling = JETPEG_SUBSAMPLING_GRAY, e.color_space = JETPEG_COLOR_RGB;
      },
      [](auto&, auto& e) {
        e.exif = {nullptr, 5};
      },
      [](auto&, auto& e) {
        e.comment = {kLong.data(), 65534};
      },
      [](auto&, auto& e) {
        e.exif = {kLong.data(), 65528};
      }};
  for (size_t i = 0; i < edits.size(); ++i) EXPECT_TRUE(refused(bound_of(edits[i]))) << i;
}

}  // namespace
}  // namespace jetpeg::test
