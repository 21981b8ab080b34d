#include "parts.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <ranges>

#include "idioms.hpp"
#include "repeats.hpp"
#include "units.hpp"

namespace onnxlens::analysis::blocks {
namespace {

/// One for each block of a list.
using Marks = std::vector<bool>;

/// What feeds some marked blocks or follows from them, by any way. Each includes those blocks.
struct Reach {
  Marks before;
  Marks after;

  Reach(const Marks& marks, std::span<const ChildEdge> edges) : before(marks), after(marks) {
    for (const auto& [from, to] : edges) after[to] = after[to] || after[from];
    for (const auto& [from, to] : edges | std::views::reverse) before[from] = before[from] || before[to];
  }

  /// What comes before the marked blocks, what lies among them, and the rest. No edge leads to an earlier part.
  [[nodiscard]] std::array<BlockList, 3> split(BlockSpan list) const {
    std::array<BlockList, 3> parts;
    for (std::size_t at = 0; at < list.size(); ++at) parts[!before[at] ? 2 : after[at] ? 1 : 0].push_back(list[at]);
    return parts;
  }
};

template <class Test>
Marks marks_of(BlockSpan list, Test test) {
  Marks marks;
  for (const BlockId id : list) marks.push_back(test(id));
  return marks;
}

/// Gathers what comes before the first layer, and what comes after the last, if that is a lot.
BlockList with_processing(BlockTree& tree, BlockList list) {
  constexpr std::size_t many = 6;
  const Marks layers = marks_of(list, [&](BlockId id) { return tree[id].layers > 0 || tree[id].is_auxiliary; });
  if (std::ranges::count(layers, false) < std::ptrdiff_t{many} || std::ranges::count(layers, true) == 0) return list;
  std::array<BlockList, 3> parts = Reach{layers, tree.blocks().edges_among(list)}.split(list);
  if (parts[0].size() < many && parts[2].size() < many) return list;
  if (parts[0].size() >= many) parts[0] = {tree.add(BlockKind::group, Idiom::pre_processing, thin_out(tree, parts[0]))};
  if (parts[2].size() >= many)
    parts[2] = {tree.add(BlockKind::group, Idiom::post_processing, thin_out(tree, parts[2]))};
  return joined(parts);
}

/// The post-processing, and all from a concatenation of many results on, if no layer follows it.
Marks tails_of(BlockTree& tree, const Units& units, std::span<const ChildEdge> edges) {
  const BlockList& list = units.blocks;
  const Marks precedes_layer = Reach{marks_of(list, [&](BlockId id) { return tree[id].layers > 0; }), edges}.before;
  Marks starts;
  for (std::uint32_t unit = 0; unit < units.size(); ++unit) {
    const bool collects = tree[list[unit]].role == Role::concat && units.before[unit].size() >= 3;
    starts.push_back(tree[list[unit]].idiom == Idiom::post_processing || (collects && !precedes_layer[unit]));
  }
  return Reach{starts, edges}.after;
}

/// Gathers the branches that leave one block and meet nothing before the tail, if several blocks have such: the
/// heads on the levels of a pyramid. Where the levels never meet, only heads that do not fork differ from the trunk.
BlockList with_heads(BlockTree& tree, BlockList list, bool may_fork) {
  const std::vector<ChildEdge> edges = tree.blocks().edges_among(list);
  const Units units{list, edges};
  const Marks is_tail = tails_of(tree, units, edges);
  Marks is_twig(list.size());
  for (std::uint32_t unit = units.size(); unit-- > 0;) {
    is_twig[unit] =
        !is_tail[unit] && units.before[unit].size() == 1 && units.before[unit][0] < unit &&
        (may_fork || units.after[unit].size() == 1) &&
        std::ranges::all_of(units.after[unit], [&](std::uint32_t next) { return is_tail[next] || is_twig[next]; });
  }
  BlockList trunk;
  BlockList tails;
  std::map<std::uint32_t, BlockList> heads;  // By the unit of the trunk that they leave.
  std::vector<std::uint32_t> origin(list.size());
  double macs_in_heads_less_trunk = 0;
  for (std::uint32_t unit = 0; unit < units.size(); ++unit) {
    origin[unit] = is_twig[unit] ? origin[units.before[unit][0]] : unit;
    (is_twig[unit] ? heads[origin[unit]] : is_tail[unit] ? tails : trunk).push_back(list[unit]);
    macs_in_heads_less_trunk += (is_twig[unit] ? 1 : -2) * tree[list[unit]].work.macs;
  }
  const auto is_head = [&](const auto& entry) {
    return std::ranges::count_if(entry.second, [&](BlockId id) { return tree[id].layers > 0; }) >= 2;
  };
  if (std::ranges::count_if(heads, is_head) < 2 || macs_in_heads_less_trunk > 0) return list;
  for (auto& entry : heads) {
    if (is_head(entry)) entry.second = {tree.add(BlockKind::group, Idiom::head, thin_out(tree, entry.second))};
    trunk.insert(trunk.end(), entry.second.begin(), entry.second.end());
  }
  if (tails.size() > 1) tails = {tree.add(BlockKind::group, Idiom::post_processing, thin_out_layer(tree, tails))};
  trunk.insert(trunk.end(), tails.begin(), tails.end());
  return trunk;
}

/// Gathers the way down a feature pyramid: sums of a resized coarser level and a lateral convolution.
BlockList with_pyramid(BlockTree& tree, BlockList list) {
  if (std::ranges::count_if(list, [&](BlockId id) { return tree[id].role == Role::resize; }) < 2) return list;
  const std::vector<ChildEdge> edges = tree.blocks().edges_among(list);
  const Units units{list, edges};
  const auto is_lateral = [&](std::uint32_t unit) {
    return tree[list[unit]].role == Role::convolution && tree[list[unit]].layers == 1;
  };
  Marks members(list.size());
  std::uint32_t sums = 0;
  for (std::uint32_t sum = 0; sum < units.size(); ++sum) {
    if (tree[list[sum]].role != Role::add || units.before[sum].size() != 2) continue;
    std::uint32_t resize = units.before[sum][0];
    std::uint32_t lateral = units.before[sum][1];
    if (is_lateral(resize)) std::swap(resize, lateral);
    if (tree[list[resize]].role != Role::resize || !is_lateral(lateral) || units.after[lateral].size() > 1) continue;
    members[sum] = members[resize] = members[lateral] = true;
    for (const std::uint32_t top : units.before[resize]) members[top] = members[top] || is_lateral(top);
    ++sums;
  }
  if (sums < 2) return list;
  std::array<BlockList, 3> parts = Reach{members, edges}.split(list);
  // With more between the sums it is a mesh or a decoder. With nothing before them, it is a block already.
  if (layers_in(tree.blocks(), parts[1]) > 3 * sums + 1 || layers_in(tree.blocks(), parts[0]) < 4) return list;
  parts[1] = {tree.add(BlockKind::group, Idiom::feature_pyramid, thin_out_layer(tree, parts[1]))};
  return joined(parts);
}

/// Cuts a long list into a few stretches, where the fewest edges pass, and those again.
BlockList at_narrow_places(BlockTree& tree, BlockList list) {
  if (list.size() <= tree.most_children()) return list;
  std::vector<std::int64_t> crossing(list.size() + 1);
  for (const auto& [from, to] : tree.blocks().edges_among(list)) {
    ++crossing[std::min(from, to) + 1];
    --crossing[std::max(from, to) + 1];
  }
  std::partial_sum(crossing.begin(), crossing.end(), crossing.begin());
  const std::size_t pieces = std::clamp<std::size_t>(list.size() / 6, 2, tree.most_children() / 2);
  const std::size_t slack = list.size() / pieces / 3;
  BlockList grouped;
  for (std::size_t piece = 1, first = 0; piece <= pieces; ++piece) {
    const auto even = crossing.begin() + static_cast<std::ptrdiff_t>(list.size() * piece / pieces);
    const auto reach = static_cast<std::ptrdiff_t>(slack);
    const auto narrowest = piece == pieces ? even : std::min_element(even - reach, even + reach);
    const auto end = static_cast<std::size_t>((*narrowest < *even ? narrowest : even) - crossing.begin());
    const BlockSpan stretch = BlockSpan{list}.subspan(first, end - first);
    grouped.push_back(tree.as_one(at_narrow_places(tree, {stretch.begin(), stretch.end()})));
    first = end;
  }
  return grouped;
}

}  // namespace

BlockList thin_out(BlockTree& tree, BlockList list) {
  if (list.size() > 8) list = with_processing(tree, std::move(list));
  for (const bool may_fork : {true, false}) {
    if (list.size() > crowd) list = with_heads(tree, std::move(list), may_fork);
  }
  if (list.size() > crowd) list = with_pyramid(tree, std::move(list));
  if (list.size() > 8) list = with_stages(tree, std::move(list));
  return thin_out_layer(tree, std::move(list));
}

BlockList thin_out_layer(BlockTree& tree, BlockList list) {
  return at_narrow_places(tree, list.size() > 4 ? fold_similar(tree, list) : std::move(list));
}

BlockList with_routing(BlockTree& tree, BlockList list) {
  const std::vector<ChildEdge> edges = tree.blocks().edges_among(list);
  const Reach choice{marks_of(list, [&](BlockId id) { return routes(tree.blocks(), id); }), edges};
  // The weights of the chosen few may be scaled to a sum of one.
  Marks in_router = choice.before;
  for (const auto& [from, to] : edges)
    in_router[to] = in_router[to] || (choice.before[from] && tree[list[to]].idiom == Idiom::normalize);
  in_router = Reach{in_router, edges}.before;
  BlockList router;
  BlockList rest;
  for (std::size_t at = 0; at < list.size(); ++at) (in_router[at] ? router : rest).push_back(list[at]);
  const Marks layers = marks_of(rest, [&](BlockId id) { return tree[id].layers > 0; });
  const auto [dispatch, experts, sum] = Reach{layers, tree.blocks().edges_among(rest)}.split(rest);
  if (router.empty() || dispatch.size() < 6 || sum.empty()) return list;
  const auto gathered = [&](Idiom idiom, const BlockList& part) {
    return BlockList{tree.add(BlockKind::group, idiom, thin_out_layer(tree, part))};
  };
  return joined(std::array{gathered(Idiom::router, router), gathered(Idiom::dispatch, dispatch),
                           thin_out_layer(tree, fold_side_by_side(tree, experts)), gathered(Idiom::combine, sum)});
}

}  // namespace onnxlens::analysis::blocks
