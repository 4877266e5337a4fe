#include "base/scratch.h"
#include "kernels/trials.h"

namespace jetpeg::test {
namespace {

Trial transpose_trial(size_t count, uint32_t seed) {
  constexpr size_t kRows = 64;
  const size_t pitch = round_up(count, 16);
  return bytes_trial(noise(pitch * kRows, seed), pitch * kRows, count * kRows,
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
  return bytes_trial(noise(bytes * (taps->width + 1), seed), bytes, bytes,
                     [=](const Kernels& kernels, const uint8_t* in, uint8_t* out) {
                       kernels.blend({in, bytes}, bytes, *taps, seed % outputs, out);
                     });
}

Trial floats_trial(size_t count, uint32_t seed) {
  const double deviation = 0.2 + seed % 100 / 997.0;
  const size_t room = count * sizeof(float) + 64;
  return bytes_trial(
      noise(count, seed), room, room, [=](const Kernels& kernels, const uint8_t* in, uint8_t* out) {
        kernels.to_floats(in, count, 1 / (255 * deviation), -0.485 / deviation, out + seed % 4);
      });
}

Trial copy_trial(size_t count, uint32_t seed) {
  return bytes_trial(noise(count, seed), count + 64, count + 64,
                     [=](const Kernels& kernels, const uint8_t* in, uint8_t* out) {
                       kernels.copy_past_cache(in, count, out);
                     });
}

}  // namespace

std::vector<KernelCase> resize_cases() {
  return {{"transpose 64 rows", "column", transpose_trial},
          {"blend", "sample", blend_trial},
          {"to floats", "sample", floats_trial},
          {"copy past the cache", "byte", copy_trial, 65536}};
}

}  // namespace jetpeg::test
