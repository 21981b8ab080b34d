#include <onnxlens/export/describe.hpp>

#include "support/models.hpp"

namespace onnxlens::exporter {
namespace {

std::string shown(const edit::AttributeSpec& attribute) {
  const schema::Model model = test::open(edit::GraphBuilder{}.node("Op", {}, {}, {attribute}));
  return attribute_text(model, model.attribute(model.attributes(NodeId{0})[0]));
}

TEST_CASE("each kind of attribute has a short text") {
  using namespace edit;
  CHECK(shown({"a", 0.2F}) == "0.2");
  CHECK(shown({"a", -1}) == "-1");
  CHECK(shown({"a", "SAME\x1b"}) == "\"SAME\\x1b\"");
  CHECK(shown({"a", Integers{1, 2}}) == "[1, 2]");
  CHECK(shown({"a", Integers(2000, 7)}) == "[7, 7, 7, 7, 7, 7, 7, 7, 7, 7, … 1,990 more]");
  CHECK(shown({"a", int64_tensor({2}, {1, -1})}) == "int64 [1, -1]");
  CHECK(shown({"a", float_tensor({}, {0.5F})}) == "float32 0.5");
  CHECK(shown({"a", zero_tensor({64, 3})}) == "float32 64×3");
  CHECK(shown({"a", external_tensor(ElementType::float32, {2}, "w.bin")}) == "float32 2");
  CHECK(shown({"a", GraphBuilder{}.node("Relu", {"x"}, {"y"})}) == "graph of 1 node");
  CHECK(shown({"a", tensor_type(ElementType::int8, {"past + 1", -1, "4", 4})}) == "int8 (past + 1)×?×\"4\"×4");
}

}  // namespace
}  // namespace onnxlens::exporter
