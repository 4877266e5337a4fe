#pragma once

#include <variant>

#include "gpu/file_work.h"
#include "gpu/output_jobs.h"

namespace jetpeg::gpu {

// The host's share of a group of images: they are planned, staged and, once the device is done,
// collected. One that fails in planning stays, so that the device fills its planes with zeros.
class GroupWork {
 public:
  GroupWork(Batch::Group group, const Runtime& runtime, uint32_t backend, TapCache& taps);

  [[nodiscard]] const Usage& usage() const { return usage_; }
  [[nodiscard]] std::span<Ticket> tickets() { return tickets_; }

  // `arena_address` is where the kernels' target has the arena.
  void stage(ArenaWriter arena, uint64_t arena_address, const Batch& batch,
             HostDecoders& decoders) noexcept;

  // Both set the results. The first copies out the planes that are in host memory, and adds what
  // the kernels counted.
  void collect(const ArenaLayout& layout, const uint8_t* staging, Batch& batch,
               jetpeg_counters& counters) noexcept;
  void fail(Batch& batch, const jetpeg_result& result) const noexcept;

 private:
  struct Output {
    const Batch::Image* image;
    std::variant<jetpeg_result, Plan, PixelPlan> plan;  // or why there is none
    Destination destination;
    CheckedPlanes device_blanks;  // if it has failed, or still may
  };

  void plan(Output& output, const Runtime& runtime, uint32_t backend, TapCache& taps);
  void settle_file();
  void choose_blanks(Output& output, const Runtime& runtime) const noexcept;
  void add_outputs(ArenaWriter& arena, uint64_t arena_address, const BlockSources& blocks);
  [[nodiscard]] jetpeg_result result_of(const Output& output, const ScanReport& report) const;

  bool has_flat_addresses_;
  std::optional<FileWork> file_;
  std::vector<Output> outputs_;
  std::vector<Ticket> tickets_;
  Usage usage_;
  uint32_t first_scan_ = 0;
};

// For a queue or for memory. Zero is none, or the host's.
void check_kind(uint32_t kind, uint32_t backend, const char* what);

}  // namespace jetpeg::gpu
