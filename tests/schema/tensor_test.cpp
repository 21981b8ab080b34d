#include <algorithm>
#include <cmath>
#include <onnxlens/schema/elements.hpp>
#include <onnxlens/schema/weights.hpp>

#include "encoded.hpp"

namespace onnxlens::test::fields {
namespace {

using schema::ElementType;
constexpr TensorId only_tensor{0};

std::string head(int type, std::int64_t count) { return varint(1, count) + varint(2, type); }

/// The elements as text, or the error.
std::string elements_of(const std::string& encoded) {
  const schema::Model model = with_tensor(encoded + sized(8, "w"));
  const schema::Tensor tensor = model.tensor(only_tensor);
  const Result<wire::Bytes> data = model.data(only_tensor);
  if (!data) return data.error().message();
  const std::uint64_t count = *tensor.elements() * (traits(tensor.type).kind == schema::ElementClass::complex ? 2 : 1);
  std::string text;
  for (std::size_t at = 0; at < count; ++at) {
    const double number = number_at(tensor.type, data->span(), at);
    append(text, at == 0 ? "" : " ", std::isnan(number) ? "nan" : concat(number));
  }
  return text;
}

// The bit patterns and their values are those of the ONNX documents on float8, float4, int4 and int2.
TEST_CASE("every numeric element type reads alike from raw data and from its typed field") {
  struct Case {
    int type;
    std::string_view dtype;
    std::int64_t count;
    std::string raw_data;
    std::string typed;
    std::string_view values;
  };
  const auto narrow = [](int type, std::string_view dtype, std::int64_t count,
                         std::initializer_list<std::uint8_t> bytes, std::string_view values) {
    std::string typed;
    for (const std::uint8_t byte : bytes) typed += varint(5, byte);
    return Case{type, dtype, count, raw(bytes), typed, values};
  };
  const std::vector<Case> cases{
      {1, "float32", 2, raw({1.5F, -2.F}), sized(4, raw({1.5F})) + fixed(4, -2), "1.5 -2"},
      narrow(2, "uint8", 2, {0, 255}, "0 255"),
      {3, "int8", 2, raw<std::int8_t>({-128, 127}), sized(5, varints({-128, 127})), "-128 127"},
      {4, "uint16", 1, raw<std::uint16_t>({65535}), varint(5, 65535), "65535"},
      {5, "int16", 1, raw<std::int16_t>({-300}), varint(5, -300), "-300"},
      {6, "int32", 1, raw({INT32_MIN}), varint(5, INT32_MIN), "-2147483648"},
      {7, "int64", 2, raw<std::int64_t>({-1, 8589934592}), sized(7, varints({-1, 8589934592})), "-1 8589934592"},
      narrow(9, "bool", 2, {1, 0}, "1 0"),
      {10, "float16", 4, raw<std::uint16_t>({0x7bff, 0x0001, 0xfc00, 0x7e00}),
       sized(5, varints({0x7bff, 0x0001, 0xfc00, 0x7e00})), "65504 5.960464477539063e-08 -inf nan"},
      {11, "float64", 1, raw({0.1}), '\x51' + raw({0.1}), "0.1"},
      {12, "uint32", 1, raw({UINT32_MAX}), varint(11, UINT32_MAX), "4294967295"},
      {13, "uint64", 1, raw({std::uint64_t{1} << 63}), varint(11, INT64_MIN), "9223372036854775808"},
      {14, "complex64", 1, raw({1.F, -2.F}), sized(4, raw({1.F, -2.F})), "1 -2"},
      {15, "complex128", 1, raw({1., -2.}), sized(10, raw({1., -2.})), "1 -2"},
      {16, "bfloat16", 2, raw<std::uint16_t>({0x3fc0, 0xff80}), sized(5, varints({0x3fc0, 0xff80})), "1.5 -inf"},
      narrow(17, "float8_e4m3fn", 4, {0x7e, 0x01, 0xff, 0x80}, "448 0.001953125 nan -0"),
      narrow(18, "float8_e4m3fnuz", 3, {0x7f, 0x01, 0x80}, "240 0.0009765625 nan"),
      narrow(19, "float8_e5m2", 3, {0x7b, 0x7c, 0x7d}, "57344 inf nan"),
      narrow(20, "float8_e5m2fnuz", 3, {0xff, 0x40, 0x80}, "-57344 1 nan"),
      narrow(21, "uint4", 3, {0xf1, 0x08}, "1 15 8"),
      narrow(22, "int4", 3, {0xf7, 0x08}, "7 -1 -8"),
      narrow(23, "float4_e2m1fn", 4, {0x71, 0xf3}, "0.5 6 1.5 -6"),
      narrow(24, "float8_e8m0fnu", 3, {127, 130, 255}, "1 8 nan"),
      narrow(25, "uint2", 5, {0b11'10'01'00, 0b10}, "0 1 2 3 2"),
      narrow(26, "int2", 5, {0b11'10'01'00, 0b10}, "0 1 -2 -1 -2"),
  };
  for (const Case& each : cases) {
    CAPTURE(each.dtype);
    CHECK(schema::element_type_named(each.dtype) == ElementType{each.type});
    CHECK(elements_of(head(each.type, each.count) + sized(9, each.raw_data)) == each.values);
    CHECK(elements_of(each.typed + head(each.type, each.count)) == each.values);
  }
}

TEST_CASE("data that does not fit the shape is an error, never a read past its end") {
  CHECK(elements_of(head(1, 2) + sized(9, raw({1.F}))) == "tensor w holds 4 bytes, but its shape needs 8");
  CHECK(elements_of(head(1, 1) + fixed(4, 1) + fixed(4, 2)) == "tensor w holds 8 bytes, but its shape needs 4");
  CHECK(elements_of(head(1, 1) + varint(7, 1)) == "tensor w holds 0 bytes, but its shape needs 4");
  CHECK(elements_of(head(1, -1)) == "tensor w has a negative dimension, or a size that overflows");
  CHECK(elements_of(head(1, INT64_MAX) + varint(1, 2)) ==
        "tensor w has a negative dimension, or a size that overflows");
  CHECK(elements_of(head(99, 1) + sized(9, "x")) == "tensor w does not hold numbers of a known type");
  CHECK(elements_of(head(7, 2000) + sized(7, std::string(2000, '\xff'))) == "tensor w holds a badly encoded number");
  CHECK(elements_of(head(1, INT64_MAX) + varint(1, 2) + varint(1, 0)).empty());
}

TEST_CASE("raw data is a view of the file, and its last occurrence wins") {
  const schema::Model model = with_tensor(head(2, 1) + sized(9, "a") + sized(9, "b"));
  const wire::Bytes data = *model.data(only_tensor);
  CHECK(data.text() == "b");
  CHECK(data.span().data() == &model.file().span().back());
}

TEST_CASE("a tensor's dimensions, strings and remarks are read") {
  const schema::Model model = with_tensor(sized(1, varints({1, 2})) + head(8, 1) + sized(6, "a") + sized(6, "") +
                                          sized(12, "doc") + entry(16, "k", "v"));
  CHECK(model.tensor(only_tensor).dims == schema::Sizes{1, 2, 1});
  CHECK(model.tensor(only_tensor).doc == "doc");
  CHECK(join(model.strings(only_tensor), "|") == "a|");
  CHECK(model.tensor_metadata(only_tensor) == std::vector<schema::Property>{{"k", "v"}});
}

TEST_CASE("a tensor is external only if its data_location says so") {
  const std::string place =
      entry(13, "location", "w.bin") + entry(13, "offset", "8589934592") + entry(13, "length", "4");
  const schema::Model model = with_tensor(place + varint(14, 1));
  const schema::ExternalRange range = model.tensor(only_tensor).external;
  CHECK(concat(range.location, ' ', range.offset, ' ', *range.length) == "w.bin 8589934592 4");
  CHECK(held(with_tensor(place)).tensor(only_tensor).storage == schema::Storage::none);
  CHECK(held(with_tensor(place + varint(14, 1) + varint(14, 5))).tensor(only_tensor).storage ==
        schema::Storage::external);
  for (const char* number : {"-1", "1e3", "", "99999999999999999999"})
    CHECK(held(with_tensor(entry(13, "offset", number) + varint(14, 1))).tensor(only_tensor).external.malformed);
}

TEST_CASE("an initializer reads alike wherever its long field stands, and its data lies in the file") {
  const std::string small = raw({1.5F, -2.F});
  const std::string large(4000, '\x01');
  const std::string doc(1500, 'd');
  for (const int payload_field : {9, 4}) {
    for (const std::string& payload : {small, large}) {
      std::vector<std::string> parts{head(1, std::ssize(payload) / 4), sized(8, "w"), sized(12, doc),
                                     sized(payload_field, payload)};
      std::ranges::sort(parts);
      do {
        const schema::Model model = with_tensor(join(parts, ""));
        const schema::Tensor tensor = model.tensor(only_tensor);
        CHECK((tensor.name == "w" && tensor.doc == doc && tensor.bytes() == payload.size()));
        const wire::Bytes data = *model.data(only_tensor);
        CHECK(data.text().data() == model.file().text().data() + model.file().text().find(payload));
        CHECK(data.text() == payload);
        CHECK(model.data_to_read(only_tensor, tensor)->text() == payload);
      } while (std::ranges::next_permutation(parts).found);
    }
  }
}

TEST_CASE("weights are initializers, sparse ones and the tensors of Constant nodes") {
  using namespace edit;
  GraphBuilder body;
  body.initializer("inner", zero_tensor({5}, ElementType::int4));
  GraphBuilder graph;
  graph.node("Constant", {}, {"c"}, {{"value", zero_tensor({2, 3})}})
      .node("ConstantOfShape", {"s"}, {"f"}, {{"value", zero_tensor({1})}})
      .node({.op = "Constant",
             .inputs = {},
             .outputs = {"m"},
             .attributes = {{"value", zero_tensor({1})}},
             .domain = "my"})
      .node("If", {"b"}, {}, {{"then_branch", body}})
      .initializer("scalar", zero_tensor({}))
      .initializer("s", int64_tensor({1}, {4}))
      .initializer(sparse_tensor("sparse", {100, 100}, zero_tensor({2}), {3, 7}));
  const schema::Model model = open(graph);
  const auto describe = [&](TensorId id) {
    const schema::Weight weight = describe_weight(model, id);
    return concat(weight_name(model, weight), ' ', weight.holds_parameters() ? weight.elements : 0, ' ', weight.bytes);
  };
  CHECK(join(weight_ids(model), ", ", describe) == "c 6 24, scalar 0 4, s 0 8, sparse 2 24, inner 5 3");
}

}  // namespace
}  // namespace onnxlens::test::fields
