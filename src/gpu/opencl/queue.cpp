#include "gpu/opencl/queue.h"

#include <span>

#include "base/failure.h"
#include "gpu/opencl/program.h"
#include "gpu/opencl/wait.h"

namespace jetpeg::gpu::opencl {
namespace {

class OpenclEvent final : public Event {
 public:
  explicit OpenclEvent(Owned<cl_event> event) : event_(std::move(event)) {}

  void wait() const override {
    cl_event event = event_.get();
    const cl_int status = wait_for_event(event);
    // The event knows the cause.
    const auto outcome =
        JETPEG_CL_GET(cl_int, clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
    if (outcome < 0) check(outcome, "a command on the device");
    check(status, "clWaitForEvents");
  }

  [[nodiscard]] uint64_t nanoseconds_since(const Event& earlier) const override {
    const cl_ulong start = static_cast<const OpenclEvent&>(earlier).end_time();
    return std::max(end_time(), start) - start;
  }

  [[nodiscard]] cl_event handle() const { return event_.get(); }

 private:
  [[nodiscard]] cl_ulong end_time() const {
    return JETPEG_CL_GET(cl_ulong, clGetEventProfilingInfo, event_.get(), CL_PROFILING_COMMAND_END);
  }

  Owned<cl_event> event_;
};

// Marks the end of all work on a queue, even an out-of-order one. Another queue may only wait for
// an event that has been flushed.
std::unique_ptr<Event> mark_end(cl_command_queue queue) {
  cl_event marker = nullptr;
  JETPEG_CL(clEnqueueMarkerWithWaitList, queue, 0, nullptr, &marker);
  Owned<cl_event> owned(marker);
  JETPEG_CL(clFlush, queue);
  return std::make_unique<OpenclEvent>(std::move(owned));
}

// A marker would not hold back the later work of an out-of-order queue.
void enqueue_barrier(cl_command_queue queue, const Event& after, cl_event* passed) {
  cl_event event = static_cast<const OpenclEvent&>(after).handle();
  JETPEG_CL(clEnqueueBarrierWithWaitList, queue, 1, &event, passed);
}

class OpenclQueue final : public Queue {
 public:
  OpenclQueue(cl_context context, cl_device_id device, cl_program program)
      : kernels_(make_kernels(program)),
        queue_(JETPEG_CL_MAKE(clCreateCommandQueue, context, device, CL_QUEUE_PROFILING_ENABLE)) {}

  void upload(const void* from, MemoryHandle to, size_t offset, size_t bytes) override {
    JETPEG_CL(clEnqueueWriteBuffer, handle(), static_cast<cl_mem>(to), CL_FALSE, offset, bytes,
              from, 0, nullptr, nullptr);
  }

  void download(MemoryHandle from, size_t offset, size_t bytes, void* to) override {
    JETPEG_CL(clEnqueueReadBuffer, handle(), static_cast<cl_mem>(from), CL_FALSE, offset, bytes, to,
              0, nullptr, nullptr);
  }

  void launch(Kernel which, uint32_t groups, MemoryHandle arena, MemoryHandle target,
              uint32_t first_group) override {
    cl_kernel kernel = kernels_.at(static_cast<size_t>(which)).get();
    JETPEG_CL(clSetKernelArg, kernel, 0, sizeof arena, &arena);
    JETPEG_CL(clSetKernelArg, kernel, 1, sizeof target, &target);
    JETPEG_CL(clSetKernelArg, kernel, 2, sizeof first_group, &first_group);
    const size_t group_size = kGroupSize;
    const size_t items = groups * group_size;
    JETPEG_CL(clEnqueueNDRangeKernel, handle(), kernel, 1, nullptr, &items, &group_size, 0, nullptr,
              nullptr);
  }

  void wait_for(const Event& event) override { enqueue_barrier(handle(), event, nullptr); }
  std::unique_ptr<Event> record() override { return mark_end(handle()); }
  std::unique_ptr<Event> record_with_time() override { return record(); }
  void drain() override { check(finish(handle()), "clFinish"); }

  [[nodiscard]] cl_command_queue handle() const { return queue_.get(); }

 private:
  KernelSet kernels_;  // a set for each queue, since threads cannot share a kernel's arguments
  Owned<cl_command_queue> queue_;
};

}  // namespace

std::unique_ptr<Queue> make_queue(cl_context context, cl_device_id device, cl_program program) {
  return std::make_unique<OpenclQueue>(context, device, program);
}

cl_command_queue handle_of(const Queue& queue) {
  return static_cast<const OpenclQueue&>(queue).handle();
}

std::unique_ptr<Event> follow(cl_context context, const jetpeg_queue& queue) {
  auto* handle = static_cast<cl_command_queue>(queue.handle);
  require_context(context, driver().clGetCommandQueueInfo, handle, CL_QUEUE_CONTEXT,
                  "the cl_command_queue");
  if (queue.wait_count != 0) {
    const auto* events = static_cast<const cl_event*>(queue.wait_events);
    if (events == nullptr) {
      fail(JETPEG_ERROR_INVALID_ARGUMENT, "wait_count is ", queue.wait_count,
           ", but wait_events is NULL");
    }
    for (cl_event event : std::span(events, queue.wait_count)) {
      require_context(context, driver().clGetEventInfo, event, CL_EVENT_CONTEXT,
                      "a cl_event of the wait list");
    }
    // Out of order, a marker waits either for its list or for the queue, so it takes two.
    JETPEG_CL(clEnqueueMarkerWithWaitList, handle, queue.wait_count, events, nullptr);
  }
  return mark_end(handle);
}

void hand_back(const jetpeg_queue& queue, const Event& done) {
  enqueue_barrier(static_cast<cl_command_queue>(queue.handle), done,
                  static_cast<cl_event*>(queue.done_event));
}

}  // namespace jetpeg::gpu::opencl
