#include "cpu/resize/placer.h"

#include <cstring>
#include <utility>

#include "cpu/profile.h"
#include "cpu/resize/placement.h"

namespace jetpeg {
namespace {

void reverse_bytes(const uint8_t* in, size_t count, uint8_t* out) {
  for (uint64_t word = 0; count >= sizeof word; out += sizeof word) {
    count -= sizeof word;
    std::memcpy(&word, in + count, sizeof word);
    word = __builtin_bswap64(word);
    std::memcpy(out, &word, sizeof word);
  }
  std::reverse_copy(in, in + count, out);
}

}  // namespace

void Placer::start(const ResizePlan& plan, uint32_t channels, const jetpeg_output& shape,
                   const CheckedPlanes& planes) {
  plan_ = &plan;
  planes_ = &planes;
  layout_ = shape.layout;
  format_ = PixelFormat(shape.layout, shape.sample_type);
  rows_placed_ = 0;
  spare_.pitch = round_up<size_t>(shape.width, Scratch::kAlignment);
  const size_t columns_bytes =
      plan.transposes ? size_t{round_up(plan.x.count, kBandRows)} * channels * kBandRows : 0;
  spare_.data = make_rows(plan.x.count, channels, kBandRows, 3 * spare_.pitch + columns_bytes);
  columns_ = spare_.row(3);
  if (plan.conversion && plan.conversion != tabled_) {
    tables_ = plan.conversion->tables();
    tabled_ = plan.conversion;
  }
  if (plan.augmentation) augmenter_.start({shape.width, shape.height});
  if (plan.pads) pad(shape);
}

void Placer::pad(const jetpeg_output& shape) {
  for (size_t i = 0; i < std::tuple_size_v<Rows>; ++i) {
    std::memset(spare_.row(i), plan_->fill[i], shape.width);
  }
  const Rows fill = {spare_.row(0), spare_.row(1), spare_.row(2)};
  for_each_run_of_padding(
      *plan_, shape, [&](uint32_t count, uint32_t x, uint32_t y) { put_run(fill, count, x, y); });
}

void Placer::take(uint32_t count) {
  place_rows(count);
  if (plan_->augmentation && rows_placed_ == plan_->y.count) write_augmented(*plan_->augmentation);
}

void Placer::place_rows(uint32_t count) {
  const Axis& x = plan_->x;
  const Axis& y = plan_->y;
  JP_ASSERT(waiting_ + count <= std::min(kBandRows, y.count - rows_placed_));
  if (!plan_->transposes) {
    for (uint32_t row = 0; row < count; ++row) {
      place_run(rows_.row(row), channel_bytes_, x.count, x.is_reversed, x.place,
                position(y, rows_placed_++));
    }
    return;
  }
  waiting_ += count;
  if (waiting_ < kBandRows && rows_placed_ + waiting_ < y.count) return;
  transpose_band(x.count, columns_);
  for (uint32_t column = 0; column < x.count; ++column) {
    place_run(columns_ + column * column_bytes(), kBandRows, waiting_, y.is_reversed,
              position(y, rows_placed_, waiting_), position(x, column));
  }
  rows_placed_ += std::exchange(waiting_, 0);
}

void Placer::place_run(const uint8_t* first, size_t channel_stride, uint32_t count,
                       bool is_reversed, uint32_t x, uint32_t y) {
  Rows rgb{};
  for (size_t i = 0; i < channels_; ++i) {
    rgb[i] = first + i * channel_stride;
    if (is_reversed) reverse_bytes(std::exchange(rgb[i], spare_.row(i)), count, spare_.row(i));
  }
  if (channels_ == 1) rgb = {rgb[0], rgb[0], rgb[0]};
  if (plan_->colors) {
    convert_rgb(kernels_, *plan_->colors, rgb, count,
                {spare_.row(0), spare_.row(1), spare_.row(2)});
    rgb = {spare_.row(0), spare_.row(1), spare_.row(2)};
  }
  put_run(rgb, count, x, y);
}

void Placer::put_run(const Rows& rgb, uint32_t count, uint32_t x, uint32_t y) {
  if (!plan_->augmentation) return write_run(rgb, count, x, y);
  for (size_t i = 0; i < rgb.size(); ++i)
    std::memcpy(augmenter_.picture().row(y, i) + x, rgb[i], count);
}

void Placer::write_augmented(const AugmentPlan& plan) {
  augmenter_.run(plan.steps);
  const PlanarPicture& picture = augmenter_.picture();
  const uint32_t width = picture.size.width;
  for (uint32_t y = 0; y < picture.size.height; ++y) {
    stop_if_cancelled();
    write_run(picture.const_rows(y), width, 0, y);
    for (const Erasure& erasure : plan.erasures) {
      if (y < erasure.top || y >= erasure.bottom) continue;
      for (uint32_t i = 0; i < format_.channels; ++i) {
        uint8_t* out = (*planes_)[format_.plane_of(i)].row(y) + format_.byte_of(i);
        store_samples(
            out + size_t{erasure.left} * format_.pixel_bytes, format_.pixel_bytes,
            format_.sample_bytes, erasure.right - erasure.left,
            [&table = erasure.samples[i], seed = erasure.seed, shift = 8 * i,
             first = y * width + erasure.left](size_t x) {
              return table[jp_noise(seed, first + static_cast<uint32_t>(x)) >> shift & 255];
            });
      }
    }
  }
}

void Placer::write_run(const Rows& rgb, uint32_t count, uint32_t x, uint32_t y) {
  if (count == 0) return;
  OutputRows out{};
  for (uint32_t i = 0; i < format_.planes; ++i) {
    out[i] = (*planes_)[i].row(y) + size_t{x} * format_.pixel_bytes;
  }
  const std::optional<Conversion>& conversion = plan_->conversion;
  if (conversion && conversion->sample_type == JETPEG_SAMPLE_FLOAT32 &&
      format_.pixel_bytes == sizeof(float)) {
    for (uint32_t i = 0; i < format_.channels; ++i) {
      kernels_.to_floats(rgb[format_.color_of(i)], count, conversion->scale[i],
                         conversion->offset[i], out[i]);
    }
  } else if (conversion) {
    for (uint32_t i = 0; i < format_.channels; ++i) {
      const uint8_t* in = rgb[format_.color_of(i)];
      store_samples(out[format_.plane_of(i)] + format_.byte_of(i), format_.pixel_bytes,
                    format_.sample_bytes, count,
                    [in, &table = tables_[i]](size_t at) { return table[in[at]]; });
    }
  } else if (layout_traits(layout_).is_gray()) {
    std::memcpy(out[0], rgb[0], count);
  } else {
    kernels_.layouts[layout_].from_channels(rgb, count, out);
  }
}

}  // namespace jetpeg
