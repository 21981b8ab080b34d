// What simplify must leave alone, and the shape of what it makes. tests/peers compares the results.
#include "plans.hpp"

namespace onnxlens::edit {
namespace {

schema::Model simplified(const ModelBuilder& built, const SimplifyOptions& options = {}) {
  Plan plan = test::plan_of(built.encoded());
  const Result<Simplified> result = simplify(plan, options);
  REQUIRE_MESSAGE(result.ok(), result.error().message());
  schema::Model model = test::saved_model(plan);
  CHECK(model.file().size() <= built.encoded().size());
  return model;
}

std::string left_of(const GraphBuilder& graph) { return test::operators_in(simplified(ModelBuilder{graph})); }

GraphBuilder conv_then_norm(std::int64_t training) {
  GraphBuilder graph;
  graph.input("x", {"n", 1, 4}).initializer("w", float_tensor({2, 1, 1}, {1, 2}));
  graph.initializer("scale", float_tensor({2}, {4, 9})).initializer("shift", float_tensor({2}, {1, -1}));
  graph.initializer("mean", float_tensor({2}, {3, 5})).initializer("variance", float_tensor({2}, {3, 8}));
  graph.node("Conv", {"x", "w"}, {"c"});
  graph.node("BatchNormalization", {"c", "scale", "shift", "mean", "variance"},
             training != 0 ? Names{"y", "m", "v"} : Names{"y"}, {{"epsilon", 1.0F}, {"training_mode", training}});
  return graph.output("y", {"n", 2, 4});
}

/// Reshapes x, which is rows×columns×6, to a target made of its own sizes and constants.
GraphBuilder reshaping_to(const Names& parts, const Dims& result) {
  GraphBuilder graph;
  graph.input("x", {"rows", "columns", 6})
      .initializer("two", int64_tensor({1}, {2}))
      .initializer("three", int64_tensor({1}, {3}));
  graph.node("Shape", {"x"}, {"rows"}, {{"end", 1}}).node("Shape", {"x"}, {"columns"}, {{"start", 1}, {"end", 2}});
  graph.node("Mul", {"columns", "three"}, {"thrice"});
  return graph.node("Concat", parts, {"target"}, {{"axis", 0}})
      .node("Reshape", {"x", "target"}, {"y"})
      .output("y", result);
}

}  // namespace

TEST_CASE("a norm folds into the convolution by the formula of the standard") {
  const schema::Model model = simplified(ModelBuilder{conv_then_norm(0)}, {.passes = {"fuse_bn_into_conv"}});
  REQUIRE(test::operators_in(model) == "Conv");
  // scale / sqrt(variance + epsilon) is 2 and 3.
  CHECK(test::numbers_in(model, model.wiring().input(NodeId{0}, 1)) == std::vector<double>{2, 6});
  CHECK(test::numbers_in(model, model.wiring().input(NodeId{0}, 2)) == std::vector<double>{1 - 3 * 2, -1 - 5 * 3});
}

TEST_CASE("a norm stays if it trains, if the convolution is read elsewhere, or if a caller may feed a weight") {
  CHECK(left_of(conv_then_norm(1)) == "Conv BatchNormalization");
  CHECK(left_of(conv_then_norm(0).output("c", {"n", 2, 4})) == "Conv BatchNormalization");
  CHECK(left_of(conv_then_norm(0).input("mean", {2})) == "Conv BatchNormalization");
}

TEST_CASE("a computed target becomes a constant that keeps the dynamic sizes") {
  const schema::Model model =
      simplified(ModelBuilder{reshaping_to({"rows", "columns", "two", "three"}, {"rows", "columns", 2, 3})});
  REQUIRE(test::operators_in(model) == "Reshape");
  CHECK(test::numbers_in(model, model.wiring().input(NodeId{0}, 1)) == std::vector<double>{0, 0, 2, 3});
}

TEST_CASE("no -1 is put beside a size that may be zero") {
  CHECK(left_of(reshaping_to({"rows", "thrice", "two"}, {"rows", {}, 2})).ends_with("Concat Reshape"));
}

TEST_CASE("outputs keep their names") {
  GraphBuilder graph;
  graph.input("x", {2})
      .node("Relu", {"x"}, {"inner"})
      .node("Identity", {"inner"}, {"a"})
      .node("Identity", {"inner"}, {"b"});
  graph.node("Identity", {"x"}, {"c"}).output("a", {2}).output("b", {2}).output("c", {2});
  const schema::Model model = simplified(ModelBuilder{graph});
  CHECK(test::operators_in(model) == "Relu Identity Identity");
  CHECK(join(model.graph().outputs, " ", [&](DeclarationId id) { return model.declaration_name(id); }) == "a b c");
}

TEST_CASE("random nodes and unknown operators are not merged") {
  for (const std::string op : {"RandomNormalLike", "Bernoulli", "Mine", "Sin"}) {
    GraphBuilder graph;
    const std::string domain = op == "Mine" ? "my.ops" : "";
    graph.input("x", {2}).node({op, {"x"}, {"a"}, {}, "", domain}).node({op, {"x"}, {"b"}, {}, "", domain});
    graph.node("Sub", {"a", "b"}, {"y"}).output("y", {2});
    CHECK(simplified(ModelBuilder{graph}.opset("my.ops", 1)).nodes().size() == (op == "Sin" ? 2 : 3));
  }
}

TEST_CASE("a constant that would make the file grow is not stored, but may be passed through") {
  GraphBuilder graph;
  graph.initializer("shape", int64_tensor({2}, {100, 100}))
      .node("ConstantOfShape", {"shape"}, {"ones"}, {{"value", float_tensor({1}, {1})}});
  CHECK(left_of(GraphBuilder{graph}.output("ones", {100, 100})) == "ConstantOfShape");
  const schema::Model summed = simplified(ModelBuilder{graph.node("ReduceSum", {"ones"}, {"y"}).output("y", {1, 1})});
  CHECK(test::numbers_in(summed, summed.wiring().find("y")) == std::vector<double>{10000});
}

TEST_CASE("what the standard leaves undefined is not folded") {
  const auto left_of_binary = [](const std::string& op, const Integers& second) {
    GraphBuilder graph;
    graph.initializer("a", int64_tensor({1}, {INT64_MIN})).initializer("b", int64_tensor({1}, second));
    return left_of(graph.node(op, {"a", "b"}, {"y"}).output("y", {1}, ElementType::int64));
  };
  CHECK(left_of_binary("Div", {2}).empty());
  CHECK(left_of_binary("Div", {0}) == "Div");
  CHECK(left_of_binary("Div", {-1}) == "Div");
  CHECK(left_of_binary("Gather", {1}) == "Gather");
}

TEST_CASE("a body's own name does not capture the value that replaces an outer one") {
  GraphBuilder body{"body"};
  body.input("i", {}, ElementType::int64).input("go", {}, ElementType::boolean).input("x", {2});
  body.node("Identity", {"go"}, {"again"}).node("Add", {"x", "alias"}, {"sum"});
  body.output("again", {}, ElementType::boolean).output("sum", {2});
  GraphBuilder graph;
  graph.input("x", {2}).input("n", {}, ElementType::int64).node("Identity", {"x"}, {"alias"});
  const schema::Model model =
      simplified(ModelBuilder{graph.node("Loop", {"n", "", "x"}, {"y"}, {{"body", body}}).output("y", {2})});
  REQUIRE(test::operators_in(model) == "Loop");
  const NodeId add = model.graph(GraphId{1}).nodes[1];
  CHECK(model.wiring().input(add, 0) == model.wiring().inputs(GraphId{1})[2]);
  CHECK(model.wiring().input(add, 1) == model.wiring().inputs(main_graph)[0]);
}

TEST_CASE("a long chain needs no deep stack") {
  constexpr int length = 30'000;
  GraphBuilder graph;
  graph.input("t0", {2, 3, 4});
  for (int at = 0; at < length; ++at)
    graph.node("Transpose", {concat('t', at)}, {concat('t', at + 1)}, {{"perm", Integers{1, 2, 0}}});
  CHECK(left_of(graph.node("Relu", {concat('t', length)}, {"y"}).output("y", {2, 3, 4})) == "Relu");
}

}  // namespace onnxlens::edit
