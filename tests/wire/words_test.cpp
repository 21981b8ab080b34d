#include <doctest/doctest.h>

#include <onnxlens/wire/words.hpp>
#include <ostream>

namespace onnxlens {
namespace {

TEST_CASE("a slip of the fingers finds its word, and another word finds none") {
  const std::vector<std::string> words{"info", "draw", "diff", "simplify"};
  for (const char* typed : {"darw", "drw", "draww", "drew", "DRAW", "dra"}) CHECK(closest_word(typed, words) == "draw");
  CHECK(closest_word("simp", words) == "simplify");
  CHECK(closest_word("smiplfy", words) == "simplify");
  for (const char* typed : {"", "d", "model", "inspect"}) CHECK(closest_word(typed, words).empty());
}

}  // namespace
}  // namespace onnxlens
