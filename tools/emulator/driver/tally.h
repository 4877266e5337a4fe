// What --counts and --launches print at exit.
#pragma once

#include <ctime>
#include <list>
#include <string>

#include "machine/counts.h"

namespace jetpeg::emulator {

double seconds_on(clockid_t clock);

class Tally {
 public:
  struct Transfers {
    uint64_t count = 0, bytes = 0;

    void add(size_t size) {
      ++count;
      bytes += size;
    }
  };

  Transfers uploads, downloads;
  uint64_t calls = 0;       // that reach the card
  double call_seconds = 0;  // of CPU time in those, kernels and copies included

  void add_kernel(const Kernel& kernel) { row_of(kernel); }
  Counts& add_launch(const Kernel& kernel);

  void print_counts() const;
  void print_launches() const;

 private:
  struct Row {
    std::string kernel;
    uint64_t launches = 0;
    Counts counts{};
  };

  Row& row_of(const Kernel& kernel);

  std::list<Row> rows_;
  std::vector<const Row*> launched_;  // by first launch
  double seconds_at_start_ = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
};

}  // namespace jetpeg::emulator
