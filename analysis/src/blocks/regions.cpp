#include "regions.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <queue>

#include "idioms.hpp"
#include "repeats.hpp"

namespace onnxlens::analysis::blocks {
namespace {

constexpr int max_region_depth = 24;

/// The chains that are left of some units once their regions are blocks.
struct Structure {
  std::vector<BlockList> chains;
  bool is_parallel = true;  // No chain touches another.
};

Structure structure_of(BlockTree& tree, const Units& units, int depth);

class RegionFinder {
 public:
  RegionFinder(BlockTree& tree, const Units& units, int depth)
      : tree_(tree),
        units_(units),
        depth_(depth),
        owner_(units.size(), Units::none),
        walk_of_(units.size(), Units::none),
        reads_(units.size()),
        place_(units.size()) {}

  /// The units with each outermost region as one.
  Units contract() {
    BlockList blocks = units_.blocks;
    for (std::uint32_t join = units_.size(); join-- > 0;) {
      if (owner_[join] != Units::none || units_.is_outside(join) || units_.before[join].size() < 2) continue;
      const std::optional<std::uint32_t> entry = walk_back(join);
      if (!entry || !is_worth_a_block(*entry, join)) continue;
      for (const std::uint32_t unit : inside_) owner_[unit] = join;
      blocks[join] = make_region(*entry, join);
    }
    BlockList kept;
    for (std::uint32_t unit = 0; unit < units_.size(); ++unit) {
      place_[unit] = static_cast<std::uint32_t>(kept.size());
      if (owner_[unit] == Units::none) kept.push_back(blocks[unit]);
    }
    const auto place = [&](std::uint32_t unit) { return place_[owner_[unit] == Units::none ? unit : owner_[unit]]; };
    std::vector<ChildEdge> edges;
    for (std::uint32_t unit = 0; unit < units_.size(); ++unit) {
      for (const std::uint32_t reader : units_.after[unit]) edges.emplace_back(place(unit), place(reader));
    }
    return {std::move(kept), std::move(edges)};
  }

 private:
  /// Takes in the latest unit that feeds the region until one is left, which is the entry. It fails at
  /// a unit that also feeds something outside.
  std::optional<std::uint32_t> walk_back(std::uint32_t join) {
    inside_.clear();
    std::priority_queue<std::uint32_t> frontier;
    for (std::uint32_t unit = join; tree_.spend(units_.before[unit].size());) {
      for (const std::uint32_t source : units_.before[unit]) {
        if (std::exchange(walk_of_[source], join) != join) {
          reads_[source] = 0;
          frontier.push(source);
        }
        ++reads_[source];
      }
      unit = frontier.top();
      frontier.pop();
      if (frontier.empty()) return unit;
      if (units_.is_outside(unit) || reads_[unit] != units_.after[unit].size()) break;
      inside_.push_back(unit);
    }
    return std::nullopt;
  }

  /// Without two ways from the entry, the inside is a tributary. A cheap one, such as a cache being
  /// reshaped, belongs to the join, and so do the keys and values of a cross-attention.
  bool is_worth_a_block(std::uint32_t entry, std::uint32_t join) {
    if (reads_[entry] > 1) return true;
    const auto is_cheap = [&](std::uint32_t unit) { return tree_[units_.blocks[unit]].layers == 0; };
    return inside_.size() <= 24 &&
           (tree_[units_.blocks[join]].role == Role::attention || std::ranges::all_of(inside_, is_cheap));
  }

  /// The inside, between stand-ins for the entry and the join.
  Units inner_units(std::uint32_t entry, std::uint32_t join) {
    std::ranges::reverse(inside_);
    BlockList blocks{no<BlockId>};
    place_[entry] = 0;
    for (const std::uint32_t unit : inside_) {
      place_[unit] = static_cast<std::uint32_t>(blocks.size());
      blocks.push_back(units_.blocks[unit]);
    }
    place_[join] = static_cast<std::uint32_t>(blocks.size());
    blocks.push_back(no<BlockId>);
    inside_.push_back(join);
    std::vector<ChildEdge> edges;
    for (const std::uint32_t unit : inside_) {
      for (const std::uint32_t source : units_.before[unit]) edges.emplace_back(place_[source], place_[unit]);
    }
    return {std::move(blocks), std::move(edges)};
  }

  /// A cast on the shortcut is not worth a box, and goes to the sum.
  BlockId with_shortcut(std::vector<BlockList>& chains, BlockId sum) {
    const auto shortcut = std::ranges::find_if(chains, [&](const BlockList& chain) {
      return chain.size() == 1 && tree_[chain[0]].is_plumbing && tree_[chain[0]].role == Role::cast;
    });
    if (chains.size() != 2 || shortcut == chains.end()) return sum;
    const BlockId cast = shortcut->front();
    chains.erase(shortcut);
    return tree_.add(BlockKind::fused, Idiom::none, {cast, sum});
  }

  BlockId make_region(std::uint32_t entry, std::uint32_t join) {
    const bool is_tributary = reads_[entry] == 1;
    const bool has_shortcut = std::ranges::binary_search(units_.before[join], entry);
    BlockId last = units_.blocks[join];
    Structure inner = structure_of(tree_, inner_units(entry, join), depth_ + 1);
    const Idiom idiom = is_tributary
                            ? Idiom::none
                            : region_idiom(tree_.blocks(), {inner.chains, last, has_shortcut, inner.is_parallel});
    if (idiom == Idiom::residual) last = with_shortcut(inner.chains, last);
    BlockList children = joined(inner.chains);
    const bool only_moves = std::ranges::all_of(children, [&](BlockId id) { return tree_[id].is_plumbing; });
    children.push_back(last);

    if (only_moves && tree_[last].children.empty() == (tree_[last].kind == BlockKind::op)) {
      // Slices that are joined again only move data; before any other operator they are its plumbing.
      const BlockId fused = tree_.add(BlockKind::fused, Idiom::none, std::move(children));
      tree_[fused].is_plumbing = !is_tributary && family_of(tree_[last].role) == Family::movement;
      return fused;
    }
    const BlockId region = tree_.add(BlockKind::group, idiom, std::move(children));
    // A skip across a change of resolution is the outline of a U-Net or a pyramid, not a block in it.
    const bool has_skip = has_shortcut || (idiom == Idiom::residual && tree_[region].layers > 4);
    const bool sprawls = tree_[region].enlarges && (has_skip || !inner.is_parallel);
    const bool spans_much =
        ((idiom == Idiom::branches && has_shortcut) || (idiom == Idiom::none && tree_[region].attends)) &&
        tree_[region].layers > 12;
    if (sprawls || spans_much || (idiom == Idiom::none && (is_tributary || !inner.is_parallel))) tree_.loosen(region);
    return region;
  }

  BlockTree& tree_;
  const Units& units_;
  int depth_;
  std::vector<std::uint32_t> owner_;    // The join of the region that a unit is inside.
  std::vector<std::uint32_t> walk_of_;  // The join of the last walk that reached a unit,
  std::vector<std::uint32_t> reads_;    // and by how many edges.
  std::vector<std::uint32_t> place_;
  std::vector<std::uint32_t> inside_;
};

/// Chains between the same neighbours may be copies of one another, such as experts.
void fold_parallel(BlockTree& tree, const Units& units, const std::vector<std::vector<std::uint32_t>>& chains,
                   std::vector<BlockList>& lists) {
  std::map<std::vector<std::uint64_t>, std::vector<std::size_t>> alike;
  for (std::size_t at = 0; at < chains.size(); ++at) {
    std::vector<std::uint64_t> key{0, units.before[chains[at].front()].size()};
    for (const BlockId id : lists[at]) key[0] += tree.hash(id);
    key.insert(key.end(), units.before[chains[at].front()].begin(), units.before[chains[at].front()].end());
    key.insert(key.end(), units.after[chains[at].back()].begin(), units.after[chains[at].back()].end());
    alike[key].push_back(at);
  }
  for (const auto& [key, members] : alike) {
    if (members.size() < 2) continue;
    BlockList all;
    for (const std::size_t at : members) all.insert(all.end(), lists[at].begin(), lists[at].end());
    BlockList folded = fold_repeats(tree, all, keep_as_is);
    if (folded.size() > 1) continue;
    for (const std::size_t at : members) lists[at].clear();
    lists[members[0]] = std::move(folded);
  }
  std::erase_if(lists, [](const BlockList& list) { return list.empty(); });
}

Structure chains_of(BlockTree& tree, const Units& units) {
  const std::vector<std::vector<std::uint32_t>> chains = units.chains();
  const auto is_outside = [&](std::uint32_t unit) { return units.is_outside(unit); };
  Structure structure;
  for (const std::vector<std::uint32_t>& chain : chains) {
    structure.is_parallel &= std::ranges::all_of(units.before[chain.front()], is_outside);
    BlockList list;
    list.reserve(chain.size());
    for (const std::uint32_t unit : chain) list.push_back(units.blocks[unit]);
    structure.chains.push_back(fold_repeats(
        tree, list, [&](std::span<const BlockId> part, bool /*is_copy*/) { return tidy_chain(tree, part); }));
  }
  if (chains.size() > 1) fold_parallel(tree, units, chains, structure.chains);
  return structure;
}

Structure structure_of(BlockTree& tree, const Units& units, int depth) {
  bool has_join = false;
  for (std::uint32_t unit = 0; unit < units.size(); ++unit)
    has_join |= !units.is_outside(unit) && units.before[unit].size() > 1;
  return has_join && depth < max_region_depth ? chains_of(tree, RegionFinder{tree, units, depth}.contract())
                                              : chains_of(tree, units);
}

}  // namespace

BlockList find_structure(BlockTree& tree, const Units& units) { return joined(structure_of(tree, units, 0).chains); }

}  // namespace onnxlens::analysis::blocks
