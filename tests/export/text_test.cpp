#include <doctest/doctest.h>

#include <onnxlens/export/text.hpp>
#include <ostream>

namespace onnxlens::exporter {
namespace {

TEST_CASE("control characters, direction overrides and stray bytes become visible") {
  CHECK(printable("a\x1b[2J\n") == "a\\x1b[2J\\x0a");
  CHECK(printable("\xff模型") == "\\xff模型");
  CHECK(printable(std::string{'\xe2', '\x80', '\xae'}) == "\\xe2\\x80\\xae");
  CHECK(valid_utf8("a\n\xff") == "a\n\\xff");
}

TEST_CASE("long text loses its middle and Chinese takes two columns") {
  CHECK(shortened("abcdefghij", 7) == "abc…hij");
  CHECK(display_width("模型") == 4);
}

TEST_CASE("numbers are rounded to three digits") {
  CHECK(with_commas(25530472) == "25,530,472");
  CHECK(short_count(25530472) == "25.5 M");
  CHECK(short_bytes(999'700) == "1 MB");
}

}  // namespace
}  // namespace onnxlens::exporter
