#include "api/fixtures.h"
#include "support/segments.h"

namespace jetpeg::test {
namespace {

using namespace std::string_literals;
using testing::FieldsAre;

File with_segment(const File& file, uint8_t code, const std::string& payload) {
  return with_inserted(file, 2, make_segment(code, {payload.begin(), payload.end()}));
}

File with_icc_chunk(const File& file, char number, char count, const std::string& bytes) {
  return with_segment(file, marker::kIcc, "ICC_PROFILE\0"s + number + count + bytes);
}

std::string text_of(jetpeg_bytes bytes) {
  return bytes.size != 0 ? std::string(static_cast<const char*>(bytes.data), bytes.size) : "";
}

// Big-endian: 181/2 by 300/1 pixels per centimetre, and orientation 6.
const std::string kTiff =
    "MM\0*\0\0\0\x08\0\4"
    "\x01\x12\0\3\0\0\0\1\0\6\0\0"
    "\x01\x1A\0\5\0\0\0\1\0\0\0\x3E"
    "\x01\x1B\0\5\0\0\0\1\0\0\0\x46"
    "\x01\x28\0\3\0\0\0\1\0\3\0\0"
    "\0\0\0\0"
    "\0\0\0\xB5\0\0\0\2\0\0\x01\x2C\0\0\0\1"s;

File with_exif(const File& file, const std::string& tiff) {
  return with_segment(file, marker::kExif, "Exif\0\0"s + tiff);
}

auto density_of(const File& file) {
  const jetpeg_metadata metadata = read_metadata(file);
  return std::tuple(metadata.density_unit, metadata.density_x, metadata.density_y);
}

TEST(Metadata, IsEmptyWhereTheFileHasNone) {
  const File bare = without_segments(sample_file(), marker::kJfif);
  const jetpeg_metadata metadata = read_metadata(bare);
  EXPECT_EQ(metadata.exif.size + metadata.xmp.size + metadata.comment.size + metadata.icc_size, 0);
  EXPECT_EQ(metadata.broken, 0);
  EXPECT_THAT(density_of(bare), FieldsAre(JETPEG_DENSITY_RATIO, 0, 0));
  EXPECT_EQ(jetpeg_read_icc(bare.data(), bare.size(), nullptr, 0), JETPEG_OK);
}

TEST(Metadata, PointsAtTheFilesBytes) {
  File file = with_exif(sample_file(), kTiff);
  file = with_segment(file, marker::kExif, "http://ns.adobe.com/xap/1.0/\0<x/>"s);
  file = with_segment(file, marker::kComment, "hello");
  const jetpeg_metadata metadata = read_metadata(file);
  EXPECT_EQ(text_of(metadata.exif), kTiff);
  EXPECT_EQ(text_of(metadata.xmp), "<x/>");
  EXPECT_EQ(text_of(metadata.comment), "hello");
  EXPECT_EQ(metadata.broken, 0);
  EXPECT_EQ(read_info(file).orientation, 6);
}

TEST(Metadata, DensityIsExifsOnlyWhereJfifNamesNoUnit) {
  EXPECT_THAT(density_of(sample_file()), FieldsAre(JETPEG_DENSITY_RATIO, 1, 1));
  EXPECT_THAT(density_of(with_exif(sample_file(), kTiff)),
              FieldsAre(JETPEG_DENSITY_PER_CM, 90.5, 300));
  const size_t unit_at = find_segment(sample_file(), marker::kJfif).payload() + 7;
  const File with_dpi = with_overwritten(sample_file(), unit_at, {1, 0, 72, 1, 0});
  EXPECT_THAT(density_of(with_exif(with_dpi, kTiff)), FieldsAre(JETPEG_DENSITY_PER_INCH, 72, 256));
}

TEST(Metadata, BrokenExifIsReportedAndCostsNoPicture) {
  std::vector<File> files;
  for (size_t size = 1; size < kTiff.size(); ++size) {
    files.push_back(with_exif(sample_file(), kTiff.substr(0, size)));
  }
  files.push_back(with_exif(sample_file(), "MM\0*\xFF\xFF\xFF\xFF"s));
  for (const File& file : files) EXPECT_EQ(read_metadata(file).broken, JETPEG_BROKEN_EXIF);
  Batch batch(files);
  batch.decode(make_context(1));
  EXPECT_TRUE(batch.all_right());
}

TEST(Metadata, IccChunksAreJoinedByTheirNumbers) {
  const File two = with_icc_chunk(with_icc_chunk(sample_file(), 1, 3, "ab"), 3, 3, "f");
  const File file = with_icc_chunk(two, 2, 3, "cde");
  EXPECT_EQ(read_icc_profile(file), (File{'a', 'b', 'c', 'd', 'e', 'f'}));
  File room(5);
  EXPECT_TRUE(refused(jetpeg_read_icc(file.data(), file.size(), room.data(), room.size()),
                      JETPEG_ERROR_BUFFER_TOO_SMALL, "needs 6"));
  for (const File& broken : {two, with_icc_chunk(two, 1, 3, "x")}) {
    EXPECT_EQ(read_metadata(broken).broken, JETPEG_BROKEN_ICC);
    EXPECT_EQ(read_icc_profile(broken), File{});
  }
}

TEST(Metadata, TurningUprightResetsXmpInEitherKindOfQuotes) {
  for (const std::string quote : {"\"", "'"}) {
    const std::string name = "<x tiff:Orientation=" + quote;
    const File file = with_segment(with_exif(sample_file(), kTiff), marker::kExif,
                                   "http://ns.adobe.com/xap/1.0/\0"s + name + "6");
    auto request = make<jetpeg_request>();
    request.flags = JETPEG_ORIENT;
    File out(20000);
    const jetpeg_transcode_item item = {
        sizeof item,
        file.data(),
        file.size(),
        &request,
        nullptr,
        JETPEG_KEEP_METADATA,
        {JETPEG_MEMORY_HOST, out.data(), 0, out.size(), nullptr, 0}};
    ASSERT_EQ(make_context(1).transcode({&item, 1}).front().status, JETPEG_OK);
    EXPECT_EQ(text_of(read_metadata(out).xmp), name + "1");
  }
}

}  // namespace
}  // namespace jetpeg::test
