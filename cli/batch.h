// What `decode` and `perf` share on the way from files to a batch.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "buffer.h"
#include "commands.h"
#include "input_file.h"

namespace jetpeg::cli {

uint32_t host_threads(const WorkOptions& work);

uint32_t sample_type_of(const WorkOptions& work);

// Throws UsageError if the flags do not go together.
jetpeg_request request_for(const WorkOptions& work, const std::string& format);
// Whether they leave the YUV formats open.
bool only_crops(const WorkOptions& work);

// A batch ends with the image that reaches either limit.
struct BatchLimits {
  BatchLimits(const WorkOptions& work, const Context& context);

  [[nodiscard]] bool reached_by(size_t image_count, size_t byte_count) const {
    return image_count >= images || byte_count >= bytes;
  }

  size_t images;
  size_t bytes;
};

// A file that is ready to be decoded.
struct Picture {
  std::string path;
  size_t offset, size;  // in the buffer that it was read into
  jetpeg_info info;
  jetpeg_request request;
  jetpeg_output output;
};

enum class CropMisfit { kFails, kGivesWholeImage };

// Appends the file to `files`, or throws the reason why it cannot be decoded.
Picture load_picture(const std::string& path, const jetpeg_request& request, CropMisfit misfit,
                     Extent extent, Buffer& files);

// Items whose pixels follow one another in `pixels`. They refer to all three arguments.
std::vector<jetpeg_decode_item> make_items(std::span<const Picture> pictures, const Buffer& files,
                                           std::span<uint8_t> pixels);

std::vector<const char*> names_of(std::span<const Picture> pictures);

// The part of the pixels that make_items gave to this item.
std::span<const uint8_t> pixels_of(const jetpeg_decode_item& item);

// Throws if the device has failed, since no later image would fare better.
void require_working_device(const jetpeg_result& result);

// Reports an image's error or warnings, and returns whether it has pixels.
bool report_result(const std::string& path, const jetpeg_result& result);

}  // namespace jetpeg::cli
