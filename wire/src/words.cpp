#include <cmath>
#include <onnxlens/wire/concat.hpp>
#include <onnxlens/wire/words.hpp>

namespace onnxlens {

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

}  // namespace onnxlens
