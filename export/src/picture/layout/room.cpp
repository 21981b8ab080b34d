// Dot knows neither labels nor titles, nor a frame's part in other pieces. This step moves things
// outwards from the main path until all of those fit, and what dot lined up moves as one.
#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>

#include "../metrics.hpp"
#include "layers.hpp"

namespace onnxlens::exporter::picture {
namespace {

constexpr double far_away = std::numeric_limits<double>::infinity();
constexpr double lined_up = 1.6;  ///< Dot rounds to whole points.

/// Sorts the rows so that each frame is in one stretch, and frames have the same order in all rows.
void sort_rows(Layers& layers) {
  std::vector<double> sums(layers.frames.size());
  std::vector<double> counts(layers.frames.size());
  for (const Vertex& vertex : layers.vertices) {
    if (vertex.kind == VertexKind::unused) continue;
    sums[vertex.frame] += vertex.x;
    ++counts[vertex.frame];
  }
  for (std::size_t frame = layers.frames.size() - 1; frame != page; --frame) {
    sums[layers.frames[frame].parent] += sums[frame];
    counts[layers.frames[frame].parent] += counts[frame];
  }
  const auto key = [&](Index vertex, Index outer) {
    const Index frame = layers.frame_below(outer, layers.vertices[vertex].frame);
    return frame == none ? std::tuple{layers.vertices[vertex].x, none, vertex}
                         : std::tuple{sums[frame] / counts[frame], frame, none};
  };
  for (Index rank = 0; rank < layers.ranks; ++rank) {
    std::ranges::sort(layers.rows[rank], [&](Index a, Index b) {
      const Index outer = layers.common_frame(layers.vertices[a].frame, layers.vertices[b].frame);
      return key(a, outer) < key(b, outer);
    });
  }
}

enum class Lining : std::uint8_t { across_frames, within_frames, nothing };

/// The unknowns are the x of each column of vertices, and then the left and right border of each frame.
class Spacer {
 public:
  Spacer(Layers& layers, Lining lining) : layers_(layers), columns_(layers.vertices.size()) {
    find_columns(lining);
    for (Index rank = 0; rank < layers.ranks; ++rank) space_row(rank);
    for (Index frame = 1; frame < layers.frames.size(); ++frame) {
      const Frame& own = layers.frames[frame];
      hold_inside(own.parent, left_of(frame), 0, right_of(frame), own.stack);
    }
    if (layers.runs_down()) keep_titles_clear();
    places_.resize(unknowns(), far_away);
  }

  /// Fails if the columns cross.
  bool solve() {
    const Groups after{unknowns(), gaps_.size(), [&](Index gap) { return gaps_[gap].left; }};
    const std::vector<Index> order = left_to_right(after);
    if (order.size() < unknowns()) return false;

    std::vector<bool> on_right(unknowns());
    for (Index column = 0; column < column_count_; ++column) on_right[column] = places_[column] >= centre_;
    std::vector<double> least(unknowns(), -far_away);
    for (const Index unknown : order) {
      if (!on_right[unknown]) continue;
      places_[unknown] = unknown < column_count_ ? std::max(places_[unknown], least[unknown]) : least[unknown];
      for (const Index gap : after[unknown]) {
        on_right[gaps_[gap].right] = true;
        least[gaps_[gap].right] = std::max(least[gaps_[gap].right], places_[unknown] + gaps_[gap].size);
      }
    }
    push_left(order, after);
    draw_lanes_in(order, after);
    store(order, after);
    return true;
  }

 private:
  struct Gap {
    Index left;
    Index right;
    double size;
  };

  [[nodiscard]] std::size_t unknowns() const { return column_count_ + 2 * layers_.frames.size(); }
  [[nodiscard]] Index left_of(Index frame) const { return column_count_ + 2 * frame; }
  [[nodiscard]] Index right_of(Index frame) const { return left_of(frame) + 1; }
  [[nodiscard]] bool is_left_border(Index at) const { return at >= column_count_ && (at - column_count_) % 2 == 0; }

  void find_columns(Lining lining) {
    std::vector<std::size_t> weights;
    std::vector<bool> continued(layers_.vertices.size());
    for (Index rank = 0; rank < layers_.ranks; ++rank) {
      for (const Index index : layers_.rows[rank]) {
        const Vertex& vertex = layers_.vertices[index];
        const auto straight = std::ranges::find_if(layers_.arriving[index], [&](Index hop) {
          const Vertex& upper = layers_.vertices[layers_.hops[hop].upper];
          return std::abs(upper.x - vertex.x) < lined_up && !continued[layers_.hops[hop].upper] &&
                 (lining == Lining::across_frames || (lining == Lining::within_frames && upper.frame == vertex.frame));
        });
        if (straight == layers_.arriving[index].end()) {
          columns_[index] = column_count_++;
          places_.push_back(vertex.x);
          weights.push_back(0);
          continue;
        }
        const Hop& hop = layers_.hops[*straight];
        continued[hop.upper] = true;
        columns_[index] = columns_[hop.upper];
        weights[columns_[index]] += hop.weight;
      }
    }
    if (!weights.empty()) centre_ = places_[std::ranges::max_element(weights) - weights.begin()];
  }

  void hold_inside(Index frame, Index left, double left_room, Index right, double right_room) {
    if (frame == page) return;
    gaps_.push_back({left_of(frame), left, layers_.left_padding() + left_room});
    gaps_.push_back({right, right_of(frame), right_room + frame_padding});
  }

  void space_row(Index rank) {
    Index previous = none;
    for (const Index index : layers_.rows[rank]) {
      const Vertex& vertex = layers_.vertices[index];
      // The label stands below the frames that end here.
      Index labelled = vertex.frame;
      while (labelled != page && layers_.frames[labelled].last == rank) labelled = layers_.frames[labelled].parent;
      hold_inside(labelled, columns_[index], vertex.left_room, columns_[index], vertex.right_room);
      if (labelled != vertex.frame)
        hold_inside(vertex.frame, columns_[index], vertex.width / 2, columns_[index],
                    vertex.width / 2 + vertex.overhang);
      if (previous != none) keep_apart(previous, index);
      previous = index;
    }
  }

  void keep_apart(Index left, Index right) {
    const Vertex& a = layers_.vertices[left];
    const Vertex& b = layers_.vertices[right];
    const Index outer = layers_.common_frame(a.frame, b.frame);
    const Index before = layers_.frame_below(outer, a.frame);
    const Index after = layers_.frame_below(outer, b.frame);
    const double gap = a.kind == VertexKind::lane && b.kind == VertexKind::lane ? port_gap : vertex_gap;
    const auto keep_from = [&](Index unknown, double room) {
      gaps_.push_back({unknown, columns_[right], room + gap + b.left_room});
      if (after != none) gaps_.push_back({unknown, left_of(after), room + gap});
    };
    keep_from(columns_[left], a.right_room);
    if (before != none) keep_from(right_of(before), layers_.frames[before].stack);
  }

  /// A frame's title stands to the left of all lines that come in at the top, and its small print to the right.
  void keep_titles_clear() {
    std::vector<bool> entered(layers_.frames.size());
    const auto for_each_top = [&](auto use) {
      for (Index index = 0; index < layers_.vertices.size(); ++index) {
        const Vertex& vertex = layers_.vertices[index];
        for (Index frame = vertex.frame; frame != page && layers_.frames[frame].first == vertex.rank;
             frame = layers_.frames[frame].parent) {
          use(index, frame);
        }
      }
    };
    const auto hold = [&](Index vertex, Index frame, double left, double right) {
      gaps_.push_back({left_of(frame), columns_[vertex], left});
      gaps_.push_back({columns_[vertex], right_of(frame), right});
      entered[frame] = true;
    };
    for_each_top([&](Index index, Index frame) {
      const Vertex& vertex = layers_.vertices[index];
      const auto lines = static_cast<double>(layers_.arriving[index].size());
      if (lines == 0 && vertex.kind != VertexKind::border) return;
      const double spread = std::clamp((lines - 1) * port_gap, 0.0, vertex.width / 2);
      hold(index, frame, layers_.frames[frame].title + spread, layers_.frames[frame].aside + spread);
    });
    for_each_top([&](Index index, Index frame) {
      const double half = (layers_.frames[frame].title + layers_.frames[frame].aside) / 2;
      if (!entered[frame]) hold(index, frame, half, half);
    });
  }

  [[nodiscard]] std::vector<Index> left_to_right(const Groups& after) const {
    std::vector<Index> waiting(unknowns());
    for (const Gap& gap : gaps_) ++waiting[gap.right];
    std::vector<Index> order;
    for (Index unknown = 0; unknown < unknowns(); ++unknown)
      if (waiting[unknown] == 0) order.push_back(unknown);
    for (std::size_t at = 0; at < order.size(); ++at)
      for (const Index gap : after[order[at]])
        if (--waiting[gaps_[gap].right] == 0) order.push_back(gaps_[gap].right);
    return order;
  }

  /// Also draws each left border in to what its frame holds.
  void push_left(std::span<const Index> order, const Groups& after) {
    for (const Index unknown : std::views::reverse(order)) {
      if (is_left_border(unknown)) places_[unknown] = far_away;
      places_[unknown] = std::min(places_[unknown], most_for(unknown, after));
    }
  }

  [[nodiscard]] double most_for(Index unknown, const Groups& after) const {
    double most = far_away;
    for (const Index gap : after[unknown]) most = std::min(most, places_[gaps_[gap].right] - gaps_[gap].size);
    return most;
  }

  /// A lane stays behind when the boxes at its ends have to move. It follows them as far as there is room.
  void draw_lanes_in(std::span<const Index> order, const Groups& after) {
    std::vector<std::pair<double, double>> ends(unknowns(), {far_away, -far_away});  // The least and the most x.
    for (const Hop& hop : layers_.hops) {
      for (const auto& [own, other] : {std::pair{hop.upper, hop.lower}, std::pair{hop.lower, hop.upper}}) {
        auto& [least, most] = ends[columns_[own]];
        if (layers_.vertices[own].kind != VertexKind::lane) {
          least = -far_away;
          most = far_away;
        } else if (columns_[other] != columns_[own]) {
          least = std::min(least, places_[columns_[other]]);
          most = std::max(most, places_[columns_[other]]);
        }
      }
    }
    const auto has_ends = [&](Index unknown) { return ends[unknown].first <= ends[unknown].second; };
    std::vector<double> least(unknowns(), -far_away);
    for (const Index unknown : order) {
      const bool is_right_border = unknown >= column_count_ && !is_left_border(unknown);
      if (is_right_border || has_ends(unknown))
        places_[unknown] = std::min(places_[unknown], std::max(least[unknown], ends[unknown].second));
      for (const Index gap : after[unknown])
        least[gaps_[gap].right] = std::max(least[gaps_[gap].right], places_[unknown] + gaps_[gap].size);
    }
    for (const Index unknown : std::views::reverse(order)) {
      if (is_left_border(unknown) || has_ends(unknown))
        places_[unknown] = std::max(places_[unknown], std::min(most_for(unknown, after), ends[unknown].first));
    }
  }

  /// Draws each right border in to what its frame holds, and hands out the places.
  void store(std::span<const Index> order, const Groups& after) {
    for (Index frame = 0; frame < layers_.frames.size(); ++frame) places_[right_of(frame)] = -far_away;
    for (const Index unknown : order) {
      for (const Index index : after[unknown]) {
        const Gap& gap = gaps_[index];
        if (gap.right >= column_count_ && !is_left_border(gap.right))
          places_[gap.right] = std::max(places_[gap.right], places_[unknown] + gap.size);
      }
    }
    for (Index rank = 0; rank < layers_.ranks; ++rank)
      for (const Index vertex : layers_.rows[rank]) layers_.vertices[vertex].x = places_[columns_[vertex]];
    for (Index frame = 1; frame < layers_.frames.size(); ++frame) {
      layers_.frames[frame].left = places_[left_of(frame)];
      layers_.frames[frame].right = places_[right_of(frame)];
    }
  }

  Layers& layers_;
  std::vector<Index> columns_;
  Index column_count_ = 0;
  std::vector<double> places_;
  std::vector<Gap> gaps_;
  double centre_ = 0;  ///< Of the heaviest column, which stays where it is.
};

}  // namespace

void make_room(Layers& layers) {
  sort_rows(layers);
  // Sorting can make columns cross where a frame spans pieces. Single vertices never do.
  for (const Lining lining : {Lining::across_frames, Lining::within_frames, Lining::nothing})
    if (Spacer{layers, lining}.solve()) return;
}

}  // namespace onnxlens::exporter::picture
