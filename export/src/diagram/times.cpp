#include "times.hpp"

#include <onnxlens/export/text.hpp>

namespace onnxlens::exporter::drawing {
namespace {

/// A node inside a closed body belongs to the box of the node that holds it.
IdVector<NodeId, BoxId> boxes_of_nodes(const Diagram& diagram, const schema::Model& model) {
  IdVector<NodeId, BoxId> boxes(model.nodes().size(), no<BoxId>);
  for (const BoxId id : diagram.boxes.ids()) {
    for (const NodeId node : diagram.boxes[id].nodes) boxes[node] = id;
  }
  for (const GraphId graph : model.graphs()) {
    const NodeId owner = model.graph(graph).owner;
    for (const NodeId node : exists(owner) ? model.graph(graph).nodes : IdRange<NodeId>{}) {
      if (!exists(boxes[node])) boxes[node] = boxes[owner];
    }
  }
  return boxes;
}

}  // namespace

void add_times(Diagram& diagram, const schema::Model& model, const analysis::Timing& timing) {
  const IdVector<NodeId, BoxId> boxes = boxes_of_nodes(diagram, model);
  double unseen = 0;
  for (const NodeId node : model.nodes())
    (exists(boxes[node]) ? diagram.boxes[boxes[node]].time_ms : unseen) += timing.own_ms[node];

  IdVector<BoxId, double> inside(diagram.boxes.size());
  for (std::size_t at = diagram.boxes.size(); at-- > 0;) {
    Box& box = diagram.boxes[to_id<BoxId>(at)];
    const double ms = box.time_ms + inside[to_id<BoxId>(at)];
    if (exists(box.parent)) inside[box.parent] += ms;
    if (ms <= 0) continue;
    const std::string words = concat(short_time(ms), " · ", percentage(ms, timing.total_ms));
    append(box.tooltip, box.tooltip.empty() ? "" : "\n", "time: ", words);
    if (box.symbol.empty()) box.lines.push_back(words);
  }

  diagram.time = DiagramTime{timing.total_ms, unseen, timing.inserted_ms, timing.unmatched_ms};
  diagram.subtitle = short_time(timing.total_ms) + " a run";
  for (const auto& [ms, where] : {std::pair{unseen, " in nodes not shown"},
                                  {timing.inserted_ms, " in inserted copies"},
                                  {timing.unmatched_ms, " matches no node"}}) {
    if (ms > 0) append(diagram.subtitle, " · ", short_time(ms), where);
  }
}

}  // namespace onnxlens::exporter::drawing
