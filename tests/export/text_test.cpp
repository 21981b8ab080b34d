#include <doctest/doctest.h>

#include <onnxlens/export/json.hpp>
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

TEST_CASE("every byte is escaped or kept, at every place in a text") {
  for (unsigned byte = 0; byte < 256; ++byte) {
    for (std::size_t before = 0; before < 18; ++before) {
      for (const std::size_t after : {0U, 9U}) {
        const std::string text = concat(std::string(before, '~'), static_cast<char>(byte), std::string(after, ' '));
        REQUIRE((printable(text) == text) == (byte >= 0x20 && byte < 0x7f));
        Output output;
        JsonWriter json{output};
        json.array([&] { json.value(text); });
        // RFC 8259, section 7. A byte above 0x7f is not UTF-8 on its own.
        const bool is_kept = byte >= 0x20 && byte < 0x80 && byte != '"' && byte != '\\';
        REQUIRE((output.take() == concat("[\"", text, "\"]\n")) == is_kept);
      }
    }
  }
}

}  // namespace
}  // namespace onnxlens::exporter
