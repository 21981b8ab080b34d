#pragma once

#include <algorithm>
#include <charconv>
#include <optional>
#include <string_view>

// Numbers and lists in text.
namespace onnxlens::wire {

/// Without the spaces, tabs and line breaks around it.
constexpr std::string_view trimmed(std::string_view text) {
  const auto is_blank = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

/// Nothing unless all of the text, blanks aside, is one number that fits the type.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  text = trimmed(text);
  Number number{};
  const std::from_chars_result parsed = std::from_chars(text.data(), text.data() + text.size(), number);
  return parsed.ec == std::errc{} && parsed.ptr == text.data() + text.size() ? std::optional{number} : std::nullopt;
}

/// Calls `use` with each item of a list, trimmed. Blank text has no items.
template <class Use>
constexpr void for_each_item(std::string_view list, char separator, Use use) {
  if (trimmed(list).empty()) return;
  for (std::size_t start = 0; start <= list.size();) {
    const std::size_t end = std::min(list.find(separator, start), list.size());
    use(trimmed(list.substr(start, end - start)));
    start = end + 1;
  }
}

/// Whether `words`, which has single spaces between them, holds this word.
constexpr bool lists_word(std::string_view words, std::string_view word) {
  if (word.empty() || word.find(' ') != std::string_view::npos) return false;
  for (std::size_t at = words.find(word); at != std::string_view::npos; at = words.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || words[at - 1] == ' ') && (end == words.size() || words[end] == ' ')) return true;
  }
  return false;
}

}  // namespace onnxlens::wire
