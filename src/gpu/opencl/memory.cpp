#include "gpu/opencl/memory.h"

#include "base/failure.h"
#include "gpu/opencl/wait.h"

namespace jetpeg::gpu::opencl {
namespace {

constexpr size_t kPinnedAlignment = 64;

class Buffer final : public DeviceMemory {
 public:
  Buffer(cl_context context, cl_command_queue spare, size_t bytes)
      : buffer_(JETPEG_CL_MAKE(clCreateBuffer, context, CL_MEM_READ_WRITE, bytes, nullptr)) {
    // Makes a lazy driver find the room now, while the caller can still free some.
    cl_mem buffer = buffer_.get();
    JETPEG_CL(clEnqueueMigrateMemObjects, spare, 1, &buffer,
              CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0, nullptr, nullptr);
    check(finish(spare), "clFinish");
  }

  [[nodiscard]] MemoryHandle handle() const override { return buffer_.get(); }

 private:
  Owned<cl_mem> buffer_;
};

class BorrowedBuffer final : public DeviceMemory {
 public:
  BorrowedBuffer(const jetpeg_allocator& allocator, cl_command_queue first_user, size_t bytes)
      : allocator_(allocator), buffer_(allocator.allocate(allocator.user_data, bytes, first_user)) {
    if (buffer_ == nullptr) {
      fail(JETPEG_ERROR_OUT_OF_MEMORY, "your allocator has no room for ", bytes,
           " bytes; free some, lower max_scratch_bytes or decode smaller batches");
    }
  }
  BorrowedBuffer(const BorrowedBuffer&) = delete;
  BorrowedBuffer& operator=(const BorrowedBuffer&) = delete;
  ~BorrowedBuffer() override { allocator_.release(allocator_.user_data, buffer_); }

  [[nodiscard]] MemoryHandle handle() const override { return buffer_; }

 private:
  jetpeg_allocator allocator_;
  MemoryHandle buffer_;
};

// OpenCL has no call for pinning, but GPU drivers pin such a buffer while it is mapped.
class MappedBuffer final : public PinnedMemory {
 public:
  MappedBuffer(cl_context context, cl_command_queue spare, size_t bytes)
      : spare_(spare),
        buffer_(JETPEG_CL_MAKE(clCreateBuffer, context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR,
                               bytes + kPinnedAlignment, nullptr)),
        mapping_(JETPEG_CL_MAKE(clEnqueueMapBuffer, spare, buffer_.get(), CL_TRUE,
                                CL_MAP_READ | CL_MAP_WRITE, 0, bytes + kPinnedAlignment, 0, nullptr,
                                nullptr)) {}
  ~MappedBuffer() override {
    driver().clEnqueueUnmapMemObject(spare_, buffer_.get(), mapping_, 0, nullptr, nullptr);
    finish(spare_);
  }

  [[nodiscard]] uint8_t* data() const override {
    const size_t to_boundary = -reinterpret_cast<uintptr_t>(mapping_) % kPinnedAlignment;
    return static_cast<uint8_t*>(mapping_) + to_boundary;
  }

 private:
  cl_command_queue spare_;
  Owned<cl_mem> buffer_;
  void* mapping_;
};

void check_buffer(cl_context context, cl_mem memory, size_t bytes, cl_mem_flags forbidden,
                  const char* what) {
  require_context(context, driver().clGetMemObjectInfo, memory, CL_MEM_CONTEXT, what);
  if (JETPEG_CL_GET(cl_mem_object_type, clGetMemObjectInfo, memory, CL_MEM_TYPE) !=
      CL_MEM_OBJECT_BUFFER) {
    fail(JETPEG_ERROR_INVALID_ARGUMENT, what, " is not a buffer; make one with clCreateBuffer");
  }
  const auto flags = JETPEG_CL_GET(cl_mem_flags, clGetMemObjectInfo, memory, CL_MEM_FLAGS);
  if ((flags & forbidden) != 0) {
    fail(JETPEG_ERROR_INVALID_ARGUMENT, what,
         (flags & CL_MEM_READ_ONLY) != 0 ? " is read-only" : " restricts access",
         "; create it with just CL_MEM_READ_WRITE");
  }
  const auto size = JETPEG_CL_GET(size_t, clGetMemObjectInfo, memory, CL_MEM_SIZE);
  if (size < bytes) {
    fail(JETPEG_ERROR_BUFFER_TOO_SMALL, what, " has ", size, " bytes, but needs ", bytes);
  }
}

}  // namespace

std::unique_ptr<DeviceMemory> allocate(cl_context context, cl_command_queue spare, size_t bytes) {
  return std::make_unique<Buffer>(context, spare, bytes);
}

std::unique_ptr<PinnedMemory> allocate_pinned(cl_context context, cl_command_queue spare,
                                              size_t bytes) {
  if (bytes > SIZE_MAX - kPinnedAlignment) check(CL_INVALID_BUFFER_SIZE, "clCreateBuffer");
  return std::make_unique<MappedBuffer>(context, spare, bytes);
}

std::unique_ptr<DeviceMemory> borrow(const jetpeg_allocator& allocator, cl_context context,
                                     cl_command_queue first_user, size_t bytes) {
  constexpr cl_mem_flags kAnyRestriction = CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY |
                                           CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY |
                                           CL_MEM_HOST_NO_ACCESS;
  auto buffer = std::make_unique<BorrowedBuffer>(allocator, first_user, bytes);
  check_buffer(context, static_cast<cl_mem>(buffer->handle()), bytes, kAnyRestriction,
               "the cl_mem from your allocator");
  return buffer;
}

void check_usable(cl_context context, cl_mem memory, size_t bytes, Access access) {
  check_buffer(context, memory, bytes,
               access == Access::kRead ? CL_MEM_WRITE_ONLY : CL_MEM_READ_ONLY, "the cl_mem");
}

}  // namespace jetpeg::gpu::opencl
