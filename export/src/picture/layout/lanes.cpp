#include <algorithm>

#include "layers.hpp"

namespace onnxlens::exporter::picture {
namespace {

constexpr Index lane_weight = 16;
constexpr Index chain_weight = 8;
constexpr Index branch_weight = 4;
constexpr Index turn_weight = 2;  ///< Into and out of a lane.
constexpr Index side_weight = 1;

/// The links of one source that have not yet arrived.
struct Bundle {
  Index frame;  ///< Around all their ends.
  bool main;
  bool side;
};

class LaneMaker {
 public:
  explicit LaneMaker(Layers& layers)
      : layers_(layers),
        most_(32 * layers.vertices.size() + 100'000),
        arrivals_(layers.vertices.size()),
        departures_(layers.vertices.size()) {
    for (const Link& link : layers.links) {
      ++arrivals_[link.lower];
      ++departures_[link.upper];
    }
  }

  [[nodiscard]] bool within_budget() const { return layers_.vertices.size() <= most_; }

  /// One lane leads all links of a source down, and each leaves it just above its end.
  void lead_down(Index source, std::span<Index> links) {
    const auto end_of = [&](Index link) { return layers_.vertices[layers_.links[link].lower]; };
    std::ranges::sort(links, {}, [&](Index link) { return std::pair{end_of(link).rank, link}; });
    bundles_.resize(links.size());
    for (std::size_t at = links.size(); at-- > 0;) {
      const EdgeKind kind = layers_.links[links[at]].kind;
      const Bundle rest = at + 1 < links.size() ? bundles_[at + 1] : Bundle{end_of(links[at]).frame, false, true};
      bundles_[at] = {layers_.common_frame(rest.frame, end_of(links[at]).frame), rest.main || kind == EdgeKind::main,
                      rest.side && kind == EdgeKind::side};
    }
    Index upper = source;
    for (std::size_t at = 0; at < links.size(); ++at) {
      const Link& link = layers_.links[links[at]];
      const Index end = end_of(links[at]).rank;
      for (Index rank = layers_.vertices[upper].rank + 1; rank < end; ++rank) {
        const Index lane = add_lane(frame_for(source, bundles_[at], rank, end), rank);
        const Index weight = upper != source ? lane_weight : at == 0 ? chain_weight : turn_weight;
        layers_.hops.push_back({upper, lane, bundles_[at].main ? main_weight : weight});
        upper = lane;
      }
      layers_.hops.push_back({upper, link.lower, last_weight(link, upper != source), links[at]});
    }
  }

  /// Gives each frame a vertex in each of its ranks, so that nothing else is put there.
  void fill_frames() {
    const Groups members{layers_.frames.size(), layers_.vertices.size(),
                         [&](Index vertex) { return layers_.vertices[vertex].frame; }};
    std::vector<std::vector<std::pair<Index, Index>>> taken(layers_.frames.size());
    for (auto index = static_cast<Index>(layers_.frames.size() - 1); index != page && within_budget(); --index) {
      const Frame& frame = layers_.frames[index];
      for (const Index member : members[index]) {
        const Vertex& vertex = layers_.vertices[member];
        if (vertex.kind != VertexKind::unused) taken[index].emplace_back(vertex.rank, vertex.rank);
      }
      std::ranges::sort(taken[index]);
      Index rank = frame.first;
      for (const auto& [first, last] : taken[index]) {
        for (; rank < first; ++rank) add_lane(index, rank);
        rank = std::max(rank, last + 1);
      }
      taken[frame.parent].emplace_back(frame.first, frame.last);
    }
  }

 private:
  /// Where lines compete to be straight, loose ends such as constants and tags give way.
  [[nodiscard]] Index last_weight(const Link& link, bool from_lane) const {
    if (link.kind == EdgeKind::main) return main_weight;
    if (layers_.vertices[link.lower].kind == VertexKind::via && link.kind == EdgeKind::side) return turn_weight;
    const bool only_arrival = arrivals_[link.lower] == 1;
    if (only_arrival && departures_[link.upper] == 1) return chain_weight;
    if (link.kind == EdgeKind::side && !only_arrival) return side_weight;
    const bool loose =
        (arrivals_[link.upper] == 0 && departures_[link.upper] == 1) || (departures_[link.lower] == 0 && only_arrival);
    return loose ? side_weight : from_lane && !only_arrival ? turn_weight : branch_weight;
  }

  Index add_lane(Index frame, Index rank) {
    layers_.vertices.push_back({.frame = frame, .rank = rank});
    return static_cast<Index>(layers_.vertices.size() - 1);
  }

  /// The main path runs through the frames at its ends, and a frame's result leaves it at the bottom. Other lanes
  /// stay outside and enter from the side.
  [[nodiscard]] Index frame_for(Index source, const Bundle& bundle, Index rank, Index end) const {
    const Index from = layers_.vertices[source].frame;
    const Index common = layers_.common_frame(from, bundle.frame);
    const auto innermost = [&](Index frame) {
      while (frame != common && (rank < layers_.frames[frame].first || rank > layers_.frames[frame].last))
        frame = layers_.frames[frame].parent;
      return frame;
    };
    const bool ends_near_top = !bundle.side && end <= layers_.frames[bundle.frame].first + 1;
    const Index entered = bundle.main || ends_near_top ? innermost(bundle.frame) : common;
    if (entered != common) return entered;
    if (bundle.main) return innermost(from);
    const Index own = innermost(from);
    return !bundle.side && departures_[source] == 1 && layers_.frames[own].last < end ? own : common;
  }

  Layers& layers_;
  std::size_t most_;
  std::vector<Index> arrivals_;
  std::vector<Index> departures_;
  std::vector<Bundle> bundles_;
};

}  // namespace

Status add_lanes(Layers& layers) {
  std::erase_if(layers.links, [](const Link& link) { return link.kind == EdgeKind::unseen; });
  const std::size_t sources = layers.vertices.size();
  Groups leaving{sources, layers.links.size(), [&](Index link) { return layers.links[link].upper; }};
  LaneMaker maker{layers};
  for (Index source = 0; source < sources && maker.within_budget(); ++source) maker.lead_down(source, leaving[source]);
  maker.fill_frames();
  if (!maker.within_budget())
    return Error{ErrorKind::limit, "the diagram is too tangled to lay out; draw a part of it"};
  layers.rows = {layers.ranks + 1, layers.vertices.size(), [&](Index vertex) { return layers.vertices[vertex].rank; }};
  layers.arriving = {layers.vertices.size(), layers.hops.size(), [&](Index hop) { return layers.hops[hop].lower; }};
  return done;
}

}  // namespace onnxlens::exporter::picture
