#include <algorithm>
#include <onnxlens/export/text.hpp>
#include <onnxlens/wire/concat.hpp>

#include "layers.hpp"

namespace onnxlens::exporter {
namespace picture {
namespace {

constexpr std::size_t boxes_without_tags = 150;
constexpr Index far_ranks = 32;   ///< With several users this far away, a tensor gets tags.
constexpr Index lone_factor = 3;  ///< A single user may be this many times as far.
constexpr std::size_t several = 3;
constexpr std::size_t crowd = 5;
constexpr std::size_t lanes_per_box = 12;
constexpr std::size_t lanes_per_box_in_crowds = 20;

class Tagger {
 public:
  explicit Tagger(Diagram& diagram)
      : diagram_(diagram),
        boxes_(diagram.boxes.size()),
        spans_(diagram.edges.size()),
        is_spared_(boxes_),
        leaving_(boxes_, diagram.edges.size(), [&](Index edge) { return to_index(diagram.edges[edge].from); }) {
    const Layers layers = make_layers(diagram, Direction::down);
    std::vector<Index> start(layers.vertices.size());
    for (Index vertex = 0; vertex < start.size(); ++vertex) start[vertex] = layers.vertices[vertex].rank;
    for (const Link& link : layers.links)
      if (link.edge == none) start[link.lower] = start[link.upper];
    for (const Link& link : layers.links)
      if (link.edge != none && link.kind != EdgeKind::unseen)
        spans_[link.edge] = layers.vertices[link.lower].rank - start[link.upper];
  }

  void run() {
    Index far = far_ranks;
    spare_crowds();
    if (lanes_left(far) > lanes_per_box_in_crowds * boxes_) is_spared_.assign(boxes_, false);
    if (std::ranges::any_of(is_spared_, std::identity{})) return cut_all(far);
    while (far > 4 && lanes_left(far) > lanes_per_box * boxes_) far /= 2;
    cut_all(far);
  }

 private:
  /// A row of tags above a box that collects many distant tensors is several times as wide as their lanes.
  void spare_crowds() {
    std::vector<std::size_t> distant(boxes_);
    for (Index edge = 0; edge < spans_.size(); ++edge)
      distant[to_index(diagram_.edges[edge].to)] += spans_[edge] > far_ranks ? 1 : 0;
    for (const Edge& edge : diagram_.edges) {
      if (distant[to_index(edge.to)] >= crowd) is_spared_[to_index(edge.from)] = true;
    }
  }

  void cut_all(Index far) {
    for (Index source = 0; source < boxes_; ++source) cut(source, longest_kept(source, far));
  }

  [[nodiscard]] Index longest_kept(Index source, Index far) const {
    if (is_spared_[source]) return none;
    const auto distant = std::ranges::count_if(leaving_[source], [&](Index edge) { return spans_[edge] > far; });
    return static_cast<std::size_t>(distant) >= several ? far : lone_factor * far;
  }

  [[nodiscard]] std::size_t lanes_left(Index far) const {
    std::size_t total = 0;
    for (Index source = 0; source < boxes_; ++source) {
      const Index limit = longest_kept(source, far);
      Index longest = 0;
      for (const Index edge : leaving_[source])
        if (spans_[edge] <= limit) longest = std::max(longest, spans_[edge]);
      total += longest;
    }
    return total;
  }

  /// The label of the edge that ends at each user stays, so one tag at the source serves all.
  void cut(Index source, Index longest) {
    const BoxId from{source};
    BoxId sender = no<BoxId>;
    for (const Index index : leaving_[source]) {
      if (spans_[index] <= longest) continue;
      const Edge edge = diagram_.edges[index];
      const EdgeKind kind = edge.kind == EdgeKind::side ? EdgeKind::side : EdgeKind::plain;
      if (!exists(sender)) {
        sender = add_tag(concat(shortened(diagram_.boxes[from].label, 16), " #", ++count_), from, edge);
        diagram_.edges.push_back({from, sender, kind, {}, edge.tooltip});
      }
      const BoxId receiver = add_tag(diagram_.boxes[sender].label, edge.to, edge);
      diagram_.edges.push_back({sender, receiver, EdgeKind::unseen});
      diagram_.edges[index].from = receiver;
      diagram_.edges[index].kind = kind;
    }
  }

  BoxId add_tag(std::string label, BoxId beside, const Edge& edge) {
    return diagram_.boxes.add({.kind = BoxKind::junction,
                               .label = std::move(label),
                               .tooltip = edge.tooltip,
                               .parent = diagram_.boxes[beside].parent});
  }

  Diagram& diagram_;
  std::size_t boxes_;
  std::vector<Index> spans_;
  std::vector<bool> is_spared_;
  Groups leaving_;
  std::size_t count_ = 0;
};

}  // namespace
}  // namespace picture

void add_tags(Diagram& diagram) {
  if (diagram.boxes.size() > picture::boxes_without_tags) picture::Tagger{diagram}.run();
}

}  // namespace onnxlens::exporter
