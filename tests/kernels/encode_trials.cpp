#include <algorithm>
#include <cstring>

#include "base/scratch.h"
#include "entropy/encode/band_encoder.h"
#include "kernels/trials.h"
#include "support/random.h"

namespace jetpeg::test {
namespace {

Trial fdct_trial(size_t count, uint32_t seed) {
  Random random(seed);
  QuantTable table{};
  const uint32_t largest = std::array{2, 255, 2, 2500, 2, 65535}.at(seed % 6);
  for (uint16_t& quantiser : table) quantiser = random.between(1, largest);
  const size_t pitch = count * kBlockSide + kRowSlack;
  const size_t bytes = count * kBlockSize * sizeof(int16_t);
  return bytes_trial(
      noise(kBlockSide * pitch, seed), bytes + 128, bytes + 128,
      [=, divisors = Divisors(table)](const Kernels& kernels, const uint8_t* in, uint8_t* out) {
        kernels.fdct({in, pitch}, count, divisors, reinterpret_cast<int16_t*>(out));
      });
}

Trial quantise_trial(size_t count, uint32_t seed) {
  Random random(seed);
  QuantTable table{};
  for (uint16_t& quantiser : table) quantiser = random.between(1, 255);
  const size_t bytes = count * kBlockSize * sizeof(int16_t);
  return bytes_trial(noise(bytes, seed), bytes + 128, bytes + 128,
                     [=](const Kernels& kernels, const uint8_t* in, uint8_t* out) {
                       kernels.quantise(reinterpret_cast<const int16_t*>(in), count, table,
                                        reinterpret_cast<int16_t*>(out));
                     });
}

Trial flag_trial(size_t count, uint32_t seed) {
  Random random(seed);
  const auto memory = std::make_shared<Scratch>();
  auto* blocks = memory->reserve<int16_t>(count * kBlockSize);
  for (int16_t& value : std::span(blocks, count * kBlockSize))
    value = static_cast<int16_t>(static_cast<int16_t>(random.below(65536)) >> random.below(16));
  blocks[random.below(kBlockSize)] = INT16_MIN;
  const size_t bytes = count * sizeof(uint64_t);
  return bytes_trial(
      {}, bytes, bytes,
      [memory, blocks, count, seed](const Kernels& kernels, const uint8_t*, uint8_t* out) {
        kernels.tokens.flag_large(blocks, count, seed % 15, reinterpret_cast<uint64_t*>(out));
      });
}

// The tokens of a run of blocks, then their bits under the standard codes.
Trial tokens_trial(size_t count, uint32_t seed) {
  Random random(seed);
  count = std::min(count, kMostBlocksPerRun);
  const auto memory = std::make_shared<Scratch>();
  auto* blocks = memory->reserve<int16_t>(count * kBlockSize);
  for (size_t i = 0; i < count * kBlockSize; ++i) {
    const bool is_set = random.one_in(1 + i % kBlockSize * (seed % 3) / 4);
    // With small values, whole vectors of tokens are common ones. Late in a block, large ones could
    // make a token that is too long to be packed.
    const uint32_t shift =
        seed % 4 < 2 || i % kBlockSize >= 48 ? random.between(5, 9) : random.below(10);
    blocks[i] =
        static_cast<int16_t>(is_set ? static_cast<int>(random.below(2047) - 1023) >> shift : 0);
  }
  const McuRun run = {{{{blocks, kBlockSize, 1, static_cast<uint8_t>(seed % 2)}}}, 1, count};
  const size_t room = count * kMostTokensPerBlock + kTokenSlack;
  const size_t bytes = count * kBlockSize * 4;
  return bytes_trial(
      {}, bytes + 4 * room, bytes,
      [memory, run, room, bytes](const Kernels& kernels, const uint8_t*, uint8_t* out) {
        const TokenList tokens = {reinterpret_cast<uint16_t*>(out + bytes),
                                  reinterpret_cast<uint16_t*>(out + bytes + 2 * room)};
        Predictors predictors{};
        BitPacker packer = {out};
        kernels.tokens.pack(tokens, kernels.tokens.tokenise(run, predictors, tokens),
                            SequentialCodes::standard().tokens, packer);
        // Levels differ in what they write ahead.
        std::memset(packer.out + 1, 0, 8);
      });
}

Trial stuff_trial(size_t count, uint32_t seed) {
  return bytes_trial(noise(count, seed), 2 * count + kRowSlack, 2 * count + kRowSlack,
                     [count](const Kernels& kernels, const uint8_t* in, uint8_t* out) {
                       out[kernels.stuff(in, count, out)] ^= 1;
                     });
}

// Backwards, with gaps. The last byte says whether all values were usual ones.
Trial move_trial(size_t order, size_t count, uint32_t seed) {
  Random random(seed);
  std::vector<int16_t> blocks(count * kBlockSize);
  for (int16_t& value : blocks) value = static_cast<int16_t>(random.below(2047) - 1023);
  blocks[random.below(seed % 2 == 0 ? blocks.size() : 1)] =
      random.pick<int16_t>({-32768, -1025, -1024, 1023, 1024});
  BlockSigns signs{};
  for (size_t i = 1; i < kBlockSize; ++i) signs[i] = random.one_in(2) ? -1 : 0;
  constexpr ptrdiff_t kStep = 2 * kBlockSize;
  const size_t bytes = count * kStep * sizeof(int16_t);
  return bytes_trial({}, bytes, bytes, [=](const Kernels& kernels, const uint8_t*, uint8_t* out) {
    int16_t* last = reinterpret_cast<int16_t*>(out) + (count - 1) * kStep;
    out[bytes - 1] =
        kernels.move_blocks[order]({blocks.data(), kBlockSize, last, -kStep, count}, signs) ? 1 : 0;
  });
}

using RowCall = std::function<void(const Kernels&, const uint8_t* in, size_t count, uint8_t* out)>;

KernelCase row_case(const std::string& name, size_t bytes_in, size_t rows_out, size_t slack,
                    const RowCall& call) {
  return {name, "sample", [=](size_t count, uint32_t seed) {
            return bytes_trial(noise(count * bytes_in + slack, seed), rows_out * count + kRowSlack,
                               rows_out * count + kRowSlack - std::min(slack, kRowSlack),
                               [=](const Kernels& kernels, const uint8_t* in, uint8_t* out) {
                                 call(kernels, in, count, out);
                               });
          }};
}

}  // namespace

std::vector<KernelCase> encode_cases() {
  std::vector<KernelCase> cases = {{"fdct", "block", fdct_trial, 64},
                                   {"quantise", "block", quantise_trial, 64},
                                   {"tokenise and pack", "block", tokens_trial, kMostBlocksPerRun},
                                   {"flag large coefficients", "block", flag_trial, 64},
                                   {"stuff", "byte", stuff_trial, 8192}};
  for (size_t order = 0; order < kRearrangements; ++order) {
    cases.push_back({"move blocks " + std::to_string(order), "block",
                     [=](size_t count, uint32_t seed) { return move_trial(order, count, seed); },
                     64});
  }
  for (const bool is_ycc : {true, false}) {
    const auto reader = is_ycc ? &LayoutKernels::to_ycc : &LayoutKernels::to_channels;
    for (const LayoutTraits& layout : kLayouts) {
      if (!layout.is_rgb()) continue;
      cases.push_back(
          row_case(layout.name + std::string(is_ycc ? " to YCbCr" : " to channels"),
                   layout.planes * layout.element_samples, 3, 0,
                   [=](const Kernels& kernels, const uint8_t* in, size_t n, uint8_t* out) {
                     (kernels.layouts[layout.layout].*reader)({in, in + n, in + 2 * n}, n,
                                                              {out, out + n, out + 2 * n});
                   }));
    }
  }
  for (size_t i = 0; i < 4; ++i) {
    cases.push_back(row_case("downsample " + std::to_string(i), 4, 1, 2 * kRowSlack,
                             [=](const Kernels& kernels, const uint8_t* in, size_t n,
                                 uint8_t* out) { kernels.downsample[i](in, in + 2 * n, n, out); }));
    cases.push_back(row_case("pick every " + std::to_string(i + 1), i + 1, 1, 0,
                             [=](const Kernels& kernels, const uint8_t* in, size_t n,
                                 uint8_t* out) { kernels.pick(in + i, i + 1, n, out); }));
  }
  cases.push_back(row_case(
      "mix", 3, 1, 0, [](const Kernels& kernels, const uint8_t* in, size_t n, uint8_t* out) {
        kernels.mix({in, in + n, in + 2 * n}, n, {76309, -25675, -53279, 8000000}, out);
      }));
  return cases;
}

}  // namespace jetpeg::test
