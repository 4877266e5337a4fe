#include "batch.h"
#include "conversion.h"
#include "image_file.h"

namespace jetpeg::cli {
namespace {

class DecodeBatch final : public BatchWork {
 public:
  DecodeBatch(const jetpeg_request& request, FileType type) : request_(request), type_(type) {}

  size_t load(const std::string& path) override {
    const Picture& picture = pictures_.emplace_back(
        load_picture(path, request_, CropMisfit::kFails, Extent::kWholeFile, files_));
    pixel_bytes_ += picture.output.total_bytes;
    return picture.size + picture.output.total_bytes;
  }

  Job start(const Context& context) override {
    pixels_.reset(pixel_bytes_);
    items_ = make_items(pictures_, files_, pixels_.bytes());
    return context.decode_async(items_);
  }

  void save(size_t index, const jetpeg_result& /*result*/, const std::string& path) const override {
    save_image(path, type_, pictures_[index].output, pixels_of(items_[index]));
  }

  void clear() override {
    pictures_.clear();
    pixel_bytes_ = 0;
    files_.reset();
  }

 private:
  jetpeg_request request_;
  FileType type_;
  std::vector<Picture> pictures_;
  std::vector<jetpeg_decode_item> items_;
  size_t pixel_bytes_ = 0;
  Buffer files_, pixels_;
};

}  // namespace

int run_decode(const DecodeOptions& options) {
  const bool is_file = output_is_file(options.files);
  const Saving saving =
      choose_saving(options.work.format, sample_type_of(options.work), options.save,
                    is_file ? lowercase_extension(options.files.output) : "");
  const jetpeg_request request = request_for(options.work, saving.format);
  return convert(options.files, options.work,
                 {"Decoding", Sought::kJpeg, is_file ? "" : saving.extension,
                  [&] { return std::make_unique<DecodeBatch>(request, saving.type); }});
}

}  // namespace jetpeg::cli
