// A reader that is given its file in pieces of chosen sizes, each only when it asks.
#pragma once

#include <algorithm>
#include <functional>
#include <jetpeg/jetpeg.hpp>

#include "support/files.h"

namespace jetpeg::test {

class PieceReader {
 public:
  explicit PieceReader(
      FileView file, std::function<size_t()> piece_size = [] { return SIZE_MAX; },
      const jetpeg_reader_options* options = nullptr)
      : rest_(file), piece_size_(std::move(piece_size)), reader_(make_reader(options)) {}

  // Calls `read(reader, arguments...)` until it has had enough input. Throws for an error.
  template <class Read, class... Arguments>
  void call(const Read& read, Arguments... arguments) {
    while (check(read(get(), arguments...)) == JETPEG_NEEDS_INPUT) {
      const File piece = exact_copy(rest_.first(std::min(piece_size_(), rest_.size())));
      check(rest_.empty() ? jetpeg_reader_end_input(get())
                          : jetpeg_reader_feed(get(), piece.data(), piece.size()));
      rest_ = rest_.subspan(piece.size());
    }
  }

  jetpeg_output start(const jetpeg_request& request, uint32_t flags = 0) {
    auto info = make<jetpeg_info>();
    call(jetpeg_reader_read_header, &info, nullptr);
    const jetpeg_reading reading = {sizeof reading, &request, flags, 0};
    auto output = make<jetpeg_output>();
    call(jetpeg_reader_start, &reading, &output);
    return output;
  }

  // Of a layout with one plane.
  File read_rows(const jetpeg_output& output, uint32_t at_once = UINT32_MAX) {
    File pixels(output.total_bytes);
    const size_t pitch = output.planes[0].row_bytes;
    for (uint32_t y = 0; y < output.height;) {
      call([&](jetpeg_reader* reader) {
        uint32_t written = 0;
        const jetpeg_status status = jetpeg_reader_read_rows(
            reader, &pixels[y * pitch], static_cast<ptrdiff_t>(pitch), at_once, &written);
        y += written;
        return status;
      });
    }
    return pixels;
  }

  Image read_image(const jetpeg_request& request, uint32_t rows_at_once = UINT32_MAX) {
    Image image = {start(request), make<jetpeg_result>(), {}};
    image.pixels = read_rows(image.output, rows_at_once);
    call(jetpeg_reader_finish, &image.result);
    return image;
  }

  template <class Struct>
  Struct ask(jetpeg_status (*getter)(const jetpeg_reader*, Struct*)) const {
    auto answer = make<Struct>();
    check(getter(get(), &answer));
    return answer;
  }

  [[nodiscard]] jetpeg_reader* get() const { return reader_.get(); }
  [[nodiscard]] size_t unread_bytes() const { return rest_.size(); }

 private:
  FileView rest_;
  std::function<size_t()> piece_size_;
  UniqueReader reader_;
};

// A file's frame and all its blocks. Throws if it cannot be read.
struct Coefficients {
  explicit Coefficients(FileView file, jetpeg_request request = make<jetpeg_request>()) {
    PieceReader reader(file);
    request.layout = JETPEG_LAYOUT_COMPONENTS;
    reader.start(request, JETPEG_SCAN_BY_SCAN);
    reader.call(jetpeg_reader_finish, &result);
    frame = reader.ask(jetpeg_reader_get_frame);
    for (const auto& own : std::span(frame.components, frame.component_count))
      values.emplace_back(size_t{own.blocks_across} * own.blocks_down * 64);
    reader.call(jetpeg_reader_read_coefficients, blocks().data());
  }

  std::vector<jetpeg_blocks> blocks() {
    std::vector<jetpeg_blocks> all(values.size());
    for (size_t i = 0; i < all.size(); ++i)
      all[i] = {values[i].data(), frame.components[i].blocks_across,
                frame.components[i].blocks_down};
    return all;
  }

  jetpeg_result result = make<jetpeg_result>();
  jetpeg_frame frame{};
  std::vector<std::vector<int16_t>> values;
};

// Throws if it fails.
inline File transform_file(const Context& context, FileView file, const jetpeg_transformation& how,
                           const jetpeg_request* request = nullptr) {
  jetpeg_transform_item item = {sizeof item, file.data(), file.size(), &how, request, {}};
  File made(get_output(item).bound);
  item.file = {JETPEG_MEMORY_HOST, made.data(), 0, made.size(), nullptr, 0};
  const jetpeg_result result = context.transform({&item, 1}).front();
  if (result.status != JETPEG_OK) throw Error(result.status, result.message);
  return exact_copy(FileView(made).first(result.file_size));
}

}  // namespace jetpeg::test
