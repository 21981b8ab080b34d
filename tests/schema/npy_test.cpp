#include <doctest/doctest.h>

#include <onnxlens/schema/elements.hpp>
#include <onnxlens/schema/npy.hpp>
#include <onnxlens/wire/concat.hpp>
#include <ostream>

namespace onnxlens::schema {
namespace {

Result<npy::Array> read_npy(std::string_view dictionary, std::string_view data) {
  return npy::read(
      wire::Bytes::owning(concat("\x93NUMPY\x01", '\0', static_cast<char>(dictionary.size()), '\0', dictionary, data)));
}

TEST_CASE("a big-endian array in Fortran order is read row by row") {
  const auto array =
      read_npy("{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3), }\n", {"\0\1\0\4\0\2\0\5\0\3\0\6", 12});
  REQUIRE(array.ok());
  CHECK(join(array->dims, "x") == "2x3");
  for (int at = 0; at < 6; ++at) CHECK(integer_at(array->type, array->data.span(), at) == at + 1);
}

TEST_CASE("an array that is cut short, absurd or pickled is refused") {
  CHECK(read_npy("{'descr': '<f4', 'fortran_order': False, 'shape': (2,), }", "1234").error().kind ==
        ErrorKind::truncated);
  CHECK(read_npy("{'descr': '<f4', 'shape': (4611686018427387904, 8), }", "").error().kind == ErrorKind::malformed);
  CHECK(read_npy("{'descr': '<f4', 'shape': (2, ", "").error().kind == ErrorKind::malformed);
  CHECK(read_npy("{'descr': '|O', 'fortran_order': False, 'shape': (), }", "").error().kind == ErrorKind::wrong_format);
}

}  // namespace
}  // namespace onnxlens::schema
