#include "entropy/encode/scan_encoder.h"

#include <gtest/gtest.h>

#include "cpu/kernels/kernels.h"
#include "entropy/scan_decoder.h"
#include "support/jpeg_maker.h"

namespace jetpeg::test {
namespace {

// Only a picture of tens of megapixels gets there by itself.
TEST(ScanEncoder, AScanThatIsNotHeldGivesTheSameBytes) {
  for (const uint32_t interval : {0, 7}) {
    const File file = make_jpeg({.width = 300,
                                 .height = 200,
                                 .content = Content::kPatches,
                                 .quality = 95,
                                 .restart_interval = interval,
                                 .progressive = true});
    Parser parser(file);
    const Scan first = parser.scan();
    ScanDecoder decoder(reference_kernels().entropy, false);
    decoder.decode_into_planes(parser, all_mcus(parser.frame()), {});
    for (const Scan& scan : {first, parser.scan()}) {
      const auto encode = [&](size_t most_held_tokens) {
        File bytes(2 * file.size());
        FileSink sink(bytes, stuff_bytewise);
        ScanEncoder encoder(reference_kernels().tokens, most_held_tokens);
        encoder.count(scan, decoder.planes(), 8);
        encoder.write(encoder.optimal_tables(), sink);
        bytes.resize(sink.size());
        return bytes;
      };
      const File held = encode(SIZE_MAX);
      EXPECT_GT(held.size(), 500);
      EXPECT_EQ(encode(0), held);
      EXPECT_EQ(encode(1000), held);
    }
  }
}

}  // namespace
}  // namespace jetpeg::test
