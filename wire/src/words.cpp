#include <algorithm>
#include <cmath>
#include <onnxlens/wire/concat.hpp>
#include <onnxlens/wire/words.hpp>

namespace onnxlens {
namespace {

/// How many letters must be added, dropped, changed or swapped with a neighbour.
std::size_t slips_between(std::string_view a, std::string_view b) {
  std::vector<std::vector<std::size_t>> slips(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      std::size_t& fewest = slips[i][j] = i + j;
      if (i == 0 || j == 0) continue;
      fewest = std::min({slips[i - 1][j], slips[i][j - 1], slips[i - 1][j - 1]}) + 1;
      if (a[i - 1] == b[j - 1]) fewest = slips[i - 1][j - 1];
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        fewest = std::min(fewest, slips[i - 2][j - 2] + 1);
    }
  }
  return slips[a.size()][b.size()];
}

}  // namespace

std::string with_commas(std::uint64_t number) {
  std::string text = std::to_string(number);
  for (std::size_t at = text.size(); at > 3;) text.insert(at -= 3, 1, ',');
  return text;
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return concat(with_commas(count), ' ', noun, count == 1 ? "" : "s");
}

std::string percentage(double part, double whole) {
  if (part <= 0 || part >= whole) return part <= 0 ? "0%" : "100%";
  const double percent = 100 * part / whole;
  if (percent < 0.1 || percent > 99.9) return percent < 0.1 ? "<0.1%" : ">99.9%";
  const long tenths = std::lrint(10 * percent);
  return concat(tenths / 10, '.', tenths % 10, '%');
}

std::string lower_case(std::string_view text) {
  std::string lower{text};
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

std::vector<std::string_view> words_in(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> words;
  for (std::size_t start = text.find_first_not_of(separators); start != std::string_view::npos;) {
    const std::size_t end = text.find_first_of(separators, start);
    words.push_back(text.substr(start, end - start));
    start = text.find_first_not_of(separators, end);
  }
  return words;
}

std::string_view closest_word(std::string_view typed, const std::vector<std::string>& words) {
  constexpr std::size_t longest = 64;
  const std::string lower = lower_case(typed.substr(0, longest));
  const std::size_t allowed = std::max<std::size_t>(lower.size() / 3, 1);
  std::size_t fewest = allowed + 1;
  std::string_view closest;
  for (const std::string& word : words) {
    std::size_t slips = slips_between(lower, word);
    if (lower.size() >= 3 && word.starts_with(lower)) slips = std::min(slips, allowed);
    if (slips >= fewest) continue;
    fewest = slips;
    closest = word;
  }
  return closest;
}

}  // namespace onnxlens
