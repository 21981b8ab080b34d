#include <onnxlens/analysis/network.hpp>
#include <utility>

namespace onnxlens::analysis {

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
}

}  // namespace onnxlens::analysis
