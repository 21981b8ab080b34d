#include <doctest/doctest.h>

#include <onnxlens/wire/reader.hpp>
#include <ostream>

namespace onnxlens::wire {
namespace {

TEST_CASE("the examples of the protobuf encoding guide decode") {
  Reader reader{as_bytes("\x08\x96\x01\x12\x07testing")};
  REQUIRE(reader.next());
  CHECK(reader.tag() == varint_tag(1));
  CHECK(reader.int64() == 150);
  REQUIRE(reader.next());
  CHECK(reader.tag() == length_tag(2));
  CHECK(reader.text() == "testing");
  CHECK_FALSE(reader.next());
  CHECK_FALSE(reader.failed());
}

}  // namespace
}  // namespace onnxlens::wire
