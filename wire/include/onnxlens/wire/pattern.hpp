#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace onnxlens {

/// How closely a name fits a pattern, from worst to best.
enum class Match : std::uint8_t { none, in_another_case, loose, exact };

/// What a user types to pick names. `*` stands for any text and `?` for one character; everything
/// else, brackets included, stands for itself. The time is linear in the length of the name.
class NamePattern {
 public:
  /// What a pattern without wildcards has to be: any part of a name, or all of it.
  enum class Plain : std::uint8_t { part, whole };

  explicit NamePattern(std::string_view text, Plain plain = Plain::part);

  [[nodiscard]] Match match(std::string_view name) const;

  /// The items whose names fit best. So `fc.weight` picks that alone if it exists, and otherwise
  /// every name that holds it; letter case is ignored only if nothing else fits.
  template <class Range, class NameOf>
  [[nodiscard]] auto select(const Range& items, NameOf name_of) const;

 private:
  std::string text_;
  std::string glob_;
};

/// The items for which `match_of` is highest, unless that is `Match::none`.
template <class Range, class MatchOf>
auto best_matches(const Range& items, MatchOf match_of) {
  std::vector<std::ranges::range_value_t<Range>> kept;
  Match best = Match::in_another_case;
  for (const auto& item : items) {
    const Match match = match_of(item);
    if (match > best) kept.clear();
    best = std::max(best, match);
    if (match == best) kept.push_back(item);
  }
  return kept;
}

template <class Range, class NameOf>
auto NamePattern::select(const Range& items, NameOf name_of) const {
  return best_matches(items, [&](const auto& item) { return match(name_of(item)); });
}

}  // namespace onnxlens
