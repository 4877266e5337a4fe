// Seeded JPEG files of any shape, through libjpeg-turbo's encoder.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "support/files.h"

namespace jetpeg::test {

enum class Content : uint8_t {
  kPhoto,     // smooth shapes, edges and some grain
  kNoise,     // long blocks, and many stuffed bytes
  kFlat,      // every MCU has the same bits
  kGradient,  // low frequencies only
  kSparse,    // flat, with a few specks
  kExtremes,  // 0 and 255 only: the largest coefficients, and much clamping
  kPatches,   // flat bands between noisy ones: the bits per block vary widely
};
inline constexpr std::array kContents = {Content::kPhoto,    Content::kNoise,  Content::kFlat,
                                         Content::kGradient, Content::kSparse, Content::kExtremes,
                                         Content::kPatches};

enum class Color : uint8_t { kGray, kYcbcr, kRgb, kCmyk, kYcck, kTwoComponents };

struct Factors {
  uint32_t h = 1, v = 1;
};
// Fractional ratios are allowed. An interleaved scan may have ten blocks in an MCU.
using Sampling = std::array<Factors, 3>;
inline constexpr Sampling k444 = {{{1, 1}, {1, 1}, {1, 1}}};
inline constexpr Sampling k440 = {{{1, 2}, {1, 1}, {1, 1}}};
inline constexpr Sampling k422 = {{{2, 1}, {1, 1}, {1, 1}}};
inline constexpr Sampling k420 = {{{2, 2}, {1, 1}, {1, 1}}};
inline constexpr Sampling k411 = {{{4, 1}, {1, 1}, {1, 1}}};
inline constexpr Sampling k410 = {{{4, 2}, {1, 1}, {1, 1}}};

struct ScanSpec {
  std::vector<int> components;
  int band_first = 0, band_last = 63;
  int previous_shift = 0, shift = 0;
};

struct JpegSpec {
  uint32_t width = 64, height = 48;
  uint32_t seed = 1;
  Content content = Content::kPhoto;
  Color color = Color::kYcbcr;
  Sampling sampling = k420;  // grey and a fourth component declare the first
  uint32_t quality = 75;
  bool wide_quant = false;        // 16-bit tables, and so the extended process
  uint32_t restart_interval = 0;  // in MCUs
  bool optimize = false;          // Huffman tables made for this image, not T.81's
  bool share_tables = false;      // one pair of Huffman tables for all components
  bool long_codes = false;        // T.81's tables backwards: 16 bits for the commonest symbols
  bool progressive = false;       // with libjpeg's usual scans
  std::vector<ScanSpec> scans{};  // sequential or progressive; overrides `progressive`
  bool arithmetic = false;
  uint8_t conditioning = 0;  // if not 0, it sets the arithmetic coder's L, U and Kx
  uint32_t bits = 8;
  uint32_t predictor = 0;  // 1 to 7 for a lossless file, whose restart interval is in rows
  uint32_t point_transform = 0;
};

inline std::vector<ScanSpec> scan_per_component() { return {{{0}}, {{1}}, {{2}}}; }

// Throws if the encoder refuses. Block padding holds more of the content rather than a copy of the
// edge, so a decoder that uses it gives other pixels.
File make_jpeg(const JpegSpec& spec);

std::string describe(const JpegSpec& spec);

}  // namespace jetpeg::test
