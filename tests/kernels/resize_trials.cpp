#include <algorithm>
#include <utility>

#include "base/scratch.h"
#include "kernels/trials.h"
#include "support/random.h"

namespace jetpeg::test {
namespace {

using Bytes = std::vector<uint8_t>;

Bytes noise(size_t count, uint32_t seed) {
  Random random(seed);
  Bytes bytes(count);
  for (uint8_t& byte : bytes) byte = seed % 4 == 0 ? -random.below(2) : random.byte();
  return bytes;
}

// Only the first `kept` bytes of the output have to be right.
Trial make_trial(Bytes input, size_t room, size_t kept,
                 const std::function<void(const Kernels&, const uint8_t*, uint8_t*)>& kernel) {
  const auto in = std::make_shared<Bytes>(std::move(input));
  const auto memory = std::make_shared<Scratch>();
  auto* out = memory->reserve<uint8_t>(room);
  std::fill_n(out, room, 0);
  return {[=](const Kernels& kernels) { kernel(kernels, in->data(), out); },
          [memory, out, kept] {
            Bytes output(out, out + kept);
            std::fill_n(out, kept, 0);
            return output;
          }};
}

Trial transpose_trial(size_t count, uint32_t seed) {
  constexpr size_t kRows = 64;
  const size_t pitch = round_up(count, 16);
  return make_trial(noise(pitch * kRows, seed), pitch * kRows, count * kRows,
                    [=](const Kernels& kernels, const uint8_t* in, uint8_t* out) {
                      kernels.transpose({in, pitch}, count, kRows, {out, kRows});
                    });
}

Trial blend_trial(size_t count, uint32_t seed) {
  const uint32_t rows = seed % 29 + 3;
  const uint32_t outputs = seed % 7 + 1;
  const auto taps =
      std::make_shared<Taps>(TapSpec{seed % 5, rows, outputs, 0, outputs, seed % 3 == 0});
  const size_t bytes = round_up(count, 32);
  return make_trial(noise(bytes * (taps->width + 1), seed), bytes, bytes,
                    [=](const Kernels& kernels, const uint8_t* in, uint8_t* out) {
                      kernels.blend({in, bytes}, bytes, *taps, seed % outputs, out);
                    });
}

template <size_t kPixelBytes>
Trial split_trial(size_t count, uint32_t seed) {
  return make_trial(
      noise(count * kPixelBytes, seed), 3 * count + 64, 3 * count + 64,
      [=](const Kernels& kernels, const uint8_t* in, uint8_t* out) {
        kernels.split[kPixelBytes - 3](in, count, {out, out + count, out + 2 * count});
      });
}

Trial copy_trial(size_t count, uint32_t seed) {
  return make_trial(noise(count, seed), count + 64, count + 64,
                    [=](const Kernels& kernels, const uint8_t* in, uint8_t* out) {
                      kernels.copy_past_cache(in, count, out);
                    });
}

}  // namespace

std::vector<KernelCase> resize_cases() {
  return {{"transpose 64 rows", "column", transpose_trial},
          {"blend", "sample", blend_trial},
          {"split 3 bytes", "pixel", split_trial<3>},
          {"split 4 bytes", "pixel", split_trial<4>},
          {"copy past the cache", "byte", copy_trial, 65536}};
}

}  // namespace jetpeg::test
