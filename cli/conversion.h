// What `decode`, `encode` and `thumbnail` share: many files in, and a file out for each.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "commands.h"
#include "walk.h"

namespace jetpeg::cli {

// One batch of a command's own work.
class BatchWork {
 public:
  virtual ~BatchWork() = default;

  // Adds a file and returns the memory that it takes, or throws why it cannot.
  virtual size_t load(const std::string& path) = 0;
  virtual Job start(const Context& context, const jetpeg_batch_options& options) = 0;
  // On any thread.
  virtual void save(size_t index, const jetpeg_result& result, const std::string& path) const = 0;
  virtual void clear() = 0;
};

struct Conversion {
  const char* activity;
  Sought sought;
  std::string extension;  // of the results in a folder; empty if OUT is the one result
  std::function<std::unique_ptr<BatchWork>()> make_batch;
  std::vector<std::string> other_inputs{};  // that no result may replace either
};

// Whether OUT names the one result, and not a folder for the results.
bool output_is_file(const Files& files);

int convert(const Files& files, const WorkOptions& work, const Conversion& conversion);

}  // namespace jetpeg::cli
