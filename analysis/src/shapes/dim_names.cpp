#include <algorithm>
#include <array>
#include <cctype>
#include <onnxlens/analysis/dim_names.hpp>

namespace onnxlens::analysis {

bool is_placeholder(std::string_view name) {
  constexpr std::array<std::string_view, 4> words{"none", "dynamic", "unk", "unknown"};
  const auto is_name = [&](std::string_view word) {
    return std::ranges::equal(name, word, [](unsigned char a, char b) { return std::tolower(a) == b; });
  };
  return std::ranges::any_of(words, is_name) || name.find_first_not_of("?*-0123456789 ") == std::string_view::npos;
}

}  // namespace onnxlens::analysis
