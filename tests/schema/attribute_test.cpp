#include "encoded.hpp"

namespace onnxlens::test::fields {
namespace {

using schema::AttributeKind;
constexpr AttributeId only_attribute{0};

TEST_CASE("each kind of attribute is known from its declared type or, as in IR 1, from its value") {
  struct Case {
    int declared;
    std::string value;
    std::string_view name;
  };
  const std::vector<Case> cases{
      {1, fixed(2, 1), "float"},
      {2, varint(3, 1), "int"},
      {3, sized(4, ""), "string"},
      {4, sized(5, ""), "tensor"},
      {5, sized(6, ""), "graph"},
      {6, fixed(7, 1), "floats"},
      {7, varint(8, 1), "ints"},
      {8, sized(9, ""), "strings"},
      {9, sized(10, ""), "tensors"},
      {10, sized(11, ""), "graphs"},
      {11, sized(22, ""), "sparse_tensor"},
      {12, sized(23, ""), "sparse_tensors"},
      {13, sized(14, ""), "type_proto"},
      {14, sized(15, ""), "type_protos"},
  };
  for (const Case& each : cases) {
    for (const std::string& encoded : {each.value, varint(20, each.declared), each.value + varint(20, each.declared)}) {
      const schema::Model model = with_attribute(encoded);
      const schema::Attribute attribute = model.attribute(only_attribute);
      CHECK(to_string(attribute.kind) == each.name);
      CHECK(attribute.kind_is_declared == (encoded != each.value));
    }
  }
  CHECK(held(with_attribute(varint(3, 1) + varint(20, 77))).attribute(only_attribute).kind == AttributeKind::unknown);
}

TEST_CASE("scalars, references and doc strings are read") {
  const schema::Model model = with_attribute(sized(1, "a") + fixed(2, 0.25F) + varint(3, 1) + varint(3, INT64_MIN) +
                                             sized(4, "text") + sized(21, "outer") + sized(13, "doc"));
  const std::optional<schema::Attribute> attribute = model.attribute(NodeId{0}, "a");
  REQUIRE(attribute);
  CHECK(attribute->number == 0.25F);
  CHECK(attribute->integer == INT64_MIN);
  CHECK(concat(attribute->text, attribute->reference, attribute->doc) == "textouterdoc");
  CHECK(std::popcount(attribute->kinds_present) == 3);
  CHECK_FALSE(model.attribute(NodeId{0}, "b"));
}

TEST_CASE("packed and unpacked numbers mix in one list") {
  const schema::Model model = with_attribute(varint(8, -1) + sized(8, varints({2, 300})) + sized(8, "") + varint(8, 4) +
                                             sized(7, raw({1.5F, 2.5F})) + fixed(7, 3.5F) + sized(7, raw({4.5F})));
  CHECK(join(model.attribute(only_attribute).integers, " ") == "-1 2 300 4");
  CHECK(join(model.attribute(only_attribute).numbers, " ") == "1.5 2.5 3.5 4.5");
}

TEST_CASE("a single tensor or graph that occurs twice is merged, and a list is not") {
  const schema::Model tensor =
      with_attribute(sized(5, varint(1, 2)) + sized(1, "value") + sized(5, varint(1, 3) + varint(2, 1)));
  REQUIRE(tensor.attribute(only_attribute).tensors.size() == 1);
  CHECK(tensor.tensor(TensorId{0}).dims == schema::Sizes{2, 3});

  const std::string node = sized(1, sized(4, "A"));
  const schema::Model graph = with_attribute(sized(6, node) + varint(20, 5) + sized(6, node));
  REQUIRE(graph.attribute(only_attribute).graphs.size() == 1);
  CHECK(graph.graph(GraphId{1}).nodes.size() == 2);

  CHECK(held(with_attribute(sized(11, node) + sized(11, node))).attribute(only_attribute).graphs.size() == 2);
  CHECK(held(with_attribute(sized(10, "") + sized(10, ""))).attribute(only_attribute).tensors.size() == 2);
  CHECK(held(with_attribute(sized(23, "") + sized(23, ""))).attribute(only_attribute).tensors.size() == 2);
  CHECK(held(with_attribute(sized(15, "") + sized(15, ""))).attribute(only_attribute).types.size() == 2);
}

TEST_CASE("a value of another kind than the declared one is checked but not indexed") {
  const schema::Model model = with_attribute(varint(20, 2) + sized(6, sized(1, sized(4, "A"))) + sized(5, ""));
  CHECK(model.graphs().size() == 1);
  CHECK(model.tensors().empty());
  CHECK_FALSE(try_read(sized(7, sized(1, sized(5, varint(20, 2) + sized(6, "\x0a\x05"))))).ok());
}

}  // namespace
}  // namespace onnxlens::test::fields
