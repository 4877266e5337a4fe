#include "nvjpeg/decoders.h"

#include <array>
#include <vector>

namespace bench::nvjpeg {
namespace {

// Buffers grow by this much, so that none is allocated again in a timed round.
constexpr size_t kPaddingBytes = size_t{16} << 20U;

Owned make_stream(const Library& api) {
  Handle stream = nullptr;
  api.cuStreamCreate(&stream, kNonBlockingStream);
  return {stream, api.cuStreamDestroy_v2.address};
}

Owned make_header(const Library& api, Handle handle) {
  return create(api.nvjpegJpegStreamCreate, api.nvjpegJpegStreamDestroy, handle);
}

class Batched : public Decoder {
 public:
  Batched(const Library& api, Handle handle)
      : api_(api),
        handle_(handle),
        stream_(make_stream(api)),
        state_(create(api.nvjpegJpegStateCreate, api.nvjpegJpegStateDestroy, handle)) {}

  void decode(std::span<const Task> tasks) override {
    if (tasks.empty()) return;
    std::vector<const unsigned char*> files;
    std::vector<size_t> sizes;
    std::vector<Image> pixels;
    for (const Task& task : tasks) {
      files.push_back(task.file.data());
      sizes.push_back(task.file.size());
      pixels.push_back(task.pixels);
    }
    if (batch_ != tasks.size()) {
      batch_ = tasks.size();
      api_.nvjpegDecodeBatchedInitialize(handle_, state_.get(), static_cast<int>(batch_), 1,
                                         kInterleavedRgb);
    }
    api_.nvjpegDecodeBatched(handle_, state_.get(), files.data(), sizes.data(), pixels.data(),
                             stream_.get());
    api_.cuStreamSynchronize(stream_.get());
  }

 private:
  const Library& api_;
  Handle handle_;
  Owned stream_, state_;
  size_t batch_ = 0;
};

// With two pinned buffers, the host's phase of an image overlaps the device's of the one before.
class Decoupled : public Decoder {
 public:
  Decoupled(const Library& api, Handle handle, Backend backend)
      : api_(api),
        handle_(handle),
        stream_(make_stream(api)),
        scratch_(
            create(api.nvjpegBufferDeviceCreate, api.nvjpegBufferDeviceDestroy, handle, nullptr)),
        params_(create(api.nvjpegDecodeParamsCreate, api.nvjpegDecodeParamsDestroy, handle)),
        decoder_(create(api.nvjpegDecoderCreate, api.nvjpegDecoderDestroy, handle, backend)) {
    api.nvjpegDecodeParamsSetOutputFormat(params_.get(), kInterleavedRgb);
    for (Turn& turn : turns_) {
      turn.header = make_header(api, handle);
      turn.pinned =
          create(api.nvjpegBufferPinnedCreate, api.nvjpegBufferPinnedDestroy, handle, nullptr);
      turn.state =
          create(api.nvjpegDecoderStateCreate, api.nvjpegJpegStateDestroy, handle, decoder_.get());
      api.nvjpegStateAttachPinnedBuffer(turn.state.get(), turn.pinned.get());
      api.nvjpegStateAttachDeviceBuffer(turn.state.get(), scratch_.get());
    }
  }

  void decode(std::span<const Task> tasks) override {
    for (size_t i = 0; i < tasks.size(); ++i) start(tasks[i], turns_.at(i % turns_.size()));
    api_.cuStreamSynchronize(stream_.get());
  }

 private:
  struct Turn {
    Owned header, pinned, state;
  };

  void start(Task task, const Turn& turn) const {
    Handle header = turn.header.get();
    Handle state = turn.state.get();
    api_.nvjpegJpegStreamParse(handle_, task.file.data(), task.file.size(), 0, 0, header);
    api_.nvjpegDecodeJpegHost(handle_, decoder_.get(), state, params_.get(), header);
    // Frees the device's buffer for this image, and the other pinned one for the next.
    api_.cuStreamSynchronize(stream_.get());
    api_.nvjpegDecodeJpegTransferToDevice(handle_, decoder_.get(), state, header, stream_.get());
    api_.nvjpegDecodeJpegDevice(handle_, decoder_.get(), state, &task.pixels, stream_.get());
  }

  const Library& api_;
  Handle handle_;
  Owned stream_, scratch_, params_, decoder_;
  std::array<Turn, 2> turns_;
};

class Hardware : public Decoder {
 public:
  Hardware(const Library& api, Handle handle, std::unique_ptr<Decoder> engine)
      : api_(api),
        handle_(handle),
        header_(make_header(api, handle)),
        engine_(std::move(engine)),
        hybrid_(api, handle, kHybrid) {}

  void decode(std::span<const Task> tasks) override {
    std::vector<Task> taken;
    std::vector<Task> refused;
    for (const Task& task : tasks) (engine_takes(task.file) ? taken : refused).push_back(task);
    engine_->decode(taken);
    hybrid_.decode(refused);
  }

 private:
  [[nodiscard]] bool engine_takes(File file) const {
    int objection = 0;
    api_.nvjpegJpegStreamParseHeader(handle_, file.data(), file.size(), header_.get());
    api_.nvjpegDecodeBatchedSupported(handle_, header_.get(), &objection);
    return objection == 0;
  }

  const Library& api_;
  Handle handle_;
  Owned header_;
  std::unique_ptr<Decoder> engine_;
  Decoupled hybrid_;
};

}  // namespace

Owned open_backend(const Library& library, Backend backend) {
  Owned handle =
      create(library.nvjpegCreateEx, library.nvjpegDestroy, backend, nullptr, nullptr, 0U);
  library.nvjpegSetDeviceMemoryPadding(kPaddingBytes, handle.get());
  library.nvjpegSetPinnedMemoryPadding(kPaddingBytes, handle.get());
  return handle;
}

std::unique_ptr<Decoder> make_decoder(const Library& library, Handle handle, Backend backend,
                                      Api api) {
  std::unique_ptr<Decoder> decoder;
  if (api == Api::kBatched) {
    decoder = std::make_unique<Batched>(library, handle);
  } else {
    decoder = std::make_unique<Decoupled>(library, handle, backend);
  }
  if (backend != kHardware) return decoder;
  return std::make_unique<Hardware>(library, handle, std::move(decoder));
}

}  // namespace bench::nvjpeg
