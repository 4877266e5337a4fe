// The instructions that the machine has.
#pragma once

#include <map>
#include <string>
#include <type_traits>

#include "machine/program.h"

namespace jetpeg::emulator {

struct Operation {
  Handler run;
  uint8_t results;
  uint8_t sources;           // an address is one
  uint8_t access_bytes = 0;  // in each lane
};

// By opcode, without state spaces and cache hints, and with .u for .b: "ld.v2.u32".
using Operations = std::map<std::string, Operation>;

void add_arithmetic(Operations& operations);
void add_conversions(Operations& operations);
void add_accesses(Operations& operations);
void add_collectives(Operations& operations);
void add_control_flow(Operations& operations);

// Such as ".s32".
template <class T>
std::string suffix() {
  return (std::is_signed_v<T> ? ".s" : ".u") + std::to_string(8 * sizeof(T));
}

template <class... T>
struct Types {
  template <class Function>
  static void each(const Function& function) {
    (function.template operator()<T>(), ...);
  }
};

using AllIntegers = Types<int8_t, uint8_t, int16_t, uint16_t, int32_t, uint32_t, int64_t, uint64_t>;

}  // namespace jetpeg::emulator
