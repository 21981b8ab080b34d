#include <algorithm>
#include <numeric>
#include <tuple>
#include <unordered_map>

#include "units.hpp"

namespace onnxlens::analysis::blocks {
namespace {

/// Depth is counted in layers, which unlike operators is the same for every exporter.
class TrunkFinder {
 public:
  TrunkFinder(const BlockTree& tree, ScopeId scope, const IdVector<VertexId, BlockId>& fused)
      : blocks_(tree.blocks()), graph_(tree.graph()) {
    collect(scope, fused);
    measure();
  }

  Trunks run() {
    for (auto first = edges_.begin(); first != edges_.end();) {
      const auto end = std::find_if(first, edges_.end(), [&](const Link& link) {
        return link.from != first->from || link.value != first->value;
      });
      if (end - first > 1) set_hub_aside({first, end});
      first = end;
    }
    for (Link& link : edges_) link.is_side |= units_[link.from].is_remote || leads_to_tail(link);
    return split();
  }

 private:
  struct Link {
    std::uint32_t from;
    ValueId value;
    std::uint32_t to;
    bool is_side = false;
    auto operator<=>(const Link&) const = default;
  };
  struct Unit {
    BlockId block;
    std::uint32_t level = 0;   // The most layers on a path to here, this one included.
    std::uint32_t steps = 0;   // The same in units.
    std::uint32_t height = 0;  // The most layers on a path from here, this one included.
    std::uint32_t reads = 0;
    std::uint32_t readers = 0;
    bool is_remote = false;            // An outside source that mostly feeds what is not selected.
    bool is_shared_later = false;      // It or a cheap unit after it has several readers.
    std::uint32_t join = Units::none;  // The first unit from here on that reads several values.
  };

  [[nodiscard]] std::uint32_t layers(std::uint32_t unit) const {
    return exists(units_[unit].block) && blocks_[units_[unit].block].layers > 0 ? 1 : 0;
  }
  [[nodiscard]] Role role(std::uint32_t unit) const { return blocks_[units_[unit].block].role; }

  /// A fused block gives its output at its last vertex, so that order is sorted.
  void collect(ScopeId scope, const IdVector<VertexId, BlockId>& fused) {
    const IdRange<VertexId> range = graph_.scope(scope).vertices;
    std::vector<std::uint32_t> unit_at(range.size(), Units::none);
    std::unordered_map<VertexId, std::uint32_t> outside;
    const auto unit_of = [&](VertexId source) {
      if (range.contains(source) && exists(fused[source])) return unit_at[range.position(blocks_[fused[source]].last)];
      const auto [place, is_new] = outside.try_emplace(source, static_cast<std::uint32_t>(units_.size()));
      if (is_new) {
        const std::span<const VertexId> readers = graph_.readers(source);
        const auto is_left_out = [&](VertexId reader) { return exists(graph_[reader].node) && !exists(fused[reader]); };
        const bool is_remote =
            scope == main_scope && 2 * std::ranges::count_if(readers, is_left_out) > std::ssize(readers);
        units_.push_back({.block = no<BlockId>, .is_remote = is_remote});
      }
      return place->second;
    };
    for (std::size_t at = 0; at < range.size(); at += 1 + graph_.inside(range[at]).size()) {
      const BlockId block = fused[range[at]];
      if (!exists(block) || blocks_[block].last != range[at]) continue;
      const std::size_t first_edge = edges_.size();
      const auto add_uses = [&](VertexId vertex) {
        for (const Use& use : graph_.uses(vertex)) {
          if (fused[use.source] != block) edges_.push_back({unit_of(use.source), use.value, 0});
        }
      };
      blocks_[block].kind == BlockKind::op ? add_uses(range[at]) : blocks_.for_each_vertex(block, add_uses);
      unit_at[at] = static_cast<std::uint32_t>(units_.size());
      for (Link& link : std::span{edges_}.subspan(first_edge)) link.to = unit_at[at];
      units_.push_back({block});
    }
    if (!std::ranges::is_sorted(edges_)) std::ranges::sort(edges_);
    edges_.erase(std::unique(edges_.begin(), edges_.end()), edges_.end());
  }

  void measure() {
    for (std::uint32_t unit = 0; unit < units_.size(); ++unit) units_[unit].level = units_[unit].height = layers(unit);
    for (const Link& link : edges_) {
      Unit& to = units_[link.to];
      to.level = std::max(to.level, units_[link.from].level + layers(link.to));
      ++to.reads;
      ++units_[link.from].readers;
    }
    for (std::uint32_t unit = 0; unit < units_.size(); ++unit) units_[unit].join = unit;
    for (auto link = edges_.rbegin(); link != edges_.rend(); ++link) {
      Unit& from = units_[link->from];
      from.height = std::max(from.height, units_[link->to].height + layers(link->from));
      from.is_shared_later |= from.readers > 2 || (units_[link->to].level == 0 && units_[link->to].is_shared_later);
      if (from.reads < 2) from.join = units_[link->to].join;
    }
  }

  /// `links` carry one value. Readers that use it alike, but at different depths, are layers that share it.
  void set_hub_aside(std::span<Link> links) {
    const auto manner = [&](const Link& link) { return std::pair{role(link.to), role(units_[link.to].join)}; };
    const auto height = [&](const Link& link) { return units_[units_[link.to].join].height; };
    std::ranges::stable_sort(links, {}, [&](const Link& link) { return std::pair{manner(link), height(link)}; });
    std::vector<std::pair<std::span<Link>, std::size_t>> classes;
    for (auto first = links.begin(); first != links.end();) {
      auto end = first + 1;
      std::size_t depths = 1;
      for (; end != links.end() && manner(*end) == manner(*first); ++end)
        depths += height(*end) >= height(end[-1]) + 2 ? 1 : 0;
      classes.emplace_back(std::span{first, end}, depths);
      first = end;
    }
    const bool is_only_shared = std::ranges::all_of(classes, [](const auto& each) { return each.second >= 2; });
    // If it goes on to be shared further down, as a mask for the encoder and one for the decoder, that is the place to
    // cut.
    const auto is_cheap_start = [&](const Link& link) {
      return units_[link.to].level == 0 && units_[link.to].is_shared_later;
    };
    if (std::ranges::all_of(links, is_cheap_start)) return;
    for (const auto& [members, depths] : classes) {
      // Residual blocks nest up to three deep, and a level of a pyramid goes to the next stage and to the neck.
      const Role reader = role(members[0].to);
      const std::size_t fewest = reader == Role::convolution ? 3 : is_only_shared ? 2 : reader == Role::add ? 4 : 3;
      if (depths < fewest) continue;
      // A concatenation that collects earlier results goes on from the latest of them.
      for (Link& link : members)
        link.is_side = role(link.to) != Role::concat || units_[link.to].level != units_[link.from].level ||
                       units_[link.from].level == 0;
    }
  }

  [[nodiscard]] bool leads_to_tail(const Link& link) const {
    const Unit& from = units_[link.from];
    const Unit& to = units_[link.to];
    const bool collects = role(link.to) == Role::concat && to.reads >= 3;
    return to.height == 0 && from.level > 0 && from.height >= 2 + layers(link.from) &&
           (to.level == from.level || collects);
  }

  /// Units that only feed others are ordered right before their reader, and after the deeper ways into it.
  std::vector<std::uint32_t> trunk_order() {
    for (const Link& link : edges_) {
      if (!link.is_side)
        units_[link.to].steps = std::max(units_[link.to].steps, units_[link.from].steps + 1 + 4 * layers(link.from));
    }
    std::vector<Link> deepest_first = edges_;
    std::erase_if(deepest_first, [](const Link& link) { return link.is_side; });
    const auto depth = [&](const Link& link) { return units_[link.from].steps + 4 * layers(link.from); };
    const auto is_deeper = [&](const Link& a, const Link& b) {
      return a.to != b.to ? a.to < b.to : depth(a) > depth(b);
    };
    if (!std::ranges::is_sorted(deepest_first, is_deeper)) std::ranges::stable_sort(deepest_first, is_deeper);
    std::vector<bool> is_read(units_.size());
    const wire::Lists<std::uint32_t> before{units_.size(), [&](auto add) {
                                              for (const Link& link : deepest_first) add(link.to, link.from);
                                            }};
    for (const Link& link : deepest_first) is_read[link.from] = true;

    std::vector<std::uint32_t> order;
    std::vector<bool> seen(units_.size());
    std::vector<std::pair<std::uint32_t, std::uint32_t>> stack;
    for (std::uint32_t sink = 0; sink < units_.size(); ++sink) {
      if (!is_read[sink]) stack.emplace_back(sink, 0);
      while (!stack.empty()) {
        const auto [unit, next] = stack.back();
        ++stack.back().second;
        if (next == before[unit].size()) {
          order.push_back(unit);
          stack.pop_back();
        } else if (const std::uint32_t source = before[unit][next]; !seen[source]) {
          seen[source] = true;
          stack.emplace_back(source, 0);
        }
      }
    }
    return order;
  }

  /// For each unit, a representative of the blocks that the trunk connects it with.
  [[nodiscard]] std::vector<std::uint32_t> components() const {
    std::vector<std::uint32_t> leader(units_.size());
    std::iota(leader.begin(), leader.end(), 0U);
    const auto find = [&](std::uint32_t unit) {
      while (leader[unit] != unit) unit = leader[unit] = leader[leader[unit]];
      return unit;
    };
    for (const Link& link : edges_) {
      if (!link.is_side && exists(units_[link.from].block)) leader[find(link.to)] = find(link.from);
    }
    for (std::uint32_t unit = 0; unit < units_.size(); ++unit) leader[unit] = find(unit);
    return leader;
  }

  /// Each part has its own stand-in for an outside source, if more than one of its blocks reads that.
  Trunks split() {
    const std::vector<std::uint32_t> leader = components();
    std::vector<std::uint32_t> part_of(units_.size(), Units::none);
    std::vector<BlockList> lists;
    const std::vector<std::uint32_t> order = trunk_order();
    for (const std::uint32_t unit : order) {
      if (!exists(units_[unit].block) || part_of[leader[unit]] != Units::none) continue;
      part_of[leader[unit]] = static_cast<std::uint32_t>(lists.size());
      lists.emplace_back();
    }
    const auto part = [&](std::uint32_t unit) { return part_of[leader[unit]]; };

    std::vector<std::tuple<std::uint32_t, std::uint32_t, std::uint32_t>> entries;  // Part, source, reader.
    for (const Link& link : edges_) {
      if (!link.is_side && !exists(units_[link.from].block)) entries.emplace_back(part(link.to), link.from, link.to);
    }
    std::ranges::sort(entries);
    entries.erase(std::ranges::unique(entries).begin(), entries.end());
    std::vector<std::vector<ChildEdge>> edges(lists.size());
    for (std::size_t at = 0; at < entries.size(); ++at) {
      const auto [into, source, reader] = entries[at];
      const auto is_same = [&](std::size_t other) {
        return other < entries.size() && std::get<0>(entries[other]) == std::get<0>(entries[at]) &&
               std::get<1>(entries[other]) == std::get<1>(entries[at]);
      };
      if (!is_same(at - 1) && !is_same(at + 1)) continue;
      if (!is_same(at - 1)) lists[into].push_back(no<BlockId>);
      edges[into].emplace_back(lists[into].size() - 1, reader);
    }

    std::vector<std::uint32_t> place(units_.size());
    for (const std::uint32_t unit : order) {
      if (!exists(units_[unit].block)) continue;
      place[unit] = static_cast<std::uint32_t>(lists[part(unit)].size());
      lists[part(unit)].push_back(units_[unit].block);
    }
    for (std::vector<ChildEdge>& list : edges) {
      for (ChildEdge& edge : list) edge.second = place[edge.second];
    }
    Trunks trunks{{}, std::vector<bool>(lists.size())};
    for (const Link& link : edges_) {
      if (!exists(units_[link.from].block)) continue;
      if (!link.is_side) edges[part(link.to)].emplace_back(place[link.from], place[link.to]);
      if (part(link.from) != part(link.to)) trunks.feeds_aside[part(link.from)] = true;
    }
    for (std::size_t at = 0; at < lists.size(); ++at)
      trunks.parts.emplace_back(std::move(lists[at]), std::move(edges[at]));
    return trunks;
  }

  const Blocks& blocks_;
  const DataGraph& graph_;
  std::vector<Unit> units_;
  std::vector<Link> edges_;  // By source.
};

}  // namespace

Trunks find_trunks(const BlockTree& tree, ScopeId scope, const IdVector<VertexId, BlockId>& fused) {
  return TrunkFinder{tree, scope, fused}.run();
}

}  // namespace onnxlens::analysis::blocks
