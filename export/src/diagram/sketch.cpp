#include "sketch.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

namespace onnxlens::exporter::drawing {

using analysis::DataGraph;
using analysis::VertexKind;

namespace {

/// How often each scope runs, as far as that adds to the count of multiply-accumulates.
IdVector<ScopeId, double> runs_of_scopes(const Network& network) {
  const DataGraph& graph = network.graph();
  IdVector<ScopeId, double> once(graph.scopes().size());
  for (const VertexId id : graph.vertices()) once[graph[id].scope] += network.work(id).macs;
  IdVector<ScopeId, double> runs(once.size(), 1);
  for (const ScopeId id : graph.scopes()) {
    const VertexId holder = graph.scope(id).holder;
    if (!exists(holder)) continue;
    const bool loops = graph[holder].role == analysis::Role::loop && once[id] > 0;
    runs[id] = runs[graph[holder].scope] * (loops ? network.work(holder).macs / once[id] : 1);
  }
  return runs;
}

}  // namespace

class Sketch::Linker {
 public:
  explicit Linker(const Sketch& sketch) : sketch_(sketch), graph_(sketch.network_.graph()) {}

  std::vector<Link> run() {
    for (std::size_t at = 0; at < graph_.vertices().size(); ++at) {
      const auto reader = to_id<VertexId>(at);
      if (is_open(reader)) {
        link_frame(reader);
        continue;
      }
      for (const Use& use : graph_.uses(reader)) link(use, reader);
      at += graph_.inside(reader).size();
    }
    for (const analysis::BackEdge& edge : graph_.back_edges()) {
      if (exists(sketch_.box_of(edge.reader)) && exists(sketch_.box_of(edge.use.source)))
        link(edge.use, edge.reader, true);
    }
    return std::move(links_);
  }

 private:
  using Port = std::pair<VertexId, ValueId>;

  [[nodiscard]] bool is_open(VertexId vertex) const {
    const BoxId box = sketch_.box_of(vertex);
    return exists(box) && sketch_.diagram_.boxes[box].kind == BoxKind::frame;
  }

  static std::uint64_t key_of(const Use& use) {
    return std::uint64_t{to_index(use.source)} << 32 | to_index(use.value);
  }

  /// An edge goes to the frame itself only if nothing inside it takes that value.
  void link_frame(VertexId holder) {
    const IdRange<VertexId> inside = graph_.inside(holder);
    for (const VertexId inner : inside) {
      for (const Use& use : graph_.uses(inner)) {
        if (!inside.contains(use.source)) taken_in_[key_of(use)] = holder;
      }
    }
    for (const Use& use : graph_.uses(holder)) {
      const auto taken = taken_in_.find(key_of(use));
      if ((taken == taken_in_.end() || taken->second != holder) && sketch_.is_selected(use.source)) link(use, holder);
    }
    for (const ScopeId scope : graph_.scopes_in(holder)) {
      for (const Use& result : graph_.scope(scope).results) {
        results_.emplace(Port{holder, graph_.model().wiring().output(graph_[holder].node, result.port)}, result);
      }
    }
  }

  void link(const Use& use, VertexId reader, bool is_back = false) {
    const Place& to = sketch_.places_[reader];
    const BoxId from = sketch_.box_of(use.source);
    if (to.copied.contains(from)) return;
    if (!exists(to.box) && !exists(from) && !sketch_.is_selected(reader)) return;
    const ValueId named = graph_[reader].kind == VertexKind::output ? graph_[reader].value : use.value;
    link_from(use, {from, to.box, use.source, use.value, named, is_back, to.follows_copy});
  }

  /// What an open holder gives comes from the boxes inside it. The link keeps the value's outer name.
  void link_from(const Use& use, Link link) {
    const auto [first, last] = results_.equal_range({use.source, use.value});
    for (auto result = first; result != last; ++result) link_from(result->second, link);
    if (first != last) return;
    link.from = sketch_.box_of(use.source);
    if (link.from != link.to || (!exists(link.from) && graph_[use.source].kind == VertexKind::input))
      links_.push_back(link);
  }

  const Sketch& sketch_;
  const DataGraph& graph_;
  std::unordered_map<std::uint64_t, VertexId> taken_in_;  // The latest frame inside which a port is read.
  std::multimap<Port, Use> results_;
  std::vector<Link> links_;
};

Sketch::Sketch(const Network& network, const Selection& selection)
    : network_(network), selection_(selection), places_(network.graph().vertices().size()) {}

void Sketch::place(VertexId vertex, BoxId box) { places_[vertex].box = box; }

void Sketch::place_copy(VertexId vertex, VertexId twin, BoxId frame, bool is_parallel) {
  places_[vertex] = {box_of(twin), {to_index(frame), diagram_.boxes.size()}, !is_parallel};
}

std::vector<Link> Sketch::links() const { return Linker{*this}.run(); }

void Sketch::list_nodes() {
  const DataGraph& graph = network_.graph();
  const IdRange<NodeId> main_nodes = network_.model().graph().nodes;
  const IdVector<ScopeId, double> runs = runs_of_scopes(network_);
  IdVector<NodeId, bool> listed(main_nodes.size());
  const auto list = [&](Box& box, NodeId node) {
    box.nodes.push_back(node);
    if (main_nodes.contains(node)) listed[node] = true;
  };
  for (const VertexId vertex : graph.vertices()) {
    if (!exists(box_of(vertex))) continue;
    Box& box = diagram_.boxes[box_of(vertex)];
    if (exists(graph[vertex].node)) list(box, graph[vertex].node);
    for (const analysis::Mark& mark : graph.marks(vertex)) list(box, mark.node);
    box.parameters += network_.work(vertex).parameters;
    box.macs += network_.work(vertex).macs * runs[graph[vertex].scope];
  }
  for (const NodeId node : main_nodes) {
    if (!listed[node]) diagram_.hidden.push_back(node);
  }
}

}  // namespace onnxlens::exporter::drawing
