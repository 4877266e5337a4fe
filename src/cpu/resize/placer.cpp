#include "cpu/resize/placer.h"

#include <cstring>
#include <utility>

#include "base/cancellation.h"

namespace jetpeg {
namespace {

// The lowest position in the output of `count` samples from number `first` on.
uint32_t position(const Axis& axis, uint32_t first, uint32_t count = 1) {
  return axis.place + (axis.is_reversed ? axis.count - first - count : first);
}

void reverse_bytes(const uint8_t* in, size_t count, uint8_t* out) {
  for (uint64_t word = 0; count >= sizeof word; out += sizeof word) {
    count -= sizeof word;
    std::memcpy(&word, in + count, sizeof word);
    word = __builtin_bswap64(word);
    std::memcpy(out, &word, sizeof word);
  }
  std::reverse_copy(in, in + count, out);
}

template <class Sample>
void look_up(const uint8_t* in, size_t count, const uint32_t* table, uint8_t* out, size_t step) {
#pragma GCC unroll 4
  for (size_t x = 0; x < count; ++x) {
    const auto sample = static_cast<Sample>(table[in[x]]);
    std::memcpy(out + x * step, &sample, sizeof sample);
  }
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
  if (plan.pads) pad(shape);
}

void Placer::pad(const jetpeg_output& shape) {
  for (size_t i = 0; i < std::tuple_size_v<Rows>; ++i) {
    std::memset(spare_.row(i), plan_->fill[i], shape.width);
  }
  const Rows fill = {spare_.row(0), spare_.row(1), spare_.row(2)};
  const Axis& across = plan_->transposes ? plan_->y : plan_->x;
  const Axis& down = plan_->transposes ? plan_->x : plan_->y;
  const uint32_t right = across.place + across.count;
  for (uint32_t y = 0; y < shape.height; ++y) {
    stop_if_cancelled();
    const bool has_picture = y >= down.place && y < down.place + down.count;
    write_run(fill, has_picture ? across.place : shape.width, 0, y);
    if (has_picture) write_run(fill, shape.width - right, right, y);
  }
}

void Placer::take(uint32_t count) {
  const Axis& x = plan_->x;
  const Axis& y = plan_->y;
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

void Placer::place_run(const uint8_t* first, size_t channel_step, uint32_t count, bool is_reversed,
                       uint32_t x, uint32_t y) {
  Rows rgb{};
  for (size_t i = 0; i < channels_; ++i) {
    rgb[i] = first + i * channel_step;
    if (is_reversed) reverse_bytes(std::exchange(rgb[i], spare_.row(i)), count, spare_.row(i));
  }
  write_run(channels_ == 1 ? Rows{rgb[0], rgb[0], rgb[0]} : rgb, count, x, y);
}

void Placer::write_run(const Rows& rgb, uint32_t count, uint32_t x, uint32_t y) {
  if (count == 0) return;
  OutputRows out{};
  for (uint32_t i = 0; i < format_.planes; ++i) {
    out[i] = (*planes_)[i].row(y) + size_t{x} * format_.pixel_bytes;
  }
  if (plan_->conversion) {
    const auto convert = format_.sample_bytes == 4   ? look_up<uint32_t>
                         : format_.sample_bytes == 2 ? look_up<uint16_t>
                                                     : look_up<uint8_t>;
    for (uint32_t i = 0; i < format_.channels; ++i) {
      convert(rgb[format_.color_of(i)], count, tables_[i].data(),
              out[format_.plane_of(i)] + format_.byte_of(i), format_.pixel_bytes);
    }
  } else if (layout_ == JETPEG_LAYOUT_Y) {
    std::memcpy(out[0], rgb[0], count);
  } else {
    kernels_.rgb_from_rgb[layout_](rgb, count, out);
  }
}

}  // namespace jetpeg
