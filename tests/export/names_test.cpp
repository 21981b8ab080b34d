#include <doctest/doctest.h>

#include <onnxlens/export/names.hpp>
#include <onnxlens/wire/concat.hpp>
#include <ostream>

namespace onnxlens::exporter {
namespace {

std::string patterns_of(const std::vector<std::string>& names, const std::vector<std::string>& kinds = {}) {
  const std::vector<std::string_view> views{names.begin(), names.end()};
  return join(fold_names(views, kinds), " ", [](const NameGroup& group) { return group.pattern; });
}

TEST_CASE("a cache folds into one pattern, and other inputs stay apart") {
  std::vector<std::string> names{"input_ids", "position_ids"};
  for (int layer = 0; layer < 32; ++layer) {
    for (const char* part : {"key", "value"}) names.push_back(concat("past_key_values.", layer, '.', part));
  }
  CHECK(patterns_of(names) == "input_ids position_ids past_key_values.{0…31}.{key,value}");
  names.pop_back();
  CHECK(patterns_of(names) == "input_ids position_ids past_key_values.{0…31}.key past_key_values.{0…30}.value");
}

TEST_CASE("a pattern claims no name that is not there") {
  CHECK(patterns_of({"x7", "x0", "x2", "x1", "x9", "x10"}) == "x{0…2,7,9,10}");
  CHECK(patterns_of({"x08", "x09", "x10"}) == "x{08…10}");
  CHECK(patterns_of({"x1", "x2", "x03"}) == "x{1,2,03}");
  CHECK(patterns_of({"a0b0", "a1b1", "a2b2"}) == "a0b0 a1b1 a2b2");
  CHECK(patterns_of({"x0", "x1"}) == "x0 x1");
  CHECK(patterns_of({"x1", "x1", "x1", ""}) == "x1 ");
}

TEST_CASE("only names of one kind fold") {
  CHECK(patterns_of({"x0", "x1", "x2", "x3"}, {"a", "b", "a", "a"}) == "x{0,2,3} x1");
  const std::vector<std::string_view> names{"k0", "y", "k1", "k2"};
  CHECK(fold_names(names)[0].members == std::vector<std::uint32_t>{0, 2, 3});
}

}  // namespace
}  // namespace onnxlens::exporter
