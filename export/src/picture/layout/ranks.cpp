// Ranks are found here and not by dot, because they decide where a large diagram can be cut.
#include <algorithm>
#include <ranges>
#include <utility>

#include "layers.hpp"

namespace onnxlens::exporter::picture {
namespace {

/// A vertex moves up to its source by this many ranks at most; beyond that it stays near its users.
constexpr Index longest_pull = 12;

enum class Bond : std::uint8_t {
  order,  ///< Only keeps one below the other.
  frame,  ///< Holds a whole frame next to a vertex.
  line,
};

struct Rule {
  Index upper;
  Index lower;
  Index distance;
  Bond bond;
};

/// Each link points down, and each vertex lies between the entry and exit of its frame.
std::vector<Rule> basic_rules(const Layers& layers) {
  std::vector<Rule> rules;
  const auto own_rank = [&](Index border) -> Index { return layers.vertices[border].kind == VertexKind::border; };
  for (Index index = 0; index < layers.vertices.size(); ++index) {
    const Frame& own = layers.frames[layers.vertices[index].frame];
    const Frame& around = index == own.entry || index == own.exit ? layers.frames[own.parent] : own;
    if (!exists(around.box)) continue;
    if (index != own.exit) rules.push_back({around.entry, index, own_rank(around.entry), Bond::order});
    if (index != own.entry) rules.push_back({index, around.exit, own_rank(around.exit), Bond::order});
  }
  for (const Link& link : layers.links)
    rules.push_back({link.upper, link.lower, 1, link.kind == EdgeKind::unseen ? Bond::order : Bond::line});
  return rules;
}

bool is_kind(const Diagram& diagram, Index vertex, BoxKind kind) {
  return vertex < diagram.boxes.size() && diagram.boxes[BoxId{vertex}].kind == kind;
}

/// Where the flow starts in a frame, its source stands above the whole frame, and likewise at the end.
/// Otherwise a source could come to stand beside the frame, and the line would have to bend.
void add_frame_rules(const Diagram& diagram, const Layers& layers, std::vector<Rule>& rules) {
  // For each vertex, the innermost frame that it shares with one before it, and with one after it.
  std::vector<Index> fed_in(layers.vertices.size(), page);
  std::vector<Index> feeds_in(layers.vertices.size(), page);
  auto flow = layers.links | std::views::filter([](const Link& link) {
                return link.kind == EdgeKind::main || link.kind == EdgeKind::plain;
              });
  for (const Link& link : flow) {
    const Index common = layers.common_frame(layers.vertices[link.upper].frame, layers.vertices[link.lower].frame);
    if (!is_kind(diagram, link.upper, BoxKind::input)) fed_in[link.lower] = std::max(fed_in[link.lower], common);
    if (!is_kind(diagram, link.lower, BoxKind::output)) feeds_in[link.upper] = std::max(feeds_in[link.upper], common);
  }
  // The end of one main path that feeds a frame on another is a tower, which stands beside that frame.
  std::vector<bool> is_on_main(layers.vertices.size());
  std::vector<bool> has_main_entry(layers.frames.size());
  for (const Link& link : flow) {
    if (link.kind != EdgeKind::main) continue;
    is_on_main[link.lower] = true;
    const Index to = layers.vertices[link.lower].frame;
    const Index entered = layers.frame_below(layers.common_frame(layers.vertices[link.upper].frame, to), to);
    if (entered != none) has_main_entry[entered] = true;
  }
  for (const Link& link : flow) {
    const Index from = layers.vertices[link.upper].frame;
    const Index to = layers.vertices[link.lower].frame;
    const Index common = layers.common_frame(from, to);
    const bool main = link.kind == EdgeKind::main;
    const Index left = layers.frame_below(main ? common : std::max(common, feeds_in[link.upper]), from);
    const Index entered = layers.frame_below(main ? common : std::max(common, fed_in[link.lower]), to);
    if (left == none && entered == none) continue;
    if (!main && entered != none && has_main_entry[entered] && is_on_main[link.upper]) continue;
    rules.push_back({left == none ? link.upper : layers.frames[left].exit,
                     entered == none ? link.lower : layers.frames[entered].entry, 1, Bond::frame});
  }
}

/// The diagram's own order, frame by frame, with inputs first and outputs and tags last.
std::vector<Index> reading_order(const Diagram& diagram, const Layers& layers) {
  const Groups members{
      3 * layers.frames.size(), diagram.boxes.size(), [&](Index index) {
        const Box& box = diagram.boxes[BoxId{index}];
        const Index frame = exists(box.parent) ? layers.vertices[to_index(box.parent)].frame : page;
        const bool tag = box.kind == BoxKind::junction && !box.label.empty();
        return 3 * frame + (box.kind == BoxKind::input ? 0 : box.kind == BoxKind::output || tag ? 2 : 1);
      }};
  std::vector<Index> order;
  std::vector<Index> pending;
  const auto open = [&](Index frame) {
    for (Index part = 3; part-- > 0;)
      pending.insert(pending.end(), members[3 * frame + part].rbegin(), members[3 * frame + part].rend());
  };
  for (open(page); !pending.empty();) {
    order.push_back(pending.back());
    pending.pop_back();
    const Index frame = layers.vertices[order.back()].frame;
    if (layers.frames[frame].entry != order.back()) continue;
    pending.push_back(layers.frames[frame].exit);
    open(frame);
  }
  return order;
}

/// Keeps the order of `wishes`, except that each vertex comes after those that must be above it.
std::vector<Index> follow_rules(std::span<const Index> wishes, std::span<const Rule> rules) {
  const Groups above{wishes.size(), rules.size(), [&](Index rule) { return rules[rule].lower; }};
  std::vector<Index> order;
  std::vector<bool> seen(wishes.size());
  std::vector<std::pair<Index, Index>> path;  // A vertex, and how many of its rules are done.
  const auto visit = [&](Index vertex) {
    if (!seen[vertex]) path.emplace_back(vertex, 0);
    seen[vertex] = true;
  };
  for (const Index start : wishes) {
    for (visit(start); !path.empty();) {
      auto& [vertex, followed] = path.back();
      if (followed < above[vertex].size()) {
        visit(rules[above[vertex][followed++]].upper);
      } else {
        order.push_back(vertex);
        path.pop_back();
      }
    }
  }
  return order;
}

/// A cycle can leave a vertex outside the entry and exit of its frame. Those two give way.
std::vector<Index> with_frames_whole(std::span<const Index> order, const Layers& layers) {
  std::vector<Index> missing(layers.frames.size());  // Its own vertices and frames, not yet placed.
  for (const Vertex& vertex : layers.vertices) ++missing[vertex.frame];
  for (const Frame& frame : std::span{layers.frames}.subspan(1)) ++missing[frame.parent];
  std::vector<bool> entered(layers.frames.size());
  std::vector<Index> whole;
  for (const Index vertex : order) {
    Index frame = layers.vertices[vertex].frame;
    const auto start = std::ssize(whole);
    for (Index outer = frame; outer != page && !entered[outer]; outer = layers.frames[outer].parent) {
      entered[outer] = true;
      whole.push_back(layers.frames[outer].entry);
    }
    std::reverse(whole.begin() + start, whole.end());
    if (vertex != layers.frames[frame].entry && vertex != layers.frames[frame].exit) whole.push_back(vertex);
    for (; --missing[frame] == 0 && frame != page; frame = layers.frames[frame].parent)
      whole.push_back(layers.frames[frame].exit);
  }
  return whole;
}

std::vector<Index> positions_in(std::span<const Index> order) {
  std::vector<Index> positions(order.size());
  for (Index at = 0; at < order.size(); ++at) positions[order[at]] = at;
  return positions;
}

/// Numbers the ranks that are in use from 0, and finds those of each frame.
void settle_ranks(std::span<const Index> ranks, Layers& layers) {
  std::vector<Index> used_before(ranks.empty() ? 1 : std::ranges::max(ranks) + 2);
  for (Index index = 0; index < ranks.size(); ++index)
    if (layers.vertices[index].kind != VertexKind::unused) used_before[ranks[index] + 1] = 1;
  std::partial_sum(used_before.begin(), used_before.end(), used_before.begin());
  layers.ranks = used_before.back();
  const auto widen = [](Frame& frame, Index first, Index last) {
    frame.first = std::min(frame.first, first);
    frame.last = std::max(frame.last, last);
  };
  for (Index index = 0; index < ranks.size(); ++index) {
    Vertex& vertex = layers.vertices[index];
    vertex.rank = vertex.kind == VertexKind::unused ? layers.ranks : used_before[ranks[index]];
    if (vertex.kind != VertexKind::unused) widen(layers.frames[vertex.frame], vertex.rank, vertex.rank);
  }
  for (const Frame& frame : std::views::reverse(layers.frames))
    widen(layers.frames[frame.parent], frame.first, frame.last);
}

}  // namespace

std::vector<Index> order_vertices(const Diagram& diagram, Layers& layers) {
  const std::vector<Index> reading = reading_order(diagram, layers);
  std::vector<Rule> rules = basic_rules(layers);
  std::vector<Index> order = with_frames_whole(follow_rules(reading, rules), layers);
  std::vector<Index> positions = positions_in(order);
  const auto goes_back = [&](const auto& link) { return positions[link.upper] > positions[link.lower]; };
  if (std::ranges::none_of(layers.links, goes_back)) return order;

  // A cycle is best opened where the diagram's own order goes back, as at the end of a loop's body.
  positions = positions_in(reading);
  std::erase_if(rules, [&](const Rule& rule) {
    return rule.bond == Bond::line && goes_back(rule) && !is_kind(diagram, rule.upper, BoxKind::junction) &&
           !is_kind(diagram, rule.upper, BoxKind::input) && !is_kind(diagram, rule.lower, BoxKind::output);
  });
  order = with_frames_whole(follow_rules(reading, rules), layers);
  positions = positions_in(order);
  for (Link& link : layers.links) {
    link.reversed = goes_back(link);
    if (link.reversed) std::swap(link.upper, link.lower);
  }
  return order;
}

void assign_ranks(const Diagram& diagram, std::span<const Index> order, Layers& layers) {
  std::vector<Rule> rules = basic_rules(layers);
  add_frame_rules(diagram, layers, rules);
  const std::vector<Index> positions = positions_in(order);
  std::erase_if(rules, [&](const Rule& rule) { return positions[rule.upper] >= positions[rule.lower]; });
  const Groups above{order.size(), rules.size(), [&](Index rule) { return rules[rule].lower; }};
  const Groups below{order.size(), rules.size(), [&](Index rule) { return rules[rule].upper; }};
  const auto bound = [&](std::span<const Index> some) {
    return std::ranges::any_of(some, [&](Index rule) { return rules[rule].bond != Bond::order; });
  };

  std::vector<Index> ranks(order.size());
  const auto highest = [&](Index vertex) {
    Index rank = 0;
    for (const Index rule : above[vertex]) rank = std::max(rank, ranks[rules[rule].upper] + rules[rule].distance);
    return rank;
  };
  const auto is_exit = [&](Index vertex) { return layers.frames[layers.vertices[vertex].frame].exit == vertex; };
  const auto is_entry = [&](Index vertex) { return layers.frames[layers.vertices[vertex].frame].entry == vertex; };

  // Everything as high as it can be; then down to its users, so that inputs and constants stand next
  // to them; then short branches back up to where they start.
  for (const Index vertex : order) ranks[vertex] = highest(vertex);
  for (const Index vertex : std::views::reverse(order)) {
    if (below[vertex].empty() || (!is_entry(vertex) && !is_exit(vertex) && !bound(below[vertex]))) continue;
    ranks[vertex] = none;
    for (const Index rule : below[vertex])
      ranks[vertex] = std::min(ranks[vertex], ranks[rules[rule].lower] - rules[rule].distance);
  }
  for (const Index vertex : order) {
    const Index rank = highest(vertex);
    if (is_exit(vertex) || (bound(above[vertex]) && ranks[vertex] - rank <= longest_pull)) ranks[vertex] = rank;
  }
  // A dot with lines on one side only is where they cross the border of the picture.
  const Index last = ranks.empty() ? 0 : std::ranges::max(ranks) + 2;
  for (const Index vertex : order) {
    const bool is_dot = layers.vertices[vertex].kind == VertexKind::dot;
    ranks[vertex] = is_dot && above[vertex].empty() ? 0 : is_dot && below[vertex].empty() ? last : ranks[vertex] + 1;
  }
  settle_ranks(ranks, layers);
}

}  // namespace onnxlens::exporter::picture
