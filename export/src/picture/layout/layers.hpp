#pragma once

#include <cstdint>
#include <numeric>
#include <onnxlens/export/layout.hpp>
#include <span>
#include <vector>

// A diagram on its way to a layout. The steps, in order:
//
//   make_layers   a vertex for each box, links that all point down, and a rank for each vertex
//   add_lanes     vertices for the edges that pass a rank, so that each hop joins neighbouring ranks
//   place_pieces  dot orders the ranks and gives each vertex its x
//   balance_fans  puts branches on both sides of the main path
//   make_room     moves vertices apart for labels and frames
//   route         the y of everything, and the lines
//
// All of them take the data to flow down. For a picture that runs to the right, x and y are swapped.
namespace onnxlens::exporter::picture {

using Index = std::uint32_t;
inline constexpr Index none = UINT32_MAX;
inline constexpr Index page = 0;  ///< The frame around everything.

inline constexpr double vertex_gap = 14;  ///< Between neighbours in a rank.
inline constexpr double port_gap = 10;    ///< Between arrows into one box.
inline constexpr double loop_reach = 14;  ///< Of an edge from a box to itself.

/// The numbers below `count`, in groups by a key.
class Groups {
 public:
  Groups() = default;
  template <class KeyOf>
  Groups(std::size_t keys, std::size_t count, KeyOf key_of) : starts_(keys + 2), items_(count) {
    for (Index item = 0; item < count; ++item) ++starts_[key_of(item) + 2];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (Index item = 0; item < count; ++item) items_[starts_[key_of(item) + 1]++] = item;
  }

  std::span<Index> operator[](Index key) { return {items_.data() + starts_[key], items_.data() + starts_[key + 1]}; }
  std::span<const Index> operator[](Index key) const {
    return {items_.data() + starts_[key], items_.data() + starts_[key + 1]};
  }

 private:
  std::vector<Index> starts_;
  std::vector<Index> items_;
};

struct Frame {
  BoxId box = no<BoxId>;
  Index parent = page;  ///< Lower than its own index.
  Index depth = 0;
  Index entry = none;  ///< Vertices.
  Index exit = none;
  Index first = none;  ///< Ranks.
  Index last = 0;
  double title = 0;  ///< The room for the text at each end of the heading.
  double aside = 0;
  double stack = 0;  ///< The room for the cards behind it.
  double left = 0;
  double right = 0;
  double top = 0;
  double bottom = 0;
};

enum class VertexKind : std::uint8_t {
  box,
  round,   ///< A box that has room for one arrow on each side.
  dot,     ///< A junction, which lines meet without arrows.
  border,  ///< The top or bottom of a frame, where edges of the frame itself end.
  unused,  ///< The same, without such edges.
  via,     ///< A point where edges fork or have their label.
  lane,    ///< Edges passing a rank, or nothing, keeping a frame's place in it.
};

struct Vertex {
  VertexKind kind = VertexKind::lane;
  Index frame = page;
  Index rank = 0;
  Index labelled = none;  ///< The edge whose label stands beside the line that leaves here.
  double width = 0;
  double height = 0;
  double stack = 0;      ///< The room for the cards behind it.
  double overhang = 0;   ///< On the right: the cards behind it, or an edge to itself.
  double left_room = 0;  ///< From x, with the overhang and the label.
  double right_room = 0;
  double x = 0;
  double y = 0;

  [[nodiscard]] bool passes() const { return kind == VertexKind::via || kind == VertexKind::lane; }
};

/// An edge, or its part before or after a via.
struct Link {
  Index upper;
  Index lower;
  EdgeKind kind;
  Index edge;  ///< None before a via.
  bool reversed = false;
};

inline constexpr Index main_weight = 128;  ///< Of a hop on the main path.

/// A step to the next rank. The edges from one box share their hops for as long as they can.
struct Hop {
  Index upper;
  Index lower;
  Index weight;       ///< How much it matters that it is straight.
  Index link = none;  ///< The link that ends here.
};

struct Layers {
  Direction direction = Direction::down;
  std::vector<Frame> frames;
  std::vector<Vertex> vertices;  ///< First one for each box; that of a frame is its entry.
  std::vector<Link> links;
  std::vector<Hop> hops;
  Index ranks = 0;
  Groups rows;      ///< The vertices of each rank; in the end from left to right. Unused ones come after the last.
  Groups arriving;  ///< The hops into each vertex.

  [[nodiscard]] bool runs_down() const { return direction == Direction::down; }
  /// The innermost frame around both.
  [[nodiscard]] Index common_frame(Index a, Index b) const;
  /// The outermost frame that is or holds `frame` and lies inside `outer`; none if they are the same.
  [[nodiscard]] Index frame_below(Index outer, Index frame) const;
  /// The room between a frame's borders and what it holds.
  [[nodiscard]] double left_padding() const;
  [[nodiscard]] double top_padding() const;
  /// The size of an edge's label, with the gap to its line.
  [[nodiscard]] Size label_size(const Edge& edge) const;
};

Layers make_layers(const Diagram& diagram, Direction direction);

/// The vertices in an order that follows the links. Those that would close a cycle are reversed.
std::vector<Index> order_vertices(const Diagram& diagram, Layers& layers);
void assign_ranks(const Diagram& diagram, std::span<const Index> order, Layers& layers);

Status add_lanes(Layers& layers);
struct Placement {
  std::size_t effort;  ///< What it used of the budget.
  std::shared_ptr<const PlacedPieces> pieces;
};
/// `earlier` may be null. A piece from there counts against the budget all the same.
Result<Placement> place_pieces(Layers& layers, std::size_t effort, const PlacedPieces* earlier);
void balance_fans(Layers& layers);
void make_room(Layers& layers);
/// Gives the boxes and routes, with the top left corner anywhere.
Layout route(const Diagram& diagram, Layers& layers);

}  // namespace onnxlens::exporter::picture
