// The look over all inputs that comes before anything is written.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>

#include "walk.h"

namespace jetpeg::cli {

struct Survey {
  uint64_t images = 0;
  uint64_t passed_over = 0;
};

// Where an image's result goes; empty for nowhere.
using OutputPath = std::function<std::string(const Input&)>;

// Counts the inputs. Throws UsageError if a result would overwrite an input, share its name with
// another result or a folder, or need a folder where a file is. Keeps three hashes a file at most.
Survey survey(std::span<const std::string> inputs, const OutputPath& output_path,
              Sought sought = Sought::kJpeg);

}  // namespace jetpeg::cli
