// Calls a C function with each of its arguments spoiled in turn, in the ways that suit its type.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <tuple>

#include "base/sized_struct.h"
#include "misuse/valid.h"

namespace jetpeg::test {

// Marks a pointer that may be null.
template <class Pointer>
struct Nullable {
  operator Pointer() const { return pointer; }
  Pointer pointer;
};
template <class Pointer>
Nullable(Pointer) -> Nullable<Pointer>;

template <class Argument>
constexpr jetpeg_status kStatusForNull = JETPEG_ERROR_INVALID_ARGUMENT;
template <class Pointer>
constexpr jetpeg_status kStatusForNull<Nullable<Pointer>> = JETPEG_OK;

// A struct that claims `claimed` bytes, in an allocation of `real` ones, so that ASan sees any use
// of the rest.
inline File resized(const void* valid, size_t real, size_t claimed) {
  File bytes(real);
  std::memcpy(bytes.data(), valid, real);
  std::memcpy(bytes.data(), &claimed, sizeof claimed);
  return bytes;
}

template <class Struct>
std::vector<File> with_wrong_sizes(const Struct& valid) {
  constexpr size_t kWord = sizeof(size_t);
  constexpr size_t kJustShort = (FirstSize<Struct>::kValue - 1) / kWord * kWord;
  return {resized(&valid, kWord, 0), resized(&valid, kWord, kWord),
          resized(&valid, kJustShort, kJustShort), resized(&valid, sizeof valid, sizeof valid - 1),
          resized(&valid, sizeof valid, SIZE_MAX)};
}

inline void expect_status(jetpeg_status status, jetpeg_status expected) {
  EXPECT_STREQ(jetpeg_status_name(status), jetpeg_status_name(expected)) << jetpeg_last_error();
  EXPECT_TRUE(status < JETPEG_ERROR_INVALID_ARGUMENT || *jetpeg_last_error() != '\0');
}

// For zeros, which some calls take and others refuse.
inline void expect_answer(jetpeg_status status) {
  EXPECT_NE(status, JETPEG_ERROR_INTERNAL) << jetpeg_last_error();
  EXPECT_NE(status, JETPEG_ERROR_OUT_OF_MEMORY);
  EXPECT_STRNE(jetpeg_status_name(status), "unknown");
}

template <class Parameter>
void spoil(Parameter valid, jetpeg_status for_null,
           const std::function<jetpeg_status(Parameter)>& call) {
  if constexpr (std::is_pointer_v<Parameter>) {
    expect_status(call(nullptr), for_null);
  } else if constexpr (std::is_same_v<Parameter, jetpeg_bytes>) {
    expect_status(call({nullptr, 1}), JETPEG_ERROR_INVALID_ARGUMENT);
  } else {
    expect_answer(call(0));
  }
  if constexpr (requires { valid->struct_size; }) {
    for (File& bytes : with_wrong_sizes(*valid)) {
      const File before = bytes;
      expect_status(call(reinterpret_cast<Parameter>(bytes.data())), JETPEG_ERROR_INVALID_ARGUMENT);
      EXPECT_EQ(bytes, before) << "a refused struct was written to";
    }
    auto zeros = make<std::remove_cvref_t<decltype(*valid)>>();
    expect_answer(call(&zeros));
  }
}

template <class... Parameters, class... Arguments>
void spoil_each(Valid& valid, jetpeg_status (*function)(Parameters...), Arguments... arguments) {
  using Tuple = std::tuple<Parameters...>;
  const Tuple sound(static_cast<Parameters>(arguments)...);
  const jetpeg_status for_null[] = {kStatusForNull<Arguments>...};
  const auto call = [&](const Tuple& tuple) {
    const jetpeg_status status = std::apply(function, tuple);
    valid.settle();
    return status;
  };
  const auto spoil_one = [&]<size_t kIndex>() {
    SCOPED_TRACE(testing::Message() << "argument " << kIndex + 1);
    spoil<std::tuple_element_t<kIndex, Tuple>>(get<kIndex>(sound), for_null[kIndex], [&](auto bad) {
      Tuple spoiled = sound;
      get<kIndex>(spoiled) = bad;
      return call(spoiled);
    });
  };
  expect_status(call(sound), JETPEG_OK);
  [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
    (spoil_one.template operator()<kIndex>(), ...);
  }
  (std::index_sequence_for<Parameters...>());
}

}  // namespace jetpeg::test
