#include "layers.hpp"

#include <algorithm>
#include <map>

#include "../metrics.hpp"

namespace onnxlens::exporter::picture {
namespace {

Vertex box_vertex(const Box& box, Index frame, bool down) {
  const Size size = box_size(box);
  const Shape shape = shape_of(box);
  Vertex vertex{.kind = VertexKind::box, .frame = frame};
  if (shape == Shape::circle) vertex.kind = VertexKind::round;
  if (shape == Shape::dot) vertex.kind = VertexKind::dot;
  vertex.width = down ? size.width : size.height;
  vertex.height = down ? size.height : size.width;
  vertex.left_room = vertex.width / 2;
  vertex.overhang = vertex.stack = stack_depth(box);
  vertex.right_room = vertex.width / 2 + vertex.overhang;
  return vertex;
}

/// A frame that holds nothing is laid out as a box.
void add_boxes(const Diagram& diagram, Layers& layers) {
  const IdVector<BoxId, bool> holds = holders(diagram);
  layers.frames.emplace_back();
  for (const BoxId id : diagram.boxes.ids()) {
    const Box& box = diagram.boxes[id];
    const Index parent = exists(box.parent) ? layers.vertices[to_index(box.parent)].frame : page;
    if (!holds[id]) {
      layers.vertices.push_back(box_vertex(box, parent, layers.runs_down()));
      continue;
    }
    layers.vertices.push_back({.kind = VertexKind::unused, .frame = static_cast<Index>(layers.frames.size())});
    const std::string aside = aside_of(box);
    layers.frames.push_back({.box = id,
                             .parent = parent,
                             .depth = layers.frames[parent].depth + 1,
                             .entry = to_index(id),
                             .title = frame_padding + text_width(heading_of(box), label_font) + frame_padding,
                             .aside = aside.empty() ? 0 : frame_padding + text_width(aside, small_font) + frame_padding,
                             .stack = stack_depth(box)});
  }
  for (Index frame = 1; frame < layers.frames.size(); ++frame) {
    layers.frames[frame].exit = static_cast<Index>(layers.vertices.size());
    layers.vertices.push_back({.kind = VertexKind::unused, .frame = frame});
  }
}

/// Edges arrive at the top of a frame and leave from its bottom, unless their other end is inside it.
Index end_vertex(Layers& layers, BoxId box, BoxId other, bool arrives) {
  const Index index = layers.vertices[to_index(box)].frame;
  const Frame& frame = layers.frames[index];
  if (frame.box != box) return to_index(box);
  const bool inside = other != box && layers.common_frame(index, layers.vertices[to_index(other)].frame) == index;
  const Index end = arrives != inside ? frame.entry : frame.exit;
  Vertex& border = layers.vertices[end];
  border.kind = VertexKind::border;
  border.width = std::min(border.width + port_gap, 12 * port_gap);
  border.left_room = border.right_room = border.width / 2;
  return end;
}

void add_links(const Diagram& diagram, Layers& layers) {
  for (Index index = 0; index < diagram.edges.size(); ++index) {
    const Edge& edge = diagram.edges[index];
    const Index upper = end_vertex(layers, edge.from, edge.to, false);
    const Index lower = end_vertex(layers, edge.to, edge.from, true);
    if (upper == lower) {
      layers.vertices[upper].overhang += loop_reach;
      layers.vertices[upper].right_room += loop_reach;
    } else {
      layers.links.push_back({upper, lower, edge.kind, index});
    }
  }
}

/// Gives labels their places, and lets edges that enter a frame together fork inside it.
class Vias {
 public:
  Vias(const Diagram& diagram, Layers& layers) : diagram_(diagram), layers_(layers) {}

  void add_for(Index source, std::span<const Index> links) {
    const bool shared = label_source(source, links);
    std::map<Index, std::vector<Index>> entering;
    for (const Index index : links) {
      const Link link = layers_.links[index];
      if (link.kind == EdgeKind::unseen) continue;
      const Index target = layers_.vertices[link.lower].frame;
      const Index common = layers_.common_frame(layers_.vertices[source].frame, target);
      if ((!shared || link.reversed) && !label_of(index).empty()) {
        put_label(add_via({&index, 1}, common), link.edge);
      } else if (target != common && link.kind != EdgeKind::side && link.lower != layers_.frames[target].entry) {
        entering[layers_.frame_below(common, target)].push_back(index);
      }
    }
    for (const auto& [outermost, group] : entering) {
      if (group.size() < 2) continue;
      Index frame = layers_.vertices[layers_.links[group[0]].lower].frame;
      for (const Index index : group)
        frame = layers_.common_frame(frame, layers_.vertices[layers_.links[index].lower].frame);
      add_via(group, frame);
    }
  }

 private:
  [[nodiscard]] const std::string& label_of(Index link) const { return diagram_.edges[layers_.links[link].edge].label; }

  /// The edges leave a box as one line, which can bear their label if they agree on it.
  bool label_source(Index source, std::span<const Index> links) {
    Index first = none;
    for (const Index index : links) {
      const Link& link = layers_.links[index];
      if (label_of(index).empty() || link.kind == EdgeKind::unseen || link.reversed) continue;
      if (first != none && label_of(index) != label_of(first)) return false;
      if (first == none) first = index;
    }
    if (first != none) put_label(source, layers_.links[first].edge);
    return true;
  }

  void put_label(Index index, Index edge) {
    Vertex& vertex = layers_.vertices[index];
    vertex.labelled = edge;
    double& room = layers_.runs_down() ? vertex.right_room : vertex.left_room;
    room = std::max(room, layers_.label_size(diagram_.edges[edge]).width);
  }

  Index add_via(std::span<const Index> links, Index frame) {
    const auto via = static_cast<Index>(layers_.vertices.size());
    layers_.vertices.push_back({.kind = VertexKind::via, .frame = frame});
    Link before{layers_.links[links[0]].upper, via, layers_.links[links[0]].kind, none};
    for (const Index index : links) {
      layers_.links[index].upper = via;
      if (layers_.links[index].kind == EdgeKind::main) before.kind = EdgeKind::main;
    }
    layers_.links.push_back(before);
    return via;
  }

  const Diagram& diagram_;
  Layers& layers_;
};

/// Returns the order with each via just before the first vertex that it leads to.
std::vector<Index> add_vias(const Diagram& diagram, std::span<const Index> order, Layers& layers) {
  const Groups leaving{order.size(), layers.links.size(), [&](Index link) { return layers.links[link].upper; }};
  Vias vias{diagram, layers};
  for (const Index source : order) vias.add_for(source, leaving[source]);

  const std::size_t count = layers.vertices.size();
  const Groups arriving{count, layers.links.size(), [&](Index link) { return layers.links[link].lower; }};
  std::vector<bool> listed(count);
  std::vector<Index> longer;
  for (const Index vertex : order) {
    for (const Index link : arriving[vertex]) {
      const Index upper = layers.links[link].upper;
      if (upper >= order.size() && !listed[upper]) longer.push_back(upper);
      listed[upper] = true;
    }
    longer.push_back(vertex);
  }
  return longer;
}

}  // namespace

Index Layers::common_frame(Index a, Index b) const {
  while (a != b) {
    Index& inner = a > b ? a : b;
    inner = frames[inner].parent;
  }
  return a;
}

Index Layers::frame_below(Index outer, Index frame) const {
  Index below = none;
  for (; frame != outer; frame = frames[frame].parent) below = frame;
  return below;
}

double Layers::left_padding() const { return runs_down() ? frame_padding : frame_heading; }
double Layers::top_padding() const { return runs_down() ? frame_heading : frame_padding; }

Size Layers::label_size(const Edge& edge) const {
  const double length = text_width(edge.label, small_font);
  return runs_down() ? Size{text_gap + length, small_font.line} : Size{2 + small_font.line, length + text_gap};
}

Layers make_layers(const Diagram& diagram, Direction direction) {
  Layers layers;
  layers.direction = direction;
  add_boxes(diagram, layers);
  add_links(diagram, layers);
  const std::vector<Index> order = add_vias(diagram, order_vertices(diagram, layers), layers);
  assign_ranks(diagram, order, layers);
  return layers;
}

}  // namespace onnxlens::exporter::picture
