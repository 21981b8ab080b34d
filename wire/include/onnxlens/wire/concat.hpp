#pragma once

#include <array>
#include <charconv>
#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>

namespace onnxlens {

/// Appends text and numbers. A float gets the shortest digits that read back as the same value.
template <class... Parts>
void append(std::string& text, const Parts&... parts) {
  const auto append_one = [&text]<class Part>(const Part& part) {
    if constexpr (std::is_arithmetic_v<Part> && !std::is_same_v<Part, char>) {
      std::array<char, 32> digits{};
      text.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), part).ptr);
    } else {
      text += part;
    }
  };
  (append_one(parts), ...);
}

/// `concat("has ", 3, " inputs")`
template <class... Parts>
std::string concat(const Parts&... parts) {
  std::string text;
  append(text, parts...);
  return text;
}

/// `show(item)` for each item, with `separator` between.
template <class Range, class Show>
std::string join(const Range& items, std::string_view separator, Show show) {
  std::string text;
  std::string_view before;
  for (const auto& item : items) {
    append(text, before, show(item));
    before = separator;
  }
  return text;
}

template <class Range>
std::string join(const Range& items, std::string_view separator) {
  return join(
      items, separator, [](const auto& item) -> const auto& { return item; });
}

}  // namespace onnxlens
