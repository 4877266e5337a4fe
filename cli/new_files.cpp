#include "new_files.h"

#include <fmt/core.h>

#include <sstream>

#include "conversion.h"
#include "image_file.h"
#include "input_file.h"
#include "output_file.h"
#include "terminal.h"
#include "values.h"

namespace jetpeg::cli {
namespace {

// As cjpeg's -qtables: numbers between spaces or commas, and comments after #.
void read_quant_tables(const jetpeg_bytes& file, jetpeg_encoding& encoding) {
  std::string text(static_cast<const char*>(file.data), file.size);
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  std::vector<uint8_t> values;
  bool is_comment = false;
  for (char& letter : text) {
    is_comment = letter == '#' || (is_comment && letter != '\n' && letter != '\r');
    if (is_comment || letter == ',') letter = ' ';
  }
  std::istringstream words(text);
  try {
    for (std::string word; words >> word;)
      values.push_back(static_cast<uint8_t>(parse_number(word, 1, UINT8_MAX)));
  } catch (const std::invalid_argument& error) {
    throw UsageError("--qtables: " + printable(error.what()));
  }
  if (values.size() != 64 && values.size() != 128) {
    throw UsageError(
        fmt::format("--qtables: the file has {} numbers, not 64 or 128", values.size()));
  }
  std::copy_n(values.begin(), 64, encoding.quant_tables[0]);
  std::copy_n(values.end() - 64, 64, encoding.quant_tables[1]);
}

std::string_view as_text(const jetpeg_bytes& bytes) {
  return {static_cast<const char*>(bytes.data), bytes.size};
}

// The likely slip is to name the photo that holds them.
void check_metadata(const EncodingOptions& options, const jetpeg_encoding& encoding) {
  using namespace std::string_view_literals;
  std::string_view exif = as_text(encoding.exif);
  if (exif.starts_with("Exif\0\0"sv)) exif.remove_prefix(6);
  if (!options.exif.empty() && !exif.starts_with("II*\0"sv) && !exif.starts_with("MM\0*"sv)) {
    throw UsageError(printable(options.exif) +
                     " is not EXIF data; jetpeg info --dump exif takes it from a photo");
  }
  const std::string_view icc = as_text(encoding.icc);
  if (!options.icc.empty() && (icc.size() < 40 || icc.substr(36, 4) != "acsp")) {
    throw UsageError(printable(options.icc) +
                     " is not an ICC profile; jetpeg info --dump icc takes one from a photo");
  }
}

}  // namespace

ChosenEncoding::ChosenEncoding(const EncodingOptions& options) : encoding_(options.encoding) {
  encoding_.exif = hold(options.exif);
  encoding_.xmp = hold(options.xmp);
  encoding_.icc = hold(options.icc);
  check_metadata(options, encoding_);
  encoding_.comment = {options.comment.data(), options.comment.size()};
  if (!options.quant_tables.empty()) read_quant_tables(hold(options.quant_tables), encoding_);
  // An encoding that is wrong is so for any picture.
  auto pixel = make<jetpeg_encode_item>();
  pixel.width = pixel.height = 1;
  pixel.encoding = &encoding_;
  size_t bytes = 0;
  if (jetpeg_get_encode_bound(&pixel, &bytes) != JETPEG_OK) throw UsageError(jetpeg_last_error());
}

jetpeg_bytes ChosenEncoding::hold(const std::string& path) {
  if (path.empty()) return {};
  paths_.push_back(path);
  Buffer& buffer = held_.emplace_back();
  try {
    read_whole(path, buffer);
  } catch (const std::exception& error) {
    throw UsageError(fmt::format("{}: {}", printable(path), cause_of(error)));
  }
  return {buffer.bytes().data(), buffer.size()};
}

bool can_be_encoded(const std::string& format) {
  return format != "native" && format != "yuv_planar" && format != "cmyk" && format != "components";
}

std::string jpeg_extension(const Files& files) {
  if (!output_is_file(files)) return ".jpg";
  const std::string extension = lowercase_extension(files.output);
  if (is_image_extension(extension)) {
    throw UsageError(
        fmt::format("the result is a JPEG file, and should not be named {}", extension));
  }
  return "";
}

size_t NewFiles::add(size_t bound) {
  ends_.push_back(ends_.back() + bound);
  return bound / 4;
}

jetpeg_file_buffer NewFiles::buffer(size_t index) {
  if (index == 0) memory_.reset(ends_.back());
  return {JETPEG_MEMORY_HOST, memory_.bytes().data(), ends_[index], ends_[index + 1], nullptr, 0};
}

void NewFiles::save(size_t index, const jetpeg_result& result, const std::string& path) const {
  save_bytes(path, memory_.bytes().subspan(ends_[index], result.file_size));
}

void save_bytes(const std::string& path, std::span<const uint8_t> bytes) {
  OutputFile file(path);
  file.write(bytes.data(), bytes.size());
  file.commit();
}

}  // namespace jetpeg::cli
