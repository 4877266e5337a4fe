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

  Job start(const Context& context, const jetpeg_batch_options& options) override {
    pixels_.reset(pixel_bytes_);
    items_ = make_items(pictures_, files_, pixels_.bytes());
    return context.decode_async(items_, &options);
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

// A saved file can say how deep its samples are, so they stay as they are unless a flag changes
// them.
WorkOptions keeping_depth(WorkOptions work) {
  const auto has_any = [](const auto& values) { return std::ranges::count(values, 0.0) != 4; };
  if (!work.sample_type && !work.mean && !work.deviation && !has_any(work.request.scale) &&
      !has_any(work.request.offset)) {
    work.sample_type = JETPEG_SAMPLE_STORED;
  }
  return work;
}

}  // namespace

int run_decode(const DecodeOptions& options) {
  const bool is_file = output_is_file(options.files);
  const WorkOptions work = keeping_depth(options.work);
  const Saving saving = choose_saving(work.format, sample_type_of(work), options.save,
                                      is_file ? lowercase_extension(options.files.output) : "");
  const jetpeg_request request = request_for(work, saving.format);
  return convert(options.files, work,
                 {"Decoding", Sought::kJpeg, is_file ? "" : saving.extension,
                  [&] { return std::make_unique<DecodeBatch>(request, saving.type); }});
}

}  // namespace jetpeg::cli
