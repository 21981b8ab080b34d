#pragma once

#include <initializer_list>
#include <onnxlens/wire/concat.hpp>
#include <onnxlens/wire/error.hpp>
#include <onnxlens/wire/words.hpp>
#include <string>
#include <string_view>
#include <utility>

namespace onnxlens {

/// What a user's word stands for, in any letter case. No word means the first choice, and another word is an error
/// of kind `usage` that names the `subject`.
template <class T>
Result<T> choose(std::string_view subject, std::string_view word,
                 std::initializer_list<std::pair<std::string_view, T>> choices) {
  const std::string wanted = lower_case(word);
  for (const auto& [name, meaning] : choices) {
    if (wanted.empty() || wanted == name) return meaning;
  }
  const std::string names = join(choices, ", ", [](const auto& choice) { return choice.first; });
  return Error{ErrorKind::usage, concat(subject, " is one of ", names, "; not ", word)};
}

}  // namespace onnxlens
