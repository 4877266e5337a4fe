// The jobs that lead from samples, or from the caller's pixels, to the caller's planes.
#pragma once

#include "gpu/plane_jobs.h"
#include "gpu/runtime.h"
#include "plan/pixel_plan.h"

namespace jetpeg::gpu {

// In the order of their launches.
enum class Step : uint8_t { kReadPixels, kWritePlanes, kFirstPass, kLastPass, kBlank };

struct StepKernel {
  Kernel kernel;
  uint32_t tiling;
};
StepKernel kernel_of(Step step);

// A job's place. Those of one step that use one buffer of the caller's are numbered together, once
// the whole part is known, so that they take one launch.
struct Ticket {
  Step step;
  MemoryHandle buffer;  // null for the arena, and where addresses are flat
  uint32_t tiles;
  uint32_t job = 0, first_tile = 0;
  bool is_idle = false;  // staging has shown that the job will do nothing
};

struct Destination {
  uint32_t memory = JETPEG_MEMORY_HOST;
  std::array<uint64_t, JETPEG_MAX_PLANES> downloaded{};  // where host planes are in the arena
};

// When a plane is to be filled with zeros.
struct Verdict {
  bool has_failed = false;
  uint32_t first_scan = 0, scan_count = 0;  // or if the device warns about one of these
};

// While the arena only measures, it makes the tickets. After that it takes them in the same order.
class OutputJobs {
 public:
  OutputJobs(ArenaWriter& arena, std::vector<Ticket>& tickets, bool has_flat_addresses,
             uint64_t arena_address)
      : arena_(arena),
        tickets_(tickets),
        has_flat_addresses_(has_flat_addresses),
        arena_address_(arena_address) {}

  // Without `has_samples` the jobs take their room and do nothing.
  void add_decoded(const Plan& plan, const SampleSources& sources, bool has_samples,
                   Destination& destination);
  void add_resized(const PixelPlan& plan, uint32_t source_memory, Destination& destination);
  void add_blanks(const CheckedPlanes& device_planes, const Verdict& verdict);

 private:
  // Rows as a kernel reaches them.
  struct Rows {
    MemoryHandle buffer;
    uint64_t address, pitch;
  };

  [[nodiscard]] Rows in_arena(uint64_t offset, uint64_t pitch) const;
  [[nodiscard]] Rows on_device(const CheckedPlane& plane) const;
  Rows output_rows(const CheckedPlanes& planes, uint32_t index, Destination& destination);
  Rows upload_rows(const CheckedPlane& plane);
  void add_plane(PlaneJob job, const Rows& rows, bool is_active);
  void add_passes(const ResizePlan& plan, uint64_t pixels, const jetpeg_output& shape,
                  const CheckedPlanes& planes, bool is_active, Destination& destination);
  ResizeJob describe_pass(uint64_t source, uint32_t source_width, const Taps* taps, bool is_down);
  void add_pass(Step step, MemoryHandle buffer, ResizeJob job, bool is_active);
  template <class Job>
  void add(Step step, MemoryHandle buffer, uint64_t tiles, uint64_t Manifest::*array,
           const Job& job);

  ArenaWriter& arena_;
  std::vector<Ticket>& tickets_;
  size_t next_ticket_ = 0;
  bool has_flat_addresses_;
  uint64_t arena_address_;  // where the kernels' target has the arena
};

}  // namespace jetpeg::gpu
