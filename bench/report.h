#pragma once

#include <cstddef>
#include <string>
#include <variant>
#include <vector>

#include "corpus.h"
#include "race.h"

namespace bench {

// Empty where there is nothing to measure.
using Value = std::variant<std::monostate, std::string, size_t, double, Spread>;

struct Field {
  const char* key;      // in JSON
  const char* heading;  // for people
  Value value;
};

// Every row has the same fields.
using Row = std::vector<Field>;
using Table = std::vector<Row>;

struct Report {
  Row setup;
  Table table;
  std::vector<Refusal> left_out;
};

void print_text(const Report& report);
void print_json(const Report& report);

}  // namespace bench
