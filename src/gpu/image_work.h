#pragma once

#include <optional>

#include "base/reusable.h"
#include "batch/batch.h"
#include "cpu/kernels/kernels.h"
#include "entropy/scan_decoder.h"
#include "gpu/plane_jobs.h"
#include "gpu/runtime.h"

namespace jetpeg::gpu {

// For the entropy data that the device does not decode.
struct HostDecoders {
  const Kernels& kernels;
  Reusable<ScanDecoder> idle;
};

// The host's share of one image: it is planned, staged and, once the device is done, collected.
class ImageWork {
 public:
  // A plane's job. Those that write to one buffer of the caller's are numbered together.
  struct Output {
    MemoryHandle buffer = nullptr;  // null for the arena
    uint32_t tiles = 0;
    uint32_t job = 0, first_tile = 0;
  };

  // Throws if the image cannot be decoded.
  ImageWork(const Batch::Image& image, const Runtime& runtime);

  [[nodiscard]] size_t index() const { return image_.index; }
  [[nodiscard]] const Usage& usage() const { return usage_; }
  [[nodiscard]] std::span<Output> outputs() {
    return std::span(outputs_).first(plan_.output.shape.plane_count);
  }

  // `arena_address` is where the kernels' target has the arena.
  void stage(ArenaWriter arena, uint64_t arena_address, const Batch& batch,
             HostDecoders& decoders) noexcept;

  // Copies out the planes that are in host memory, and adds what the kernels counted.
  jetpeg_result collect(const ArenaLayout& layout, const uint8_t* staging,
                        jetpeg_counters& counters);

 private:
  SampleSources stage_host_blocks(ArenaWriter& arena, const Batch& batch, HostDecoders& decoders);
  void add_planes(ArenaWriter& arena, uint64_t arena_address, const SampleSources& sources);
  ScanReport read_states(const ScanState* states, jetpeg_counters& counters);

  const Batch::Image& image_;
  bool has_flat_addresses_;
  Parser parser_;
  Plan plan_;
  std::vector<DeviceScan> scans_;
  Usage usage_;
  std::array<Output, JETPEG_MAX_PLANES> outputs_{};
  std::array<uint64_t, JETPEG_MAX_PLANES> host_planes_{};  // in the arena
  uint32_t first_scan_ = 0;
  ScanReport host_report_;
  std::optional<jetpeg_result> failure_;
};

}  // namespace jetpeg::gpu
