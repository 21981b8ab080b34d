#include <onnxlens/analysis/shapes.hpp>

#include "support/models.hpp"

namespace onnxlens::analysis {
namespace {

using edit::GraphBuilder;

std::string shape_of_y(const schema::Model& model, const ShapeOptions& options = {}) {
  const Result<Shapes> shapes = infer_shapes(model, options);
  return shapes ? to_string((*shapes)[model.wiring().find("y")].shape) : shapes.error().message();
}

/// Each function but the first calls the one before it twice.
schema::Model doubling_functions(int levels, const std::string& leaf) {
  GraphBuilder graph;
  graph.input("x", {"n"}).node({concat("F", levels), {"x"}, {"y"}, {}, "", "local"});
  edit::ModelBuilder model{graph};
  model.opset("local", 1).function({"local", "F0", {"a"}, {"b"}, {{leaf, {"a"}, {"b"}}}});
  for (int level = 1; level <= levels; ++level) {
    const std::string inner = concat("F", level - 1);
    model.function({"local",
                    concat("F", level),
                    {"a"},
                    {"c"},
                    {{inner, {"a"}, {"b"}, {}, "", "local"}, {inner, {"b"}, {"c"}, {}, "", "local"}}});
  }
  return test::open(model);
}

}  // namespace

TEST_CASE("a slice of a position table that is added to the rows has their number") {
  GraphBuilder graph;
  graph.input("x", {"sequence"}).input("table", {512}).initializer("zero", edit::int64_tensor({1}, {0}));
  graph.node("Shape", {"x"}, {"n"}).node("Slice", {"table", "zero", "n"}, {"y"});
  CHECK(shape_of_y(test::open(graph)) == "min(sequence, 512)");
  CHECK(shape_of_y(test::open(graph.node("Add", {"x", "y"}, {"z"}))) == "sequence");
}

TEST_CASE("a contradiction names the node and both shapes, and inference goes on") {
  GraphBuilder graph;
  graph.input("a", {2, 3}).input("b", {4, 3}).node("Relu", {"a"}, {"r"}).node("Add", {"r", "b"}, {"s"});
  const schema::Model model = test::open(graph.node("Relu", {"b"}, {"y"}));
  const Shapes shapes = *infer_shapes(model);
  REQUIRE(shapes.contradictions().size() == 1);
  CHECK(shapes.contradictions()[0].node == NodeId{1});
  CHECK(shapes.contradictions()[0].message == "cannot broadcast 2×3 with 4×3");
  CHECK(shape_of_y(model) == "4×3");
}

TEST_CASE("an unknown operator has the declared shape, and an inferred shape wins over a declared one") {
  GraphBuilder graph;
  graph.input("x", {"batch", 3}).node("Mystery", {"x"}, {"m"}).node("Relu", {"m"}, {"y"});
  graph.value_info("m", edit::tensor_type(schema::ElementType::float32, {"batch", 8})).output("y", {1, 8});
  CHECK(shape_of_y(test::open(graph)) == "batch×8");
  CHECK(shape_of_y(test::open(graph), {.fresh = true}) == "?");
}

TEST_CASE("bindings reach every input, and one that names nothing lists the names") {
  GraphBuilder graph;
  graph.input("x", {"batch", "?"}).input("z", {"batch", "?"}).node("Concat", {"x", "z"}, {"y"}, {{"axis", 1}});
  const schema::Model model = test::open(graph);
  CHECK(shape_of_y(model) == "batch×(x[1] + z[1])");
  CHECK(shape_of_y(model, {.dims = *parse_dim_bindings("z[1]=4"), .shapes = {*parse_shape_binding("x=2,3")}}) == "2×7");
  CHECK(shape_of_y(model, {.dims = {{"n", 1}}}).ends_with("there are: batch, x[1], z[1]"));
  CHECK_FALSE(parse_shape_binding("x=2x-1").ok());
}

TEST_CASE("calls share a scope unless a size arises inside, and too many are refused") {
  CHECK(shape_of_y(doubling_functions(20, "Relu")) == "n");
  CHECK(infer_shapes(doubling_functions(40, "Relu")).error().kind == ErrorKind::limit);
  CHECK(shape_of_y(doubling_functions(1, "NonZero")) == "2×?1");
  CHECK(infer_shapes(doubling_functions(1, "NonZero"))->symbols().size() == 3);
}

TEST_CASE("inference goes on without an external constant") {
  GraphBuilder graph;
  graph.input("x", {6}).initializer("s", edit::external_tensor(schema::ElementType::int64, {2}, "gone.bin"));
  CHECK(shape_of_y(test::open(graph.node("Reshape", {"x", "s"}, {"y"}))) == "?×?");
}

}  // namespace onnxlens::analysis
