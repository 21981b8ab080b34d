#include "support/models.hpp"

namespace onnxlens::edit {

TEST_CASE("the builder writes attributes of all fourteen kinds") {
  const TensorSpec dense = float_tensor({1}, {2});
  const SparseSpec sparse = sparse_tensor("s", {4}, dense, {3});
  const TypeSpec type = tensor_type(ElementType::int8, {"n"});
  const GraphBuilder body{"body"};
  GraphBuilder graph;
  graph.node("Any", {}, {"y"},
             {{"a", 0.5F},
              {"b", 7},
              {"c", "text"},
              {"d", dense},
              {"e", body},
              {"f", Numbers{1, 2}},
              {"g", Integers{1, 2}},
              {"h", Names{"x", "y"}},
              {"i", std::vector{dense, dense}},
              {"j", std::vector{body, body}},
              {"k", sparse},
              {"l", std::vector{sparse, sparse}},
              {"m", type},
              {"n", std::vector{type, type}}});
  const schema::Model model = test::open(graph);
  const IdRange<AttributeId> attributes = model.attributes(NodeId{0});
  REQUIRE(attributes.size() == 14);
  // They stand in the order of AttributeProto.AttributeType, which starts at 1.
  for (std::size_t at = 0; at < attributes.size(); ++at) {
    const schema::Attribute attribute = model.attribute(attributes[at]);
    CHECK(static_cast<std::size_t>(attribute.kind) == at + 1);
    CHECK(attribute.kinds_present == 1U << (at + 1));
  }
  CHECK(model.attribute(attributes[8]).tensors.size() == 2);
  CHECK(model.attribute(attributes[9]).graphs.size() == 2);
  CHECK(model.attribute(attributes[13]).types.size() == 2);
}

}  // namespace onnxlens::edit
