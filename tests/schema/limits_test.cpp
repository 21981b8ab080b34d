#include <onnxlens/schema/onnx_proto.hpp>
#include <string>

#include "support/models.hpp"

namespace onnxlens::schema {
namespace {

using edit::GraphBuilder;
using edit::ModelBuilder;

/// The message of the refusal; empty if the model opens.
std::string refusal(std::string bytes, const Limits& limits = {}) {
  const Result<Model> model = onnx::read(wire::Bytes::owning(std::move(bytes)), {limits});
  if (model) return {};
  CHECK(model.error().kind == ErrorKind::limit);
  return model.error().message();
}

std::string times(std::size_t count, std::string_view bytes) {
  std::string all;
  while (count-- > 0) all += bytes;
  return all;
}

TEST_CASE("rank 64 opens and 65 does not, wherever the shape stands") {
  for (const std::size_t rank : {64, 65}) {
    const edit::Integers sizes(rank, 1);
    const edit::TypeSpec type = edit::tensor_type(ElementType::float32, edit::Dims(rank));
    const edit::SparseSpec sparse = edit::sparse_tensor("s", sizes, edit::float_tensor({1}, {1}), {0});
    for (const GraphBuilder& graph :
         {GraphBuilder{}.input("x", type), GraphBuilder{}.value_info("x", edit::sequence_type(type)),
          GraphBuilder{}.initializer("w", edit::zero_tensor(sizes)), GraphBuilder{}.initializer(sparse),
          GraphBuilder{}.node("Optional", {}, {"y"}, {{"type", type}}),
          GraphBuilder{}.node("Constant", {}, {"y"}, {{"value", edit::zero_tensor(sizes)}})}) {
      const std::string bytes = ModelBuilder{graph}.encoded();
      CHECK((refusal(bytes).find("--max-rank") != std::string::npos) == (rank == 65));
      CHECK(refusal(bytes, {.max_rank = 65}).empty());
    }
  }
}

TEST_CASE("the limit on nodes is exact, and a low one leaves the other entries alone") {
  GraphBuilder graph;
  for (const char* name : {"a", "b", "c"}) graph.initializer(name, edit::zero_tensor({1})).input(name, {1});
  graph.node("Sum", {"a", "b", "c"}, {"s"}).node("Relu", {"s"}, {"y"});
  CHECK(refusal(ModelBuilder{graph}.encoded(), {.max_nodes = 2}).empty());
  CHECK(refusal(ModelBuilder{graph}.encoded(), {.max_nodes = 1}) ==
        "has more than 1 nodes (--max-nodes raises the limit)");
}

TEST_CASE("floods of tiny entries are refused") {
  namespace proto = onnx::proto;
  const auto in = [](wire::Tag tag, const std::string& payload) { return wire::Writer{}.text(tag, payload).take(); };
  const auto flood = [&](wire::Tag tag) { return times(250'000, in(tag, {})); };
  const auto in_graph = [&](const std::string& fields) { return in(proto::model::graph, fields); };
  const auto in_node = [&](const std::string& fields) { return in_graph(in(proto::graph::node, fields)); };
  for (const std::string& bytes :
       {flood(proto::model::opset_import), flood(proto::model::metadata_props), flood(proto::model::graph),
        flood(proto::model::functions), in(proto::model::configuration, flood(proto::configuration::device)),
        in(proto::model::functions, flood(proto::function::attribute)), in_graph(flood(proto::graph::initializer)),
        in_graph(flood(proto::graph::value_info)), in_graph(flood(proto::graph::quantization_annotation)),
        in_graph(in(proto::graph::input, flood(proto::value_info::metadata_props))), in_node(flood(proto::node::input)),
        in_node(flood(proto::node::metadata_props)), in_node(flood(proto::node::attribute)),
        in_node(in(proto::node::attribute, flood(proto::attribute::type_protos))),
        in_node(in(proto::node::attribute, flood(proto::attribute::graphs)))}) {
    CHECK(refusal(in_graph({}) + bytes, {.max_nodes = 100'000}).find("--max-nodes") != std::string::npos);
  }
}

TEST_CASE("names that deep bodies read count once for each level") {
  const auto nested = [](int levels) {
    GraphBuilder graph;
    graph.node("Sum", edit::Names(10'000, "x"), {"y"});
    for (int level = 0; level < levels; ++level) graph = GraphBuilder{}.node("If", {}, {}, {{"then_branch", graph}});
    return ModelBuilder{graph}.encoded();
  };
  CHECK(refusal(nested(10), {.max_nodes = 100'000}).empty());
  CHECK(refusal(nested(11), {.max_nodes = 100'000}).find("nested graphs") != std::string::npos);
}

}  // namespace
}  // namespace onnxlens::schema
