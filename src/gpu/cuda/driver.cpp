// NVIDIA's driver library, loaded at run time: all in which CUDA differs from HIP.
#include "gpu/cuda_like/driver.h"

#include <cuda.h>
#include <cudaTypedefs.h>

#include "base/failure.h"
#include "gpu/backends.h"

extern "C" const unsigned long long jetpeg_cuda_fatbin[];

namespace jetpeg::gpu {
namespace {

using namespace cuda_like;

// Cubins load on every driver of their toolkit's major version.
constexpr int kOldestDriver = CUDA_VERSION / 1000 * 1000;
// The first release of the Linux driver for that version.
constexpr const char* kOldestRelease = kOldestDriver == 11000   ? " (driver 450 or later)"
                                       : kOldestDriver == 12000 ? " (driver 525 or later)"
                                       : kOldestDriver == 13000 ? " (driver 580 or later)"
                                                                : "";

static_assert(kNonBlockingStream == CU_STREAM_NON_BLOCKING &&
              kBlockingSyncEvent == CU_EVENT_BLOCKING_SYNC &&
              kUntimedEvent == CU_EVENT_DISABLE_TIMING &&
              kRelaxedCapture == CU_STREAM_CAPTURE_MODE_RELAXED &&
              kNoDevice == CUDA_ERROR_NO_DEVICE &&
              kImplicitCapture == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);

// As JETPEG_DRIVER_CALLS.
#define JETPEG_CUDA_CALLS(X)                                                                  \
  X(get_error_name, cuGetErrorName, , 6000, , Result, const char**)                           \
  X(get_error_string, cuGetErrorString, , 6000, , Result, const char**)                       \
  X(primary_ctx_retain, cuDevicePrimaryCtxRetain, , 7000, , Handle*, int)                     \
  X(primary_ctx_release, cuDevicePrimaryCtxRelease, _v2, 11000, , int)                        \
  X(ctx_push, cuCtxPushCurrent, _v2, 4000, , Handle)                                          \
  X(ctx_pop, cuCtxPopCurrent, _v2, 4000, , Handle*)                                           \
  X(stream_get_ctx, cuStreamGetCtx, , 9020, , Handle, Handle*)                                \
  X(pointer_get_attributes, cuPointerGetAttributes, , 7000, , unsigned, CUpointer_attribute*, \
    void**, uintptr_t)

FailCall fail_call;

std::string version_text(int version) {
  return concat("CUDA ", version / 1000, ".", version % 1000 / 10);
}

struct CudaDriver final : Driver {
  CudaDriver() {
    const os::SharedLibrary library(os::kCudaLibrary);
    if (!library.problem().empty()) {
      fail(JETPEG_ERROR_DEVICE_UNAVAILABLE, "no NVIDIA driver was found (", library.problem(),
           "); install one, or start the container with access to the GPU");
    }
    const CallFinder find = {library, fail_call, "the NVIDIA driver"};
    Call<int*> get_version;
    find(get_version, "cuDriverGetVersion");
    // If even this fails, as in the toolkit's stub, cuInit tells why.
    int number = 0;
    if (get_version.unchecked(&number) == CUDA_SUCCESS && number < kOldestDriver) {
      fail(JETPEG_ERROR_DEVICE_UNAVAILABLE, "the NVIDIA driver supports ", version_text(number),
           " and this build needs ", version_text(kOldestDriver), kOldestRelease,
           "; update the driver, or build jetpeg with an older toolkit");
    }
#define JETPEG_FIND(member, function, suffix, form, ...)                    \
  static_assert(kIsCallableAs<PFN_##function##_v##form, decltype(member)>); \
  static_assert((form) <= 11000, "the oldest driver lacks this call");      \
  find(member, #function #suffix);
    JETPEG_DRIVER_CALLS(JETPEG_FIND)
    JETPEG_CUDA_CALLS(JETPEG_FIND)
    backend = JETPEG_BACKEND_CUDA;
    name = "CUDA";
    version = version_text(number);
    kernels = jetpeg_cuda_fatbin;
    multiprocessors_attribute = CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT;
    pageable_access_attribute = CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS;
  }

  [[nodiscard]] std::string card_problem(int device) const override {
    const int major = attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
    const int minor = attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    if (10 * major + minor >= JETPEG_OLDEST_CUDA_CARD) return "";
    return concat("the card has compute capability ", major, ".", minor, " and this build needs ",
                  JETPEG_OLDEST_CUDA_CARD / 10, ".", JETPEG_OLDEST_CUDA_CARD % 10,
                  "; use it through OpenCL, or build jetpeg with it in JETPEG_CUDA_ARCHITECTURES");
  }
  [[nodiscard]] std::unique_ptr<Card> open_card(int device) const override;

  JETPEG_CUDA_CALLS(JETPEG_DRIVER_MEMBER)
};

// Loads the driver on first use. It is never destroyed, since contexts may outlast static objects.
const CudaDriver& cuda() {
  static const CudaDriver& loaded = *new CudaDriver;
  return loaded;
}

struct Advice {
  jetpeg_status status;
  const char* cure;
};

Advice advise(Result result) {
  constexpr jetpeg_status kUnavailable = JETPEG_ERROR_DEVICE_UNAVAILABLE;
  switch (result) {
    case CUDA_ERROR_OUT_OF_MEMORY:
      return {JETPEG_ERROR_OUT_OF_MEMORY,
              "free some memory, or lower max_scratch_bytes or the batch size"};
    case CUDA_ERROR_NO_DEVICE:
      return {kUnavailable, "check nvidia-smi and CUDA_VISIBLE_DEVICES"};
    case CUDA_ERROR_STUB_LIBRARY:
      return {kUnavailable, "install a driver, and take the toolkit's stubs off the library path"};
    case CUDA_ERROR_SYSTEM_DRIVER_MISMATCH:
      return {kUnavailable, "reboot, or reinstall the driver"};
    case CUDA_ERROR_NOT_INITIALIZED:
      return {kUnavailable, "a process cannot use CUDA if it was forked from one that did"};
    case CUDA_ERROR_DEVICE_UNAVAILABLE:
      return {kUnavailable, "check the card's compute mode and other users with nvidia-smi"};
    case CUDA_ERROR_NO_BINARY_FOR_GPU:
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
    case CUDA_ERROR_JIT_COMPILER_NOT_FOUND:
    case CUDA_ERROR_JIT_COMPILATION_DISABLED:
      return {kUnavailable,
              "update the driver, or build jetpeg with this card in JETPEG_CUDA_ARCHITECTURES"};
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_LAUNCH_FAILED:
    case CUDA_ERROR_ASSERT:
      return {JETPEG_ERROR_DEVICE_FAILED,
              "some kernel of this process has faulted, and the process must be restarted"};
    default:
      return {JETPEG_ERROR_DEVICE_FAILED, "check the card with nvidia-smi"};
  }
}

void fail_call(const char* symbol, Result result) {
  const char* name = nullptr;
  const char* meaning = nullptr;
  cuda().get_error_name.unchecked(result, &name);
  cuda().get_error_string.unchecked(result, &meaning);
  const std::string cause = name != nullptr && meaning != nullptr ? concat(meaning, " (", name, ")")
                                                                  : concat("error ", result);
  const Advice advice = advise(result);
  fail(advice.status, symbol, " failed: ", cause, "; ", advice.cure);
}

// A card's primary context, which the runtime API and the frameworks use too.
class PrimaryContext final : public Card {
 public:
  explicit PrimaryContext(int device) : Card(cuda()), device_(device) {
    cuda().primary_ctx_retain(&handle_, device);
  }
  PrimaryContext(const PrimaryContext&) = delete;
  PrimaryContext& operator=(const PrimaryContext&) = delete;
  // NOLINTBEGIN(bugprone-exception-escape): only the first use of the driver can throw
  ~PrimaryContext() override { cuda().primary_ctx_release.unchecked(device_); }

  Result enter(int& /*previous*/) const noexcept override {
    return cuda().ctx_push.unchecked(handle_);
  }
  void check_entry(Result result) const override { cuda().ctx_push.check(result); }
  void leave(int /*previous*/) const noexcept override {
    Handle popped = nullptr;
    cuda().ctx_pop.unchecked(&popped);
  }
  // NOLINTEND(bugprone-exception-escape)

  [[nodiscard]] PointerInfo describe(const void* pointer, size_t bytes) const override {
    // All stay zero if the address is not CUDA's.
    Handle context = nullptr;  // none for pools and for what cuMemMap has mapped
    unsigned type = 0;
    int ordinal = 0;
    uintptr_t address_for_kernels = 0;
    uintptr_t start = 0;
    size_t size = 0;
    CUpointer_attribute names[] = {
        CU_POINTER_ATTRIBUTE_CONTEXT,          CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,   CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
        CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    void* values[] = {&context, &type, &ordinal, &address_for_kernels, &start, &size};
    const auto address = reinterpret_cast<uintptr_t>(pointer);
    cuda().pointer_get_attributes(std::size(names), names, values, address);

    PointerInfo info = {.is_known = type != 0, .is_on_device = type == CU_MEMORYTYPE_DEVICE};
    info.is_reachable = (info.is_on_device && ordinal == device_) || address_for_kernels == address;
    if (context != nullptr) {
      if (address - start < size) info.room = size - (address - start);
    } else if (info.is_known && bytes != 0) {
      // Such memory reports the range of its address reservation. That may be mapped only in part,
      // and a buffer may go on into the next, so we test the buffer's two ends.
      info.starts_mapped = is_mapped(address);
      info.ends_mapped = address + bytes > address && is_mapped(address + bytes - 1);
    }
    return info;
  }

  void check_owner(Handle stream) const override {
    Handle owner = nullptr;
    cuda().stream_get_ctx(stream, &owner);
    refuse_if(owner != handle_, "the stream belongs to another card or context; make it in the ",
              "primary context of cuda:", device_, ", as after cudaSetDevice(", device_, ")");
  }

 private:
  static bool is_mapped(uintptr_t address) {
    CUpointer_attribute name = CU_POINTER_ATTRIBUTE_MAPPED;
    uint64_t answer = 0;  // cuda.h calls it a boolean, and gives no size
    void* value = &answer;
    cuda().pointer_get_attributes(1, &name, &value, address);
    return answer != 0;
  }

  int device_;
  Handle handle_ = nullptr;
};

std::unique_ptr<Card> CudaDriver::open_card(int device) const {
  return std::make_unique<PrimaryContext>(device);
}

}  // namespace

std::vector<jetpeg_device_info> list_cuda_devices() { return list_cards(cuda()); }

std::unique_ptr<Runtime> open_cuda(size_t index, const jetpeg_context_options& options) {
  return open_runtime(cuda(), index, options.allocator);
}

}  // namespace jetpeg::gpu
