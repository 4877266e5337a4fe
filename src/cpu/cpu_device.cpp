#include "cpu/cpu_device.h"

#include <cstdlib>
#include <cstring>

#include "base/per_process.h"
#include "base/reusable.h"
#include "batch/results.h"
#include "cpu/machine.h"
#include "cpu/pixel_pipeline.h"
#include "cpu/thread_pool.h"
#include "entropy/scan_decoder.h"

namespace jetpeg {
namespace {

// One thread's means to decode image after image.
class ImageDecoder {
 public:
  explicit ImageDecoder(const Kernels& kernels)
      : scans_(kernels.entropy, kernels.has_bit_extensions), pixels_(kernels) {}

  jetpeg_result decode(const Batch::Image& image) {
    if (image.memory != JETPEG_MEMORY_HOST) {
      fail(JETPEG_ERROR_INVALID_ARGUMENT, "the CPU writes only to host memory");
    }
    Parser parser(image.file);
    const Plan plan = make_plan(parser, image.request, image.planes);
    pixels_.start(parser, plan);
    if (parser.has_one_scan()) {
      return decoded_result(scans_.decode_only_scan(parser, plan.rows_to_read, pixels_),
                            plan.strict);
    }
    const ScanReport report = scans_.decode_all_scans(parser, plan.rows_to_read, plan.max_scans);
    pixels_.take_all(scans_.planes());
    return decoded_result(report, plan.strict);
  }

  [[nodiscard]] size_t scratch_bytes() const {
    return scans_.scratch_bytes() + pixels_.scratch_bytes();
  }

 private:
  ScanDecoder scans_;
  PixelPipeline pixels_;
};

struct Workshop {
  Workshop(const Kernels& level, uint32_t threads) : kernels(level), pool(threads) {}

  const Kernels& kernels;
  Reusable<ImageDecoder> decoders;
  ThreadPool pool;  // last, so that it stops first
};

class DecodeLoop final : public ThreadPool::Loop {
 public:
  DecodeLoop(std::shared_ptr<Batch> batch, Workshop& workshop)
      : Loop(batch->images().size()), batch_(std::move(batch)), workshop_(workshop) {}

 private:
  void run(size_t index) noexcept override {
    const Batch::Image& image = batch_->images()[index];
    try {
      batch_->throw_if_cancelled();
      batch_->set_result(image.index, workshop_.decoders.borrow(workshop_.kernels)->decode(image));
    } catch (...) {
      batch_->set_result(image.index, failed_result(current_failure()));
    }
  }
  void finish() noexcept override { batch_->complete(); }

  std::shared_ptr<Batch> batch_;
  Workshop& workshop_;
};

class CpuDevice final : public Device {
 public:
  CpuDevice(const Kernels& kernels, uint32_t threads)
      : kernels_(kernels),
        threads_(threads),
        workshop_([this] { return std::make_unique<Workshop>(kernels_, threads_); }) {}

  jetpeg_device_info info() override { return describe_cpu(kernels_, threads_); }

  void decode(const std::shared_ptr<Batch>& batch, bool caller_waits) override {
    if (batch->options().queue.kind != JETPEG_QUEUE_NONE) {
      fail(JETPEG_ERROR_INVALID_ARGUMENT, "the CPU cannot use a stream or queue");
    }
    Workshop& workshop = workshop_.get();
    workshop.pool.submit(std::make_shared<DecodeLoop>(batch, workshop), caller_waits);
  }

  void finish() noexcept override {
    if (Workshop* workshop = workshop_.get_if_made()) workshop->pool.wait_until_idle();
  }

  size_t scratch_bytes() override { return workshop_.get().decoders.bytes(); }
  void trim() override { workshop_.get().decoders.free_idle(); }
  void reserve(size_t /*device_bytes*/, size_t /*staging_bytes*/) override {}
  jetpeg_counters counters() override { return {}; }

  void* allocate(size_t bytes) override {
    void* memory = nullptr;
    if (posix_memalign(&memory, Scratch::kAlignment, bytes) != 0) throw std::bad_alloc();
    return memory;
  }
  void free(void* memory) override { std::free(memory); }  // NOLINT(*-no-malloc)
  void read(void* memory, size_t offset, size_t bytes, void* to) override {
    std::memcpy(to, static_cast<const uint8_t*>(memory) + offset, bytes);
  }
  void write(void* memory, size_t offset, size_t bytes, const void* from) override {
    std::memcpy(static_cast<uint8_t*>(memory) + offset, from, bytes);
  }

 private:
  const Kernels& kernels_;
  uint32_t threads_;
  PerProcess<Workshop> workshop_;
};

}  // namespace

jetpeg_device_info describe_cpu(const Kernels& kernels, uint32_t threads) {
  jetpeg_device_info info{};
  copy_text(info.id, "cpu");
  copy_text(info.name, processor_name());
  copy_text(info.driver, kernels.level);
  info.backend = JETPEG_BACKEND_CPU;
  info.compute_units = threads;
  info.memory_bytes = memory_bytes();
  return info;
}

std::unique_ptr<Device> make_cpu_device(const Kernels& kernels, uint32_t threads) {
  return std::make_unique<CpuDevice>(kernels, threads);
}

}  // namespace jetpeg
