// jetpeg_fuzz_seeds TARGET FOLDER writes a target's starting inputs.
#include <cstdio>
#include <fstream>

#include "fuzz/targets.h"

int main(int argc, char** argv) {
  try {
    if (argc != 3) throw std::invalid_argument("usage: jetpeg_fuzz_seeds TARGET FOLDER");
    int count = 0;
    for (const jetpeg::fuzz::File& seed : jetpeg::fuzz::find_target(argv[1]).seeds()) {
      const std::string path = std::string(argv[2]) + "/seed-" + std::to_string(++count);
      std::ofstream stream(path, std::ios::binary);
      stream << std::string(seed.begin(), seed.end()) << std::flush;
      if (!stream) throw std::runtime_error("cannot write " + path);
    }
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
