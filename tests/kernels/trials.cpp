#include "kernels/trials.h"

#include <algorithm>

#include "base/scratch.h"
#include "support/random.h"

namespace jetpeg::test {

std::vector<uint8_t> noise(size_t count, uint32_t seed) {
  Random random(seed);
  std::vector<uint8_t> bytes(count);
  for (uint8_t& byte : bytes) byte = seed % 4 == 0 ? -random.below(2) : random.byte();
  return bytes;
}

Trial bytes_trial(std::vector<uint8_t> input, size_t room, size_t kept,
                  const std::function<void(const Kernels&, const uint8_t*, uint8_t*)>& kernel) {
  const auto in = std::make_shared<std::vector<uint8_t>>(std::move(input));
  const auto memory = std::make_shared<Scratch>();
  auto* out = memory->reserve<uint8_t>(room);
  std::fill_n(out, room, 0);
  return {[=](const Kernels& kernels) { kernel(kernels, in->data(), out); },
          [memory, out, kept] {
            std::vector<uint8_t> output(out, out + kept);
            std::fill_n(out, kept, 0);
            return output;
          }};
}

}  // namespace jetpeg::test
