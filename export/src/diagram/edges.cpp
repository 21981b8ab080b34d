#include "edges.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <onnxlens/export/text.hpp>
#include <onnxlens/wire/hash.hpp>
#include <onnxlens/wire/id_table.hpp>
#include <onnxlens/wire/lists.hpp>
#include <set>

#include "captions.hpp"

namespace onnxlens::exporter::drawing {
namespace {

/// The outermost ×N frame that an edge enters, or none.
BoxId entered_repeat(const Diagram& diagram, const Edge& edge) {
  BoxId entered = no<BoxId>;
  for (BoxId frame = diagram.boxes[edge.to].parent; exists(frame) && !lies_in(diagram, edge.from, frame);
       frame = diagram.boxes[frame].parent) {
    if (diagram.boxes[frame].repeat > 1) entered = frame;
  }
  return entered;
}

/// The boxes in an order in which plain edges point forward. Those on a cycle are left out.
std::vector<BoxId> flow_order(const Diagram& diagram, const wire::Lists<std::uint32_t>& edges_from) {
  IdVector<BoxId, std::uint32_t> waiting(diagram.boxes.size());
  for (const Edge& edge : diagram.edges) waiting[edge.to] += edge.kind == EdgeKind::plain ? 1 : 0;
  std::vector<BoxId> order;
  for (const BoxId id : diagram.boxes.ids()) {
    if (waiting[id] == 0) order.push_back(id);
  }
  for (std::size_t next = 0; next < order.size(); ++next) {
    for (const std::uint32_t edge : edges_from[to_index(order[next])]) {
      if (--waiting[diagram.edges[edge].to] == 0) order.push_back(diagram.edges[edge].to);
    }
  }
  return order;
}

}  // namespace

std::vector<std::size_t> add_edges(Sketch& sketch, std::span<const Link> links, bool with_shapes) {
  const Network& network = sketch.network();
  std::vector<Edge>& edges = sketch.diagram().edges;
  std::vector<const analysis::Fact*> facts;
  std::set<std::size_t> shared;
  wire::IdTable known{std::min(links.size(), 4 * sketch.diagram().boxes.size())};
  for (const Link& link : links) {
    const analysis::Fact& fact = network.fact(link.source, link.value);
    const std::uint64_t hash =
        wire::hash_mix(wire::table_seed(), std::uint64_t{to_index(link.from)} << 32 | to_index(link.to));
    std::uint32_t& place =
        known.claim(hash, [&](std::uint32_t at) { return edges[at].from == link.from && edges[at].to == link.to; });
    if (place != wire::IdTable::absent) {
      if (!(facts[place]->shape == fact.shape)) edges[place].label.clear();
      if (link.is_shared) shared.insert(place);
      continue;
    }
    place = static_cast<std::uint32_t>(edges.size());
    facts.push_back(&fact);
    Edge& edge = edges.emplace_back(Edge{link.from, link.to});
    if (link.is_back || sketch[link.to].kind == BoxKind::frame) edge.kind = EdgeKind::side;
    // The box of an input or output states the shape already.
    if (with_shapes && sketch[link.from].kind != BoxKind::input && sketch[link.to].kind != BoxKind::output)
      edge.label = shape_caption(fact);
    edge.tooltip =
        concat(shortened(network.model().wiring().value(link.value).name, 120), '\n', type_caption(fact, 200));
  }
  return {shared.begin(), shared.end()};
}

void add_entry_dots(Diagram& diagram) {
  std::map<std::pair<BoxId, BoxId>, std::vector<std::size_t>> entries;
  for (std::size_t at = 0; at < diagram.edges.size(); ++at) {
    const Edge& edge = diagram.edges[at];
    const BoxId frame = edge.kind == EdgeKind::plain ? entered_repeat(diagram, edge) : no<BoxId>;
    if (exists(frame)) entries[{edge.from, frame}].push_back(at);
  }
  for (const auto& [entry, edges] : entries) {
    if (edges.size() < 2) continue;
    BoxId frame = diagram.boxes[diagram.edges[edges[0]].to].parent;
    for (const std::size_t at : edges) {
      while (!lies_in(diagram, diagram.edges[at].to, frame)) frame = diagram.boxes[frame].parent;
    }
    const BoxId dot = diagram.boxes.add({.kind = BoxKind::junction, .parent = frame});
    Edge entering = diagram.edges[edges[0]];
    entering.to = dot;
    for (const std::size_t at : edges) {
      diagram.edges[at].from = dot;
      diagram.edges[at].label.clear();
    }
    diagram.edges.push_back(std::move(entering));
  }
}

void mark_main_paths(Diagram& diagram) {
  const wire::Lists<std::uint32_t> edges_from{diagram.boxes.size(), [&](auto add) {
                                                for (std::uint32_t at = 0; at < diagram.edges.size(); ++at) {
                                                  if (diagram.edges[at].kind == EdgeKind::plain)
                                                    add(to_index(diagram.edges[at].from), at);
                                                }
                                              }};
  const std::vector<BoxId> order = flow_order(diagram, edges_from);
  const double total = std::accumulate(diagram.boxes.begin(), diagram.boxes.end(), 1.0,
                                       [](double sum, const Box& box) { return sum + box.macs; });

  // The best way onward from each box. Length counts most, so that a path takes in a whole branch.
  constexpr std::uint32_t none = wire::IdTable::absent;
  IdVector<BoxId, double> gain(diagram.boxes.size());
  IdVector<BoxId, std::uint32_t> onward(diagram.boxes.size(), none);
  for (auto id = order.rbegin(); id != order.rend(); ++id) {
    for (const std::uint32_t at : edges_from[to_index(*id)]) {
      if (onward[*id] == none || gain[diagram.edges[at].to] > gain[diagram.edges[onward[*id]].to]) onward[*id] = at;
    }
    const Box& box = diagram.boxes[*id];
    gain[*id] = (box.parameters > 0 ? 1.5 : 1) + 4 * box.macs / total +
                (onward[*id] == none ? 0 : gain[diagram.edges[onward[*id]].to]);
  }

  // The best path first, then long ones beside it: a second tower, or an encoder.
  constexpr std::size_t shortest = 5;
  std::vector<BoxId> starts = order;
  std::ranges::stable_sort(starts, [&](BoxId a, BoxId b) { return gain[a] > gain[b]; });
  IdVector<BoxId, bool> taken(diagram.boxes.size());
  std::vector<std::uint32_t> path;
  for (const BoxId start : starts) {
    path.clear();
    for (BoxId id = start; !taken[id]; id = diagram.edges[path.back()].to) {
      taken[id] = true;
      if (onward[id] == none || taken[diagram.edges[onward[id]].to]) break;
      path.push_back(onward[id]);
    }
    if (start != starts.front() && path.size() < shortest) continue;
    for (const std::uint32_t at : path) diagram.edges[at].kind = EdgeKind::main;
  }
}

}  // namespace onnxlens::exporter::drawing
