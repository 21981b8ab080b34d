#pragma once

#include <onnxlens/analysis/data_graph.hpp>
#include <onnxlens/analysis/roles.hpp>
#include <onnxlens/analysis/shapes.hpp>

namespace onnxlens::analysis {

/// What a part of a model costs, with assumed sizes for dynamic dimensions.
struct Work {
  double parameters = 0;
  double macs = 0;

  Work& operator+=(const Work& other) {
    parameters += other.parameters;
    macs += other.macs;
    return *this;
  }
};

/// The data-carrying graph with its shapes and costs: all that blocks and diagrams know of a model.
class Network {
 public:
  Network(schema::Model model, Shapes shapes, DataGraph::Keep keep = DataGraph::Keep::data);
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;

  [[nodiscard]] const schema::Model& model() const { return model_; }
  [[nodiscard]] const Roles& roles() const { return roles_; }
  [[nodiscard]] const DataGraph& graph() const { return graph_; }
  [[nodiscard]] const Shapes& shapes() const { return shapes_; }

  [[nodiscard]] ShapeScope shapes_around(VertexId vertex) const { return scopes_[graph_[vertex].scope]; }
  /// A value as the scope of `vertex` sees it.
  [[nodiscard]] const Fact& fact(VertexId vertex, ValueId value) const { return scopes_[graph_[vertex].scope][value]; }
  [[nodiscard]] const Fact& fact(const Use& use) const { return fact(use.source, use.value); }
  [[nodiscard]] const Fact& input(VertexId vertex, std::size_t port) const {
    return fact(vertex, model_.wiring().input(graph_[vertex].node, port));
  }
  /// The first output of a node, or the value of an input or output of the model.
  [[nodiscard]] const Fact& output(VertexId vertex) const {
    const Vertex& at = graph_[vertex];
    return fact(vertex, exists(at.node) ? model_.wiring().output(at.node) : at.value);
  }
  /// With the weights that reach it through hidden nodes, and with all that a holder holds.
  [[nodiscard]] const Work& work(VertexId vertex) const { return work_[vertex]; }

 private:
  schema::Model model_;
  Shapes shapes_;
  Roles roles_;
  DataGraph graph_;
  IdVector<ScopeId, ShapeScope> scopes_;
  IdVector<VertexId, Work> work_;
};

}  // namespace onnxlens::analysis
