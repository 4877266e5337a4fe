#include "batch.h"
#include "conversion.h"
#include "new_files.h"

namespace jetpeg::cli {
namespace {

constexpr int32_t kDefaultSide = 512;

class ThumbnailBatch final : public BatchWork {
 public:
  explicit ThumbnailBatch(const jetpeg_transcode_item& pattern) : pattern_(pattern) {}

  size_t load(const std::string& path) override {
    Picture picture =
        load_picture(path, *pattern_.request, CropMisfit::kFails, Extent::kWholeFile, old_files_);
    const jetpeg_transcode_item item = make_item(picture);
    size_t bound = 0;
    if (const jetpeg_status status = jetpeg_get_transcode_bound(&item, &bound);
        status != JETPEG_OK) {
      old_files_.resize(picture.offset);
      check(status);
    }
    pictures_.push_back(std::move(picture));
    return item.size + new_files_.add(bound);
  }

  Job start(const Context& context, const jetpeg_batch_options& options) override {
    std::vector<jetpeg_transcode_item> items;
    for (const Picture& picture : pictures_) {
      const jetpeg_file_buffer file = new_files_.buffer(items.size());
      items.emplace_back(make_item(picture)).file = file;
    }
    return context.transcode_async(items, &options);
  }

  void save(size_t index, const jetpeg_result& result, const std::string& path) const override {
    new_files_.save(index, result, path);
  }

  void clear() override {
    pictures_.clear();
    old_files_.reset();
    new_files_.clear();
  }

 private:
  [[nodiscard]] jetpeg_transcode_item make_item(const Picture& picture) const {
    jetpeg_transcode_item item = pattern_;
    item.data = &old_files_.bytes()[picture.offset];
    item.size = picture.size;
    return item;
  }

  jetpeg_transcode_item pattern_;
  std::vector<Picture> pictures_;
  Buffer old_files_;
  NewFiles new_files_;
};

jetpeg_request thumbnail_request(const ThumbnailOptions& options) {
  WorkOptions work = options.work;
  jetpeg_request& request = work.request;
  if (request.fit == JETPEG_FIT_NONE && request.reduce == 0) {
    request.fit = JETPEG_FIT_INSIDE;
    request.width = request.height = kDefaultSide;
    request.flags |= JETPEG_NEVER_ENLARGE;
  }
  if (options.orients) request.flags |= JETPEG_ORIENT;
  if (options.drafts && request.reduce == 0) request.flags |= JETPEG_DRAFT;
  return request_for(work, "rgb");
}

}  // namespace

int run_thumbnail(const ThumbnailOptions& options) {
  const ChosenEncoding encoding(options.encoding);
  const jetpeg_request request = thumbnail_request(options);
  auto pattern = make<jetpeg_transcode_item>();
  pattern.request = &request;
  pattern.encoding = &encoding.get();
  pattern.flags = options.flags;
  return convert(options.files, options.work,
                 {"Resizing", Sought::kJpeg, jpeg_extension(options.files),
                  [&] { return std::make_unique<ThumbnailBatch>(pattern); }, encoding.paths()});
}

}  // namespace jetpeg::cli
