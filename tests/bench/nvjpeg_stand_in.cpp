// Stands in for nvJPEG and the CUDA driver, to test the benchmark's use of them without a card.
// Pixels come from jetpeg's CPU decoder, and only when their stream is synchronised.
//
// STAND_IN=no_engine refuses the hardware back end, idle writes no pixels, and hybrid_crashes ends
// the process when the hybrid back end is opened.
#include <cstdlib>
#include <cstring>
#include <jetpeg/jetpeg.hpp>
#include <string_view>

#include "nvjpeg/library.h"

namespace {

using bench::nvjpeg::Image;
using File = std::span<const uint8_t>;

constexpr int kInvalidParameter = 2;
constexpr int kNotSupported = 4;
constexpr int kArchMismatch = 7;

// Whatever any kind of handle needs.
struct Object {
  int backend = 0;
  int batch = 0;
  int format = 0;
  File file;
  std::vector<uint8_t> encoded;
  Object* pinned = nullptr;
  Object* scratch = nullptr;
  bool busy = false;  // a pinned buffer, from its transfer until its stream is synchronised
  std::vector<Object*> in_use;
  std::vector<std::pair<File, Image>> pending;
};

thread_local bool in_context = false;

bool mode_is(std::string_view name) {
  const char* mode = std::getenv("STAND_IN");
  return mode != nullptr && name == mode;
}

int require(bool condition) { return condition && in_context ? 0 : kInvalidParameter; }

int create(Object** object, int backend = 0) {
  if (backend == bench::nvjpeg::kHardware && mode_is("no_engine")) return kArchMismatch;
  *object = new Object;
  (*object)->backend = backend;
  return require(true);
}

int destroy(Object* object) {
  delete object;
  return 0;
}

template <class Value>
int set(Value& field, Value value) {
  field = value;
  return 0;
}

bool supports(const Object* owner, File file) {
  return owner->backend != bench::nvjpeg::kHardware || jetpeg::read_info(file).component_count == 3;
}

int enqueue(const Object* owner, File file, const Image& image, Object* stream) {
  if (!supports(owner, file)) return kNotSupported;
  stream->pending.emplace_back(file, image);
  return require(image.pitch[0] == size_t{3} * jetpeg::read_info(file).width);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): NVIDIA's names
extern "C" {

int cuInit(unsigned) { return 0; }
int cuDeviceGet(int* device, int card) { return set(*device, card); }
int cuDevicePrimaryCtxRetain(const void** context, int) { return set<const void*>(*context, ""); }
int cuCtxSetCurrent(void* context) { return set(in_context, context != nullptr); }
int cuMemAlloc_v2(void** memory, size_t bytes) { return set(*memory, std::malloc(bytes)); }
int cuMemFree_v2(void* memory) {
  std::free(memory);
  return 0;
}
int cuMemcpyHtoD_v2(void* to, const void* from, size_t bytes) {
  std::memcpy(to, from, bytes);
  return require(true);
}
int cuMemcpyDtoH_v2(void* to, void* from, size_t bytes) { return cuMemcpyHtoD_v2(to, from, bytes); }
int cuStreamCreate(Object** stream, unsigned) { return create(stream); }
int cuStreamDestroy_v2(Object* stream) { return destroy(stream); }

int cuStreamSynchronize(Object* stream) {
  if (stream == nullptr || mode_is("idle")) return 0;
  static const jetpeg::Context cpu;
  for (const auto& [file, image] : std::exchange(stream->pending, {})) {
    const std::vector<uint8_t> pixels = cpu.decode_image(file).pixels;
    std::memcpy(image.channel[0], pixels.data(), pixels.size());
  }
  for (Object* pinned : std::exchange(stream->in_use, {})) pinned->busy = false;
  return require(true);
}

int nvjpegGetProperty(int part, int* value) { return set(*value, part); }
int nvjpegSetDeviceMemoryPadding(size_t, Object*) { return 0; }
int nvjpegSetPinnedMemoryPadding(size_t, Object*) { return 0; }

int nvjpegCreateEx(int backend, void*, void*, unsigned, Object** it) {
  if (backend == bench::nvjpeg::kHybrid && mode_is("hybrid_crashes")) std::_Exit(EXIT_FAILURE);
  return create(it, backend);
}
int nvjpegDecoderCreate(Object*, int backend, Object** it) { return create(it, backend); }
int nvjpegJpegStateCreate(Object*, Object** it) { return create(it); }
int nvjpegDecoderStateCreate(Object*, Object*, Object** it) { return create(it); }
int nvjpegJpegStreamCreate(Object*, Object** it) { return create(it); }
int nvjpegDecodeParamsCreate(Object*, Object** it) { return create(it); }
int nvjpegBufferPinnedCreate(Object*, void*, Object** it) { return create(it); }
int nvjpegBufferDeviceCreate(Object*, void*, Object** it) { return create(it); }
int nvjpegDestroy(Object* it) { return destroy(it); }
int nvjpegDecoderDestroy(Object* it) { return destroy(it); }
int nvjpegJpegStateDestroy(Object* it) { return destroy(it); }
int nvjpegJpegStreamDestroy(Object* it) { return destroy(it); }
int nvjpegDecodeParamsDestroy(Object* it) { return destroy(it); }
int nvjpegBufferPinnedDestroy(Object* it) { return destroy(it); }
int nvjpegBufferDeviceDestroy(Object* it) { return destroy(it); }

int nvjpegDecodeParamsSetOutputFormat(Object* it, int format) { return set(it->format, format); }
int nvjpegStateAttachPinnedBuffer(Object* it, Object* buffer) { return set(it->pinned, buffer); }
int nvjpegStateAttachDeviceBuffer(Object* it, Object* buffer) { return set(it->scratch, buffer); }

int nvjpegJpegStreamParse(Object*, const uint8_t* data, size_t size, int, int, Object* header) {
  return set(header->file, File(data, size));
}
int nvjpegJpegStreamParseHeader(Object*, const uint8_t* data, size_t size, Object* header) {
  return set(header->file, File(data, size));
}

int nvjpegDecodeBatchedSupported(Object* handle, Object* header, int* objection) {
  return set(*objection, supports(handle, header->file) ? 0 : 1);
}
int nvjpegDecodeBatchedInitialize(Object*, Object* state, int batch, int threads, int format) {
  state->batch = batch;
  return require(batch > 0 && threads > 0 && format == bench::nvjpeg::kInterleavedRgb);
}
int nvjpegDecodeBatched(Object* handle, Object* state, const uint8_t* const* files,
                        const size_t* sizes, Image* images, Object* stream) {
  for (int i = 0; i < state->batch; ++i) {
    if (const int status = enqueue(handle, {files[i], sizes[i]}, images[i], stream)) return status;
  }
  return require(state->batch > 0);
}

int nvjpegDecodeJpegHost(Object*, Object*, Object* state, Object* params, Object* header) {
  state->file = header->file;
  return require(state->pinned != nullptr && !state->pinned->busy &&
                 params->format == bench::nvjpeg::kInterleavedRgb);
}
int nvjpegDecodeJpegTransferToDevice(Object*, Object*, Object* state, Object* header,
                                     Object* stream) {
  stream->in_use.push_back(state->pinned);
  state->pinned->busy = true;
  return require(state->scratch != nullptr && state->file.data() == header->file.data());
}
int nvjpegDecodeJpegDevice(Object*, Object* decoder, Object* state, Image* image, Object* stream) {
  return state->pinned->busy ? enqueue(decoder, state->file, *image, stream) : kInvalidParameter;
}

int nvjpegEncoderStateCreate(Object*, Object** it, Object*) { return create(it); }
int nvjpegEncoderParamsCreate(Object*, Object** it, Object*) { return create(it); }
int nvjpegEncoderStateDestroy(Object* it) { return destroy(it); }
int nvjpegEncoderParamsDestroy(Object* it) { return destroy(it); }
int nvjpegEncoderParamsSetQuality(Object*, int quality, Object*) { return require(quality > 0); }
int nvjpegEncoderParamsSetOptimizedHuffman(Object*, int is_on, Object*) {
  return require(is_on == 0);
}
int nvjpegEncoderParamsSetSamplingFactors(Object*, int, Object*) { return 0; }

int nvjpegEncodeImage(Object*, Object* state, Object*, const Image* image, int format, int width,
                      int height, Object*) {
  auto item = jetpeg::make<jetpeg_encode_item>();
  item.width = width;
  item.height = height;
  item.planes[0] = {image->channel[0], 0, image->pitch[0], image->pitch[0] * height, {}};
  state->encoded = jetpeg::Context().encode_image(item);
  return require(format == bench::nvjpeg::kInterleavedRgb);
}
int nvjpegEncodeRetrieveBitstream(Object*, Object* state, uint8_t* file, size_t* length, Object*) {
  if (*length < state->encoded.size()) return kInvalidParameter;
  if (!mode_is("idle")) std::memcpy(file, state->encoded.data(), state->encoded.size());
  return set(*length, state->encoded.size());
}
}
// NOLINTEND(readability-identifier-naming)
