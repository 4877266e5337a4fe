#include "driver/state.h"

#include <cstdio>

#include "driver/options.h"

namespace jetpeg::emulator {
namespace {

Machine visible_machine() {
  Machine machine;
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  if (visible != nullptr && (*visible == '\0' || *visible == '-')) {
    machine.init_result = CUDA_ERROR_NO_DEVICE;
  }
  return machine;
}

[[gnu::destructor]] void print_tally() {
  if (state.options.prints_counts) state.tally.print_counts();
  if (state.options.prints_launches) state.tally.print_launches();
}

}  // namespace

State& state = *new State{visible_machine(), options_from_environment()};
std::mutex& mutex = *new std::mutex;
std::condition_variable_any& tasks_released = *new std::condition_variable_any;

void refuse_call(std::string_view text, CUresult result) {
  expect(false, text);
  if (!state.audit) std::fprintf(stderr, "ptx-run: %s\n", std::string(text).c_str());
  throw Refusal{result};
}

void expect(bool condition, std::string_view text) {
  if (!condition && state.audit) state.audit->complain(std::string(text));
}

}  // namespace jetpeg::emulator
