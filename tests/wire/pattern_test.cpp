#include <doctest/doctest.h>
#include <fnmatch.h>

#include <functional>
#include <onnxlens/wire/concat.hpp>
#include <onnxlens/wire/pattern.hpp>
#include <ostream>
#include <random>

namespace onnxlens {
namespace {

std::string picked(std::string_view pattern, NamePattern::Plain plain = NamePattern::Plain::part) {
  const std::vector<std::string_view> names{"fc.weight_scale", "fc.weight", "FC.bias", "x[0]", "模型", "a*"};
  return join(NamePattern{pattern, plain}.select(names, std::identity{}), " ");
}

TEST_CASE("a pattern picks the names that fit it best") {
  CHECK(picked("fc.weight") == "fc.weight");
  CHECK(picked("weight") == "fc.weight_scale fc.weight");
  CHECK(picked("weight", NamePattern::Plain::whole).empty());
  CHECK(picked("fc.*") == "fc.weight_scale fc.weight");
  CHECK(picked("*.BIAS") == "FC.bias");
  CHECK(picked("x[0]") == "x[0]");
  CHECK(picked("?型") == "模型");
  CHECK(picked("a*") == "a*");
  CHECK(picked("nothing").empty());
}

TEST_CASE("wildcards mean what they do to fnmatch") {
  std::mt19937 random{1};
  const auto text_of = [&](std::string_view alphabet) {
    std::string text(random() % 7, ' ');
    for (char& c : text) c = alphabet[random() % alphabet.size()];
    return text;
  };
  for (int round = 0; round < 5000; ++round) {
    const std::string pattern = text_of("ab*?");
    const std::string name = text_of("ab");
    const bool fits = NamePattern{pattern, NamePattern::Plain::whole}.match(name) != Match::none;
    REQUIRE_MESSAGE(fits == (::fnmatch(pattern.c_str(), name.c_str(), 0) == 0), pattern, " on ", name);
  }
}

TEST_CASE("many stars on a long name do not backtrack without end") {
  CHECK(NamePattern{"*a*a*a*a*a*a*a*a*b"}.match(std::string(200'000, 'a')) == Match::none);
}

}  // namespace
}  // namespace onnxlens
