#include <doctest/doctest.h>

#include <limits>
#include <onnxlens/wire/reader.hpp>
#include <ostream>
#include <random>

#include "support/fields.hpp"

namespace onnxlens::test::fields {
namespace {

using namespace std::string_literals;
using wire::Fault;
using wire::Reader;

/// Reads an exact copy on the heap, so that a sanitizer sees any step past the end.
Fault fault_in(std::string_view encoded) {
  const std::vector<char> copy{encoded.begin(), encoded.end()};
  Reader reader{std::as_bytes(std::span{copy})};
  while (reader.next()) continue;
  CHECK_FALSE(reader.next());
  return reader.fault();
}

TEST_CASE("the examples of the protobuf encoding guide decode") {
  Reader reader{wire::as_bytes("\x08\x96\x01\x12\x07testing")};
  REQUIRE(reader.next());
  CHECK(reader.tag() == wire::varint_tag(1));
  CHECK(reader.int64() == 150);
  REQUIRE(reader.next());
  CHECK(reader.tag() == wire::length_tag(2));
  CHECK(reader.text() == "testing");
  CHECK(reader.field().size() == 9);
  CHECK_FALSE(reader.next());
  CHECK_FALSE(reader.failed());
}

TEST_CASE("the writer gives the guide's bytes") {
  CHECK(varint(1, 150) + sized(2, "testing") == "\x08\x96\x01\x12\x07testing");
  CHECK(varints({-2}) == "\xfe\xff\xff\xff\xff\xff\xff\xff\xff\x01");
  CHECK(sized(6, varints({3, 270, 86942})) == "\x32\x06\x03\x8e\x02\x9e\xa7\x05");
  CHECK(fixed(5, 1.0F) == "\x2d\0\0\x80\x3f"s);
}

TEST_CASE("numbers of every length and field numbers of every size come back") {
  std::mt19937_64 random{1};
  for (unsigned bits = 0; bits < 64; ++bits) {
    const std::uint64_t value = (random() | std::uint64_t{1} << 63) >> bits;
    const auto number = static_cast<std::uint32_t>(((1U << 29) - 1) >> bits % 29);
    const std::string encoded = varint(number, static_cast<std::int64_t>(value));
    CHECK(encoded.size() == wire::varint_size(wire::varint_tag(number)) + wire::varint_size(value));
    Reader reader{wire::as_bytes(encoded)};
    REQUIRE(reader.next());
    CHECK(wire::number_of(reader.tag()) == number);
    CHECK(reader.uint64() == value);
  }
}

TEST_CASE("an int32 is the low half of its varint, and padding changes nothing") {
  const std::string encoded = varint(1, -5) + varint(1, (std::int64_t{7} << 32) + 9) + "\x88\x00\x83\x80\x00"s;
  Reader reader{wire::as_bytes(encoded)};
  for (const int expected : {-5, 9, 3}) {
    REQUIRE(reader.next());
    CHECK(reader.tag() == wire::varint_tag(1));
    CHECK(reader.int32() == expected);
  }
}

TEST_CASE("a group is one field, with all that is nested in it") {
  const std::string group = "\x0b" + sized(2, "\x0c") + "\x1b" + fixed(4, 1) + "\x1c\x0c";
  const std::string encoded = group + varint(2, 7);
  Reader reader{wire::as_bytes(encoded)};
  REQUIRE(reader.next());
  CHECK(wire::as_text(reader.field()) == group);
  REQUIRE(reader.next());
  CHECK(reader.int64() == 7);
}

TEST_CASE("each way to break the encoding has its fault") {
  CHECK(fault_in("") == Fault::none);
  CHECK(fault_in("\0\0"s) == Fault::bad_tag);
  CHECK(fault_in("\x0e\x01") == Fault::bad_tag);
  CHECK(fault_in("\x0f\x01") == Fault::bad_tag);
  CHECK(fault_in("\x88\x80\x80\x80\x80\x00\x01"s) == Fault::bad_tag);
  CHECK(fault_in("\x08" + std::string(10, '\xff') + "\x01") == Fault::long_varint);
  CHECK(fault_in("\x0c") == Fault::bad_group);
  CHECK(fault_in("\x0b\x14") == Fault::bad_group);
  CHECK(fault_in(std::string(100, '\x0b') + std::string(100, '\x0c')) == Fault::none);
  CHECK(fault_in(std::string(101, '\x0b') + std::string(101, '\x0c')) == Fault::deep_group);
  CHECK(fault_in("\x0a" + varints({-1}) + "x") == Fault::cut_payload);
}

TEST_CASE("a field of any wire type that is cut at any byte is a fault") {
  const std::string fixed64 = "\x09" + raw({1.0});
  const std::string group = "\x0b" + sized(2, "abc") + "\x0c";
  for (const std::string& field :
       {varint(300, -1), fixed(1, 2), fixed64, sized(1, "abc"), sized(20, std::string(200, 'x')), group}) {
    CHECK(fault_in(field) == Fault::none);
    for (std::size_t size = 1; size < field.size(); ++size) {
      const Fault fault = fault_in(field.substr(0, size));
      CHECK((fault == Fault::cut_header || fault == Fault::cut_payload));
    }
  }
}

TEST_CASE("a payload that is cut keeps its 64-bit length and what there is of it") {
  const std::string encoded = "\x0a" + varints({std::int64_t{1} << 40}) + "abc";
  Reader reader{wire::as_bytes(encoded)};
  REQUIRE_FALSE(reader.next());
  CHECK(reader.uint64() == std::uint64_t{1} << 40);
  CHECK(wire::as_text(reader.cut_payload()) == "abc");
}

}  // namespace
}  // namespace onnxlens::test::fields
