#include "channel.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <onnxlens/wire/small_vector.hpp>

#include "../metrics.hpp"

namespace onnxlens::exporter::picture {
namespace {

constexpr double clearance = 5;    ///< Between a line and anything that it passes.
constexpr double port_inset = 10;  ///< Keeps arrows off the corners of a box.
constexpr double narrowest_port_gap = 6;
constexpr double same_place = 0.01;
constexpr std::size_t most_lanes_crossed = 3;
constexpr std::size_t most_nets_weighed = 24;

/// Hops that share a track: those that fork from one vertex, or those that merge into one.
struct Net {
  std::vector<Index> hops;
  double left = std::numeric_limits<double>::infinity();
  double right = -std::numeric_limits<double>::infinity();
};

class ChannelPlanner {
 public:
  ChannelPlanner(const Layers& layers, Index rank, std::vector<Passage>& passages)
      : layers_(layers), rank_(rank), passages_(passages) {}

  Index run() {
    for (std::size_t at = 0; at < layers_.rows[rank_].size(); ++at) choose_ports(at);
    if (bent_.empty()) return 0;
    std::vector<Net> nets = gather_nets();
    order_nets(nets);
    return assign_tracks(nets);
  }

 private:
  [[nodiscard]] const Vertex& upper(Index hop) const { return layers_.vertices[layers_.hops[hop].upper]; }

  /// Whether a line can run from the side of the vertex at a place in a row to `x`, and on vertically from there.
  [[nodiscard]] bool is_clear(Index rank, std::size_t at, double x, Index source) const {
    const std::span<const Index> row = layers_.rows[rank];
    const Vertex& vertex = layers_.vertices[row[at]];
    for (Index index = vertex.frame; index != page; index = layers_.frames[index].parent) {
      const Frame& frame = layers_.frames[index];
      if (x > frame.left - clearance && x < frame.left + layers_.left_padding() - 1) return false;
      if (x > frame.right - clearance && x < frame.right + frame.stack + clearance) return false;
    }
    const bool leftwards = x < vertex.x;
    for (std::size_t passed = 0; passed <= most_lanes_crossed; ++passed) {
      if (leftwards ? at == 0 : at + 1 == row.size()) return true;
      const Index next = row[leftwards ? --at : ++at];
      const Vertex& other = layers_.vertices[next];
      const Index frame = layers_.frame_below(layers_.common_frame(vertex.frame, other.frame), other.frame);
      const bool crossed = leftwards ? x + clearance < other.x : x - clearance > other.x;
      if (frame != none || other.kind != VertexKind::lane || !crossed)
        return stops_before(next, frame, x, leftwards, source);
    }
    return false;
  }

  /// Whether a line at `x` keeps clear of a neighbour, and of the `frame` that the neighbour alone is in.
  [[nodiscard]] bool stops_before(Index next, Index frame, double x, bool leftwards, Index source) const {
    const Vertex& other = layers_.vertices[next];
    if (frame == none && other.kind == VertexKind::lane && std::abs(other.x - x) < same_place &&
        !layers_.arriving[next].empty() && layers_.hops[layers_.arriving[next][0]].upper == source) {
      return true;  // It branches off a lane that goes on.
    }
    if (leftwards ? x - clearance <= other.x + other.right_room : x + clearance >= other.x - other.left_room)
      return false;
    if (frame == none) return true;
    const Frame& around = layers_.frames[frame];
    return leftwards ? x - clearance > around.right + around.stack : x + clearance < around.left;
  }

  void choose_ports(std::size_t at) {
    const Index index = layers_.rows[rank_][at];
    const Vertex& vertex = layers_.vertices[index];
    hops_.assign(layers_.arriving[index].begin(), layers_.arriving[index].end());
    if (hops_.empty()) return;
    std::ranges::sort(hops_, {}, [&](Index hop) { return std::pair{upper(hop).x, hop}; });
    // Lines that cross a frame's heading keep to the middle, where the title leaves room for them.
    const bool under_title = vertex.frame != page && layers_.frames[vertex.frame].first == rank_;
    if (!under_title && hops_.size() > 1 && (vertex.kind == VertexKind::box || vertex.kind == VertexKind::round)) {
      enter_side(at, -1);
      enter_side(at, 1);
    }
    enter_top(vertex, under_title);
    for (const Index hop : hops_)
      if (std::abs(passages_[hop].x - upper(hop).x) > same_place && !leave_side(hop)) bent_.push_back(hop);
  }

  /// Takes the outermost hops of one side out of `hops_`. The heaviest hop stays for the top of a box.
  void enter_side(std::size_t at, double side) {
    const Vertex& vertex = layers_.vertices[layers_.rows[rank_][at]];
    const bool round = vertex.kind == VertexKind::round;

    const auto most = static_cast<std::size_t>(round ? 1 : std::max(1.0, (vertex.height - 4) / port_gap));
    SmallVector<Index, 4> taken;
    while (taken.size() < most && hops_.size() > (round ? 0 : 1)) {
      const auto outermost = side < 0 ? hops_.begin() : hops_.end() - 1;
      const double x = upper(*outermost).x;
      const double least = vertex.width / 2 + (side > 0 ? vertex.overhang : 0) + arrow_length + 3;
      if ((x - vertex.x) * side < least || !is_clear(rank_, at, x, layers_.hops[*outermost].upper)) break;
      if (side < 0 && x < taken_up_to_ + clearance) break;
      if (side > 0) taken_up_to_ = std::max(taken_up_to_, x);
      taken.push_back(*outermost);
      hops_.erase(outermost);
    }
    for (std::size_t nth = 0; nth < taken.size(); ++nth) {
      const double below_middle = static_cast<double>(taken.size() - 1) / 2 - static_cast<double>(nth);
      passages_[taken[nth]] = {Course::into_side, vertex.x + side * vertex.width / 2 + (side > 0 ? vertex.stack : 0),
                               below_middle * port_gap};
    }
  }

  /// A line that comes down on the middle stays there, and the others keep to their sides of it.
  void enter_top(const Vertex& vertex, bool centred) {
    const bool is_wide = vertex.kind == VertexKind::box || vertex.kind == VertexKind::border;
    const double inset = vertex.kind == VertexKind::box ? std::min(port_inset, vertex.width / 6) : 0;
    const double room = is_wide ? vertex.width / 2 - inset : 0;
    const double spread = (static_cast<double>(hops_.size()) - 1) * port_gap;
    const bool alone = hops_.size() == 1 && std::abs(upper(hops_[0]).x - vertex.x) > room;
    const double reach = centred || alone ? std::min(room, spread) : room;
    const auto middle =
        std::ranges::find_if(hops_, [&](Index hop) { return std::abs(upper(hop).x - vertex.x) < same_place; });
    if (middle == hops_.end()) return share_ports(hops_, vertex.x - reach, vertex.x + reach, vertex.x);
    const double gap = std::min(port_gap, reach);
    passages_[*middle].x = vertex.x;
    share_ports({hops_.begin(), middle}, vertex.x - reach, vertex.x - gap, vertex.x - reach);
    share_ports({middle + 1, hops_.end()}, vertex.x + gap, vertex.x + reach, vertex.x + reach);
  }

  /// Lines come down where they are if they can, and else next to each other. Too many merge at `common`.
  void share_ports(std::span<const Index> hops, double first, double last, double common) {
    const double steps = static_cast<double>(hops.size()) - 1;
    const double gap = steps > 0 ? std::min(port_gap, (last - first) / steps) : port_gap;
    last -= steps * gap;
    for (const Index hop : hops) {
      passages_[hop].x = gap < narrowest_port_gap ? common : std::min(std::max(upper(hop).x, first), last);
      first = passages_[hop].x + gap;
      last += gap;
    }
  }

  bool leave_side(Index hop) {
    const Vertex& from = upper(hop);
    if ((from.kind != VertexKind::dot && from.kind != VertexKind::via) || from.labelled != none) return false;
    const double x = passages_[hop].x;
    const Frame& frame = layers_.frames[from.frame];
    if (from.frame != page && (x < frame.left || x > frame.right)) return false;
    const std::span<const Index> row = layers_.rows[rank_ - 1];
    const auto place =
        std::ranges::lower_bound(row, from.x, {}, [&](Index index) { return layers_.vertices[index].x; });
    if (!is_clear(rank_ - 1, static_cast<std::size_t>(place - row.begin()), x, none)) return false;
    passages_[hop].course = Course::out_of_side;
    return true;
  }

  std::vector<Net> gather_nets() {
    std::map<Index, Index> forks;
    for (const Index hop : bent_) ++forks[layers_.hops[hop].upper];
    std::map<std::pair<Index, double>, Net> by_end;
    for (const Index hop : bent_) {
      const Index source = layers_.hops[hop].upper;
      Net& net = by_end[forks[source] > 1 ? std::pair{source, 0.0} : std::pair{none, passages_[hop].x}];
      net.hops.push_back(hop);
      net.left = std::min({net.left, upper(hop).x, passages_[hop].x});
      net.right = std::max({net.right, upper(hop).x, passages_[hop].x});
    }
    std::vector<Net> nets;
    for (auto& [end, net] : by_end) nets.push_back(std::move(net));
    return nets;
  }

  /// What it costs to run `high` above `low`: crossings, and more for lines that would lie on each other.
  [[nodiscard]] int cost_above(const Net& high, const Net& low) const {
    int cost = 0;
    for (const Index hop : high.hops) {
      const double x = passages_[hop].x;
      cost += x > low.left && x < low.right;
    }
    for (const Index hop : low.hops) {
      const double x = upper(hop).x;
      cost += x > high.left && x < high.right;
      for (const Index other : high.hops) cost += std::abs(passages_[other].x - x) < clearance ? 8 : 0;
    }
    return cost;
  }

  /// From the top track down. Among lines that go the same way, the one that starts furthest on is first.
  void order_nets(std::vector<Net>& nets) const {
    std::ranges::stable_sort(nets, {}, [&](const Net& net) {
      const double start = upper(net.hops[0]).x;
      return start == net.left ? std::pair{1, -start} : std::pair{0, start};
    });
    if (nets.size() > most_nets_weighed || bent_.size() > 4 * most_nets_weighed) return;
    const auto regret = [&](const Net& high, const Net& low) {
      return std::max(0, cost_above(high, low) - cost_above(low, high));
    };
    for (auto first = nets.begin(); first != nets.end(); ++first) {
      std::pair best{std::numeric_limits<int>::max(), first};
      for (auto net = first; net != nets.end() && best.first > 0; ++net) {
        int total = 0;
        for (auto other = first; other != nets.end(); ++other) total += other == net ? 0 : regret(*net, *other);
        best = std::min(best, {total, net});
      }
      std::rotate(first, best.second, best.second + 1);
    }
  }

  /// Each net goes just below the lowest earlier one that it overlaps.
  Index assign_tracks(const std::vector<Net>& nets) {
    std::map<double, Index> depths{{-std::numeric_limits<double>::infinity(), 0}};  // From each x on.
    const auto split = [&](double x) { return depths.emplace(x, std::prev(depths.upper_bound(x))->second).first; };
    Index tracks = 0;
    for (const Net& net : nets) {
      const auto first = split(net.left - clearance / 2);
      const auto end = split(net.right + clearance / 2);
      Index track = 0;
      for (auto stretch = first; stretch != end; ++stretch) track = std::max(track, stretch->second);
      depths.erase(std::next(first), end);
      first->second = track + 1;
      tracks = std::max(tracks, track + 1);
      for (const Index hop : net.hops) passages_[hop] = {Course::track, passages_[hop].x, static_cast<double>(track)};
    }
    return tracks;
  }

  const Layers& layers_;
  Index rank_;
  std::vector<Passage>& passages_;
  std::vector<Index> hops_;  ///< Into the top of the current vertex, from left to right.
  std::vector<Index> bent_;  ///< Those that need a track.
  /// How far the lines into the right sides of earlier vertices reach.
  double taken_up_to_ = -std::numeric_limits<double>::infinity();
};

}  // namespace

Index plan_channel(const Layers& layers, Index rank, std::vector<Passage>& passages) {
  return ChannelPlanner{layers, rank, passages}.run();
}

}  // namespace onnxlens::exporter::picture
