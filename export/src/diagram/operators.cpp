#include "operators.hpp"

#include <algorithm>

#include "captions.hpp"
#include "edges.hpp"
#include "ends.hpp"

namespace onnxlens::exporter::drawing {

Diagram draw_operators(const Network& network, const Selection& selection) {
  const analysis::DataGraph& graph = network.graph();
  Sketch sketch{network, selection};
  IdVector<ScopeId, BoxId> frames(graph.scopes().size(), no<BoxId>);
  const auto frame_of = [&](ScopeId scope) {
    if (scope == analysis::main_scope || exists(frames[scope])) return frames[scope];
    const VertexId holder = graph.scope(scope).holder;
    if (network.model().bodies(graph[holder].node).size() < 2) return frames[scope] = sketch.box_of(holder);
    Box frame = body_frame(network, scope);
    frame.parent = sketch.box_of(holder);
    return frames[scope] = sketch.add(std::move(frame));
  };
  for (const VertexId id : graph.vertices()) {
    if (graph[id].kind != analysis::VertexKind::node || !selection[id]) continue;
    const bool is_open = std::ranges::any_of(graph.inside(id), [&](VertexId inner) { return selection[inner]; });
    Box box = is_open ? holder_frame(network, id) : operator_box(network, id);
    box.parent = frame_of(graph[id].scope);
    sketch.place(id, sketch.add(std::move(box)));
  }
  std::vector<Link> links = sketch.links();
  add_ends(sketch, links, Folding::none);
  add_edges(sketch, links, true);
  sketch.list_nodes();
  mark_main_paths(sketch.diagram());
  return std::move(sketch.diagram());
}

}  // namespace onnxlens::exporter::drawing
