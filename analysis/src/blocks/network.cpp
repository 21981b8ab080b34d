#include <onnxlens/analysis/cost.hpp>
#include <onnxlens/analysis/network.hpp>
#include <utility>

namespace onnxlens::analysis {
namespace {

/// Inside a function, weights differ from call to call, so they are known by their shapes alone.
double parameters_read(const Network& network, VertexId vertex) {
  double parameters = 0;
  const std::size_t ports = network.model().wiring().inputs(network.graph()[vertex].node).size();
  for (std::uint32_t port = 0; port < ports; ++port) {
    const Fact& fact = network.input(vertex, port);
    if (fact.from_data || fact.shape.empty() || !schema::is_floating(fact.type)) continue;
    parameters += static_cast<double>(fact.shape.product().constant_or(0));
  }
  return parameters;
}

}  // namespace

Network::Network(schema::Model model, Shapes shapes, DataGraph::Keep keep)
    : model_(std::move(model)),
      shapes_(std::move(shapes)),
      roles_(model_),
      graph_(model_, roles_, keep),
      work_(graph_.vertices().size()) {
  for (const ScopeId id : graph_.scopes()) {
    const Scope& scope = graph_.scope(id);
    if (id == main_scope) {
      scopes_.push_back(shapes_);
    } else {
      const ShapeScope around = scopes_[graph_[scope.holder].scope];
      scopes_.push_back(exists(model_.graph(scope.graph).owner) ? around : around.call(graph_[scope.holder].node));
    }
  }
  const Costs costs = count_costs(model_, shapes_);
  for (const VertexId id : graph_.vertices()) {
    const Vertex& vertex = graph_[id];
    if (!exists(vertex.node)) continue;
    const Cost& cost = costs.nodes[vertex.node];
    work_[id] = {static_cast<double>(cost.parameters), static_cast<double>(cost.macs)};
    if (!exists(model_.graph(graph_.scope(vertex.scope).graph).function)) continue;
    work_[id] = {parameters_read(*this, id), static_cast<double>(costs.macs_in(scopes_[vertex.scope], vertex.node))};
  }
}

}  // namespace onnxlens::analysis
