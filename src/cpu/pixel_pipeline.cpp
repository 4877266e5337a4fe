#include "cpu/pixel_pipeline.h"

#include <algorithm>

#include "base/cancellation.h"

namespace jetpeg {

void PixelPipeline::start(const Parser& parser, const Plan& plan, uint32_t mcu_rows) {
  parser_ = &parser;
  plan_ = &plan;
  next_unmixed_row_ = plan.source.top;
  const Route route = plan.output.route;
  if (!is_held_wide(route)) strips_.start(plan, mcu_rows);
  if (route == Route::kCmyk || route == Route::kUnmixed)
    cmyk_.start(plan, parser.frame().color_space);
  if (route == Route::kWide) wide_writer_.start(plan, parser.frame().precision);
  if (route != Route::kWide && route != Route::kUnmixed) writer_.start(plan);
}

void PixelPipeline::take(const int16_t* blocks, uint32_t first, uint32_t count) {
  for_each_part_in_window(*plan_, parser_->scan(), {blocks, first, count},
                          [this](const RowPart& part) {
                            strips_.transform(*parser_, part);
                            if (part.x + part.count == plan_->window.right)
                              write_until(strips_.finish_mcu_row(part.y));
                          });
}

uint32_t PixelPipeline::transform(const McuSpan& mcus) {
  uint32_t ready = 0;
  for_each_part_in_window(*plan_, parser_->scan(), mcus, [&](const RowPart& part) {
    strips_.transform(*parser_, part);
    if (part.x + part.count == plan_->window.right) ready = strips_.finish_mcu_row(part.y);
  });
  return ready;
}

uint32_t PixelPipeline::transform(const CoefficientPlanes& planes, uint32_t mcu_row) {
  const StageScope scope(JETPEG_STAGE_DCT);
  const Region& window = plan_->window;
  for (uint32_t i = 0; i < plan_->component_count; ++i) {
    const ComponentPlan& component = plan_->components[i];
    const uint32_t x = window.left * component.h;
    for (uint32_t y = mcu_row * component.v; y < (mcu_row + 1) * component.v; ++y) {
      strips_.transform(
          i, {planes[i].block(x, y), size_t{window.width()} * component.h, 1, kBlockSize},
          parser_->quant(i), x, y);
    }
  }
  return strips_.finish_mcu_row(mcu_row);
}

void PixelPipeline::take_all(const CoefficientPlanes& planes) {
  if (is_held_wide(plan_->output.route)) {
    hold_wide(planes);
    return write_wide_picture();
  }
  take_rows(planes, 0, plan_->mcus_down);
}

void PixelPipeline::take_rows(const CoefficientPlanes& planes, uint32_t first, uint32_t end) {
  end = std::min(end, plan_->window.bottom);
  for (uint32_t mcu_row = std::max(first, plan_->window.top); mcu_row < end; ++mcu_row) {
    stop_if_cancelled();
    write_until(transform(planes, mcu_row));
  }
}

void PixelPipeline::take_all(const SamplePlanes& planes) {
  hold_wide(planes);
  write_wide_picture();
}

void PixelPipeline::write_row(uint32_t y) {
  if (plan_->output.route == Route::kWide) return wide_writer_.write_row(wide_, y);
  if (plan_->output.route == Route::kUnmixed) return cmyk_.write_unmixed_row(y);
  writer_.move_to(y);
  write_until(y + 1);
}

void PixelPipeline::write_until(uint32_t end) {
  const Route route = plan_->output.route;
  if (route != Route::kUnmixed) {
    return writer_.write_until(end, [&](uint32_t y) {
      return route == Route::kCmyk ? cmyk_.rgb_row(y) : wide_.narrow_row(y);
    });
  }
  const StageScope scope(JETPEG_STAGE_COLOR);
  while (next_unmixed_row_ < std::min(end, plan_->source.bottom))
    cmyk_.write_unmixed_row(next_unmixed_row_++);
}

void PixelPipeline::write_wide_picture() {
  if (plan_->output.route != Route::kWide) return write_until(plan_->height);
  const StageScope scope(JETPEG_STAGE_COLOR);
  wide_writer_.write(wide_);
}

}  // namespace jetpeg
