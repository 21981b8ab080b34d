// Between two ranks lie, from the top: the bottoms of frames, labels, tracks, and the tops of frames.
// Each has a strip to itself, so lines cross nothing but lines and borders.
#include <algorithm>
#include <cmath>
#include <ranges>

#include "../metrics.hpp"
#include "channel.hpp"

namespace onnxlens::exporter::picture {
namespace {

constexpr double arrow_gap = 15;  ///< Between a box and the next.
constexpr double bend_gap = 7;    ///< Before and after a turn.
constexpr double track_gap = 6;
constexpr double most_tracks_height = 240;

class Router {
 public:
  Router(const Diagram& diagram, Layers& layers)
      : diagram_(diagram),
        layers_(layers),
        passages_(layers.hops.size()),
        headings_(layers.frames.size(), layers.top_padding()),
        opening_(layers.ranks + 1, layers.frames.size(),
                 [&](Index frame) { return frame == page ? layers.ranks : layers.frames[frame].first; }),
        closing_(layers.ranks + 1, layers.frames.size(),
                 [&](Index frame) { return frame == page ? layers.ranks : layers.frames[frame].last; }) {
    layout_.routes.resize(diagram.edges.size());
  }

  Layout run() {
    for (Index rank = 0; rank < layers_.ranks; ++rank) {
      if (rank > 0) pass_channel(rank);
      open_frames(rank);
      place_row(rank);
      close_frames(rank);
      place_labels(rank);
    }
    place_boxes();
    for (Index hop = 0; hop < layers_.hops.size(); ++hop) trace(hop);
    for (Index edge = 0; edge < diagram_.edges.size(); ++edge) add_loop(edge);
    return std::move(layout_);
  }

 private:
  template <class Use>
  void for_each_hop(Index rank, Use use) const {
    for (const Index vertex : layers_.rows[rank])
      for (const Index hop : layers_.arriving[vertex]) use(layers_.hops[hop], hop);
  }

  void pass_channel(Index rank) {
    const Index tracks = plan_channel(layers_, rank, passages_);
    if (!layers_.runs_down()) pass_titles(rank);
    bool arrows = false;
    for_each_hop(rank, [&](const Hop& hop, Index) {
      const Vertex& lower = layers_.vertices[hop.lower];
      const bool under_heading =
          layers_.runs_down() && lower.frame != page && layers_.frames[lower.frame].first == rank;
      arrows |=
          lower.kind == VertexKind::border || (!lower.passes() && lower.kind != VertexKind::dot && !under_heading);
    });
    const bool frames = !opening_[rank].empty();
    if (tracks == 0) {
      y_ = std::max(y_ + (arrows ? arrow_length : 3), row_bottom_ + (arrows || frames ? arrow_gap : bend_gap + 2));
      return;
    }
    const double first = std::max(y_ + 4, row_bottom_ + bend_gap);
    const double step = std::min(track_gap, most_tracks_height / tracks);
    for_each_hop(rank, [&](const Hop&, Index index) {
      if (passages_[index].course == Course::track) passages_[index].level = first + passages_[index].level * step;
    });
    y_ = first + (tracks - 1) * step + bend_gap + (arrows ? arrow_length : 0);
  }

  [[nodiscard]] static double title_end(const Frame& frame) { return frame.top + frame.title + frame.aside; }

  /// In a picture that runs to the right, titles lie along the ranks, so a line must wait until they end.
  void pass_titles(Index rank) {
    std::erase_if(unfinished_titles_, [&](Index frame) { return title_end(layers_.frames[frame]) <= y_; });
    if (unfinished_titles_.empty()) return;
    std::vector<std::pair<double, double>> crossings;  // Where each starts, and the furthest end so far.
    for_each_hop(rank, [&](const Hop& hop, Index index) {
      crossings.emplace_back(std::minmax(layers_.vertices[hop.upper].x, passages_[index].x));
    });
    std::ranges::sort(crossings);
    for (std::size_t at = 1; at < crossings.size(); ++at)
      crossings[at].second = std::max(crossings[at].second, crossings[at - 1].second);
    for (const Index index : unfinished_titles_) {
      const Frame& frame = layers_.frames[index];
      const auto after = std::ranges::lower_bound(crossings, std::pair{frame.left + frame_heading - 2, 0.0});
      if (after != crossings.begin() && std::prev(after)->second > frame.left) y_ = std::max(y_, title_end(frame));
    }
  }

  void open_frames(Index rank) {
    double tallest = 0;
    for (const Index index : std::views::reverse(opening_[rank])) {
      const Index parent = layers_.frames[index].parent;
      if (layers_.frames[parent].first == rank)
        headings_[parent] = std::max(headings_[parent], headings_[index] + layers_.top_padding());
      tallest = std::max(tallest, headings_[index]);
    }
    y_ += tallest;
    for (const Index index : opening_[rank]) {
      layers_.frames[index].top = y_ - headings_[index];
      if (!layers_.runs_down()) unfinished_titles_.push_back(index);
    }
  }

  void place_row(Index rank) {
    double height = 0;
    double stack = 0;
    for (const Index index : layers_.rows[rank]) {
      const Vertex& vertex = layers_.vertices[index];
      height = std::max(height, vertex.height);
      stack = std::max(stack, vertex.stack);
    }
    for (const Index index : layers_.rows[rank]) layers_.vertices[index].y = y_ + height / 2;
    y_ += height + stack;
  }

  void close_frames(Index rank) {
    const double row_end = y_;
    for (const Index index : std::views::reverse(closing_[rank])) {
      Frame& frame = layers_.frames[index];
      frame.bottom = std::max(frame.bottom, row_end) + frame_padding;
      if (!layers_.runs_down()) frame.bottom = std::max(frame.bottom, title_end(frame));
      layers_.frames[frame.parent].bottom = std::max(layers_.frames[frame.parent].bottom, frame.bottom + frame.stack);
      y_ = std::max(y_, frame.bottom + frame.stack);
    }
    row_bottom_ = y_;
  }

  void place_labels(Index rank) {
    for (const Index index : layers_.rows[rank]) {
      const Vertex& vertex = layers_.vertices[index];
      if (vertex.labelled == none) continue;
      const Size size = layers_.label_size(diagram_.edges[vertex.labelled]);
      layout_.routes[vertex.labelled].label =
          layers_.runs_down()
              ? Rect{vertex.x + text_gap, row_bottom_ + 3, size.width - text_gap, size.height}
              : Rect{vertex.x - size.width, row_bottom_ + text_gap, small_font.line, size.height - text_gap};
      y_ = std::max(y_, layout_.routes[vertex.labelled].label.bottom());
    }
  }

  void place_boxes() {
    for (const BoxId id : diagram_.boxes.ids()) {
      const Vertex& vertex = layers_.vertices[to_index(id)];
      const Frame& frame = layers_.frames[vertex.frame];
      layout_.boxes.add(
          frame.box == id
              ? Rect{frame.left, frame.top, frame.right - frame.left, frame.bottom - frame.top}
              : Rect{vertex.x - vertex.width / 2, vertex.y - vertex.height / 2, vertex.width, vertex.height});
    }
  }

  /// The y at which a line meets a vertex from above (-1) or below (1).
  [[nodiscard]] double end_y(Index index, double side) const {
    const Vertex& vertex = layers_.vertices[index];
    const Frame& frame = layers_.frames[vertex.frame];
    if (vertex.kind == VertexKind::border) return index == frame.entry ? frame.top : frame.bottom;
    return vertex.kind == VertexKind::dot ? vertex.y : vertex.y + side * vertex.height / 2;
  }

  /// Adds a corner, unless the line only goes straight on.
  static void extend(std::vector<Point>& points, Point next) {
    const auto same = [](double a, double b) { return std::abs(a - b) < 0.02; };
    if (points.size() >= 2) {
      const Point& before = points[points.size() - 2];
      const Point& last = points.back();
      if ((same(before.x, last.x) && same(last.x, next.x)) || (same(before.y, last.y) && same(last.y, next.y)))
        points.pop_back();
    }
    points.push_back(next);
  }

  /// An edge that goes back up keeps its arrow off the line that leaves the box, where there is room.
  [[nodiscard]] double step_aside(const Vertex& upper, const Passage& passage) const {
    const double distance = passage.x - upper.x;
    const bool meets_label = upper.labelled != none && (distance > 0) == layers_.runs_down();
    const bool can = upper.kind == VertexKind::box && passage.course == Course::track && !meets_label;
    return can && std::min(std::abs(distance), upper.width / 2) > port_gap + 2 ? std::copysign(port_gap, distance) : 0;
  }

  /// If an edge ends with this hop, follows it back to its source.
  void trace(Index index) {
    if (layers_.hops[index].link == none) return;
    const Link& link = layers_.links[layers_.hops[index].link];
    if (link.edge == none) return;
    std::vector<Point>& points = layout_.routes[link.edge].points;
    for (;; index = layers_.arriving[layers_.hops[index].upper][0]) {
      const Hop& hop = layers_.hops[index];
      const Vertex& upper = layers_.vertices[hop.upper];
      const Passage& passage = passages_[index];
      double turn = passage.level;
      if (passage.course == Course::into_side) {
        turn += layers_.vertices[hop.lower].y;
      } else {
        if (points.empty()) points.push_back({passage.x, end_y(hop.lower, -1)});
        if (passage.course == Course::out_of_side) turn = upper.y;
      }
      const double x = upper.x + (link.reversed ? step_aside(upper, passage) : 0);
      if (passage.course != Course::straight) extend(points, {passage.x, turn});
      if (passage.course == Course::track || passage.course == Course::into_side) extend(points, {x, turn});
      extend(points, {x, end_y(hop.upper, 1)});
      if (!upper.passes()) break;
    }
    if (!link.reversed) std::ranges::reverse(points);
  }

  void add_loop(Index index) {
    const Edge& edge = diagram_.edges[index];
    std::vector<Point>& points = layout_.routes[index].points;
    if (edge.from != edge.to || !points.empty() || edge.kind == EdgeKind::unseen) return;
    const Rect& box = layout_.boxes[edge.from];
    const double y = box.centre().y;
    const double far = box.right() + loop_reach;
    const double half = std::min(port_gap, box.height) / 2;
    points = {{box.right(), y + half}, {far, y + half}, {far, y - half}, {box.right(), y - half}};
  }

  const Diagram& diagram_;
  Layers& layers_;
  Layout layout_;
  std::vector<Passage> passages_;
  std::vector<double> headings_;  ///< From the top of each frame to its first row.
  Groups opening_;
  Groups closing_;
  std::vector<Index> unfinished_titles_;
  double y_ = 0;           ///< Where the free space starts.
  double row_bottom_ = 0;  ///< Of the last row, with the frames that end there.
};

}  // namespace

Layout route(const Diagram& diagram, Layers& layers) { return Router{diagram, layers}.run(); }

}  // namespace onnxlens::exporter::picture
