// A measurement is a file in jobs/ that registers itself as a subcommand.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "corpus.h"
#include "race.h"
#include "report.h"

namespace bench {

struct Settings {
  std::vector<std::string> inputs;
  Conversion conversion;
  Timing timing;
  uint32_t threads = 2;
  size_t batch = 32;
};

// The options that a job honours. It is offered no others.
enum Takes : unsigned {
  kTakesFiles = 1,  // with their conversions, and a number of rounds
  kTakesClock = 2,
  kTakesThreads = 4,
  kTakesBatch = 8
};

struct Job {
  const char* name;
  const char* description;
  unsigned takes;
  Table (*run)(const Settings& settings, const Corpus& corpus);
};

inline std::vector<Job>& jobs() {
  static std::vector<Job> list;
  return list;
}

struct Registration {
  explicit Registration(const Job& job) { jobs().push_back(job); }
};

}  // namespace bench
