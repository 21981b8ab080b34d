#include <algorithm>
#include <vector>

#include "support/models.hpp"

namespace onnxlens::test {
namespace {

using edit::GraphBuilder;

std::vector<std::uint32_t> indices(std::span<const NodeId> nodes) {
  std::vector<std::uint32_t> list;
  for (const NodeId node : nodes) list.push_back(to_index(node));
  return list;
}

TEST_CASE("unsorted nodes are ordered producers first") {
  GraphBuilder graph;
  graph.input("x", {2}).node("Relu", {"t"}, {"y"}).node("Relu", {"x"}, {"t"}).output("y");
  const schema::Model model = open(graph);
  CHECK_FALSE(model.wiring().is_sorted(main_graph));
  CHECK_FALSE(exists(model.wiring().node_on_cycle(main_graph)));
  CHECK(indices(model.wiring().order(main_graph)) == std::vector<std::uint32_t>{1, 0});
}

TEST_CASE("a cycle is reported and every node still has a place") {
  GraphBuilder graph;
  graph.input("x", {2}).node("Add", {"x", "y"}, {"t"}).node("Relu", {"t"}, {"y"}).output("y");
  const schema::Model model = open(graph);
  CHECK(exists(model.wiring().node_on_cycle(main_graph)));
  CHECK(model.wiring().order(main_graph).size() == 2);
}

TEST_CASE("a body's use of an outer value is a capture of the node that holds it") {
  GraphBuilder body;
  body.node("Relu", {"x"}, {"r"}).output("r");
  GraphBuilder graph;
  graph.input("x", {2}).input("c", {}, edit::ElementType::boolean);
  graph.node("If", {"c"}, {"y"}, {{"then_branch", body}, {"else_branch", body}}).output("y");
  const schema::Model model = open(graph);
  const schema::Wiring& wiring = model.wiring();
  REQUIRE(wiring.captures(NodeId{0}).size() == 1);
  CHECK(wiring.captures(NodeId{0})[0] == wiring.find("x"));
  CHECK(indices(wiring.consumers(wiring.find("x"))) == std::vector<std::uint32_t>{0, 1, 2});
  CHECK(model.path_to(NodeId{2})[0].attribute == "else_branch");
}

}  // namespace
}  // namespace onnxlens::test
