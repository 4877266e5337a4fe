#include "gpu/job_writer.h"

#include <algorithm>

namespace jetpeg::gpu {

StepKernel kernel_of(Step step) {
  constexpr StepKernel kCopy = {Kernel::kCopy, kByCopyTile, &Manifest::copies};
  constexpr StepKernel kResize = {Kernel::kResize, kByResizeTile, &Manifest::resizes};
  constexpr StepKernel kKernels[] = {kCopy,
                                     {Kernel::kParse, kByBuffer, &Manifest::buffers},
                                     kCopy,
                                     {Kernel::kReadPixels, kByReadTile, &Manifest::reads},
                                     {Kernel::kWritePlanes, kByPlaneTile, &Manifest::planes},
                                     kResize,
                                     kResize,
                                     kCopy,
                                     {Kernel::kBlank, kByBlankTile, &Manifest::blanks}};
  return kKernels[static_cast<size_t>(step)];
}

DeviceRows JobWriter::on_device(const CheckedPlane& plane) const {
  if (!has_flat_addresses_) return {plane.data, plane.offset, plane.pitch};
  return {nullptr, reinterpret_cast<uintptr_t>(plane.data) + plane.offset, plane.pitch};
}

uint32_t JobWriter::take_ticket(Step step, MemoryHandle buffer, uint64_t tiles, bool is_idle) {
  const uint32_t tiling = kernel_of(step).tiling;
  if (arena_.only_measures()) {
    tickets_.push_back({step, buffer, static_cast<uint32_t>(tiles)});
    return arena_.add_tiles(tiling, tiles);
  }
  Ticket& ticket = tickets_[next_ticket_++];
  ticket.is_idle = is_idle;
  arena_.set_first_tile(tiling, ticket.job, ticket.first_tile);
  return ticket.job;
}

uint64_t JobWriter::add_copy(Step step, uint64_t arena_offset, const CheckedPlane& plane,
                             uint64_t bytes, uint64_t most_bytes) {
  // Files are far below their limit, and a group that runs out of bytes takes more.
  constexpr uint64_t kTileBytes = 64 << 10;
  const auto tiles =
      static_cast<uint32_t>(std::min<uint64_t>(divide_up(most_bytes, kTileBytes), 256));
  const DeviceRows rows = on_device(plane);
  return add(step, rows.buffer, tiles,
             CopyJob{arena_offset, rows.address, bytes, step == Step::kCopyOut ? 0U : 1U, tiles});
}

}  // namespace jetpeg::gpu
