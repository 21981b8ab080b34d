#include "arrange.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <queue>
#include <ranges>

#include "modules.hpp"
#include "repeats.hpp"
#include "units.hpp"

namespace onnxlens::analysis::blocks {
namespace {

using Span = std::span<const BlockId>;

/// More children than this do not make a figure.
constexpr std::size_t crowd = 16;

class Arranger {
 public:
  explicit Arranger(BlockTree& tree) : tree_(tree), blocks_(tree.blocks()) {}

  BlockList arrange(Span given, Idiom idiom) {
    BlockList list;
    dissolve(given, list);
    for (const BlockId id : list) arrange_inside(id);
    if (list.size() < 3) return list;
    list = in_flow_order(list);
    if (list.size() > 6) list = with_copies_grouped(list);
    const bool is_figure = idiom != Idiom::none && list.size() <= crowd;
    return is_figure ? list : thin_out(by_module(list, 0, operators_in(list)));
  }

 private:
  [[nodiscard]] std::uint64_t operators_in(Span list) const {
    return std::accumulate(list.begin(), list.end(), std::uint64_t{0},
                           [&](std::uint64_t sum, BlockId id) { return sum + blocks_[id].operators; });
  }

  void dissolve(Span given, BlockList& list) {
    for (const BlockId id : given) tree_.is_loose(id) ? dissolve(blocks_[id].children, list) : list.push_back(id);
  }

  /// The inside of a holder is a scope of its own, which has had its turn.
  void arrange_inside(BlockId id) {
    const BlockKind kind = blocks_[id].kind;
    if (kind == BlockKind::op || kind == BlockKind::fused) return;
    const BlockList children = blocks_[id].children;
    const bool was_in_layer = is_in_layer_;
    is_in_layer_ |= kind == BlockKind::repeat || blocks_[id].idiom == Idiom::mixture_of_experts;
    if (kind == BlockKind::repeat) {
      for (const BlockId copy : children) arrange_inside(copy);
    } else {
      BlockList arranged = arrange(children, blocks_[id].idiom);
      tree_[id].children = std::move(arranged);
    }
    is_in_layer_ = was_in_layer;
  }

  BlockList repeats_in(Span list) { return fold_repeats(tree_, list, keep_as_is); }

  /// A copy that is found only now has not had its blocks grouped.
  BlockList with_copies_grouped(Span list) {
    return fold_repeats(tree_, list, [&](Span part, bool is_copy) {
      if (!is_copy || part.size() <= 8) return keep_as_is(part, is_copy);
      const bool was_in_layer = std::exchange(is_in_layer_, true);
      BlockList grouped = thin_out(by_module(part, 0, operators_in(part)));
      is_in_layer_ = was_in_layer;
      return grouped;
    });
  }

  /// Producers first, by all edges, so that any stretch of the list can become a block. It follows the
  /// file, but does not leave a chain, unless that would tear the exporter's modules apart.
  BlockList in_flow_order(Span list) {
    const Units units{{list.begin(), list.end()}, blocks_.edges_among(list)};
    BlockList by_chains = ordered(units, true);
    BlockList by_file = ordered(units, false);
    return by_file != by_chains && cohesion(by_file) > cohesion(by_chains) ? by_file : by_chains;
  }

  /// How much of their modules' paths the neighbours in a list share.
  std::size_t cohesion(Span list) {
    std::size_t shared = 0;
    std::string_view before;
    for (const BlockId id : list) {
      const std::string_view module = module_of_block(id);
      if (!module.empty()) shared += common_module(std::exchange(before, module), module).size();
    }
    return shared;
  }

  std::string_view module_of_block(BlockId id) {
    return tree_.spend(blocks_[id].operators / 4) && !blocks_[id].is_auxiliary ? blocks_.module(id)
                                                                               : std::string_view{};
  }

  [[nodiscard]] BlockList ordered(const Units& units, bool follows_chains) const {
    const BlockList& list = units.blocks;
    using Entry = std::pair<VertexId, std::uint32_t>;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> ready;
    std::vector<std::size_t> waiting(list.size());
    for (std::uint32_t unit = 0; unit < units.size(); ++unit) {
      waiting[unit] = units.before[unit].size();
      if (waiting[unit] == 0) ready.emplace(blocks_[list[unit]].last, unit);
    }
    BlockList order;
    while (!ready.empty()) {
      const std::uint32_t unit = ready.top().second;
      ready.pop();
      order.push_back(list[unit]);
      for (const std::uint32_t reader : units.after[unit]) {
        const bool goes_on = follows_chains && units.after[unit].size() == 1 && units.before[reader].size() == 1;
        if (--waiting[reader] == 0) ready.emplace(goes_on ? VertexId{0} : blocks_[list[reader]].last, reader);
      }
    }
    for (std::uint32_t unit = 0; unit < units.size(); ++unit) {
      if (waiting[unit] > 0) order.push_back(list[unit]);  // Side edges can close a cycle between blocks.
    }
    return order;
  }

  /// Groups neighbours whose modules agree in the part that starts at `from`.
  BlockList by_module(Span list, std::size_t from, std::uint64_t total) {
    std::vector<std::string_view> keys;
    for (const BlockId id : list) {
      const std::string_view module = module_of_block(id);
      keys.push_back(module.size() > from ? module.substr(0, part_end(module, from)) : std::string_view{});
    }
    BlockList grouped;
    for (std::size_t first = 0, end = 0; first < list.size(); first = end) {
      end = first + 1;
      // An optimiser's own nodes have no module, and do not end the one around them.
      for (std::size_t at = end;
           at < list.size() && !keys[first].empty() && at < end + 3 && (keys[at].empty() || keys[at] == keys[first]);
           ++at) {
        if (!keys[at].empty()) end = at + 1;
      }
      const Span run = list.subspan(first, end - first);
      BlockList inner = run.size() > 1 ? by_module(run, keys[first].size() + 1, total) : BlockList{run[0]};
      // A frame around nearly everything says nothing.
      if (inner.size() > 1 && operators_in(run) * 8 < total * 7)
        inner = {tree_.add(BlockKind::group, Idiom::none, thin_out(inner))};
      grouped.insert(grouped.end(), inner.begin(), inner.end());
    }
    return grouped.size() > 2 && grouped.size() < list.size() ? repeats_in(grouped) : grouped;
  }

  BlockList thin_out(BlockList list) {
    if (list.size() > 8 && !is_in_layer_) list = without_processing(list);
    if (list.size() > crowd && !is_in_layer_) list = with_heads(list);
    if (list.size() > 8 && !is_in_layer_) list = by_resolution(list);
    if (list.size() > 4) list = fold_similar(tree_, list);
    return at_narrow_places(std::move(list));
  }

  /// Gathers what comes before the first layer, and what comes after the last, if that is a lot.
  BlockList without_processing(Span list) {
    constexpr std::size_t many = 6;
    std::vector<bool> follows_layer;
    for (const BlockId id : list) follows_layer.push_back(blocks_[id].layers > 0 || blocks_[id].is_auxiliary);
    if (std::ranges::count(follows_layer, false) < std::ptrdiff_t{many} || std::ranges::count(follows_layer, true) == 0)
      return {list.begin(), list.end()};
    std::vector<bool> precedes_layer = follows_layer;
    const std::vector<ChildEdge> edges = blocks_.edges_among(list);
    for (const auto& [from, to] : edges) follows_layer[to] = follows_layer[to] || follows_layer[from];
    for (const auto& [from, to] : edges | std::views::reverse)
      precedes_layer[from] = precedes_layer[from] || precedes_layer[to];

    std::array<BlockList, 3> parts;
    for (std::size_t at = 0; at < list.size(); ++at)
      parts[!precedes_layer[at] ? 2 : follows_layer[at] ? 1 : 0].push_back(list[at]);
    if (parts[0].size() < many && parts[2].size() < many) return {list.begin(), list.end()};
    if (parts[0].size() >= many) parts[0] = {tree_.add(BlockKind::group, Idiom::pre_processing, thin_out(parts[0]))};
    if (parts[2].size() >= many) parts[2] = {tree_.add(BlockKind::group, Idiom::post_processing, thin_out(parts[2]))};
    for (const BlockList& part : {parts[1], parts[2]}) parts[0].insert(parts[0].end(), part.begin(), part.end());
    return parts[0];
  }

  /// Gathers the branches that leave one block and meet nothing before the post-processing, if several
  /// blocks have such: the heads on the levels of a pyramid.
  BlockList with_heads(Span list) {
    const Units units{{list.begin(), list.end()}, blocks_.edges_among(list)};
    const auto is_tail = [&](std::uint32_t unit) { return blocks_[list[unit]].idiom == Idiom::post_processing; };
    std::vector<bool> is_twig(list.size());
    for (std::uint32_t unit = units.size(); unit-- > 0;) {
      is_twig[unit] =
          !is_tail(unit) && units.before[unit].size() == 1 && units.before[unit][0] < unit &&
          std::ranges::all_of(units.after[unit], [&](std::uint32_t next) { return is_tail(next) || is_twig[next]; });
    }
    BlockList trunk;
    BlockList tails;
    std::map<std::uint32_t, BlockList> heads;  // By the unit of the trunk that they leave.
    std::vector<std::uint32_t> origin(list.size());
    double macs_in_heads_less_trunk = 0;
    for (std::uint32_t unit = 0; unit < units.size(); ++unit) {
      origin[unit] = is_twig[unit] ? origin[units.before[unit][0]] : unit;
      (is_twig[unit] ? heads[origin[unit]] : is_tail(unit) ? tails : trunk).push_back(list[unit]);
      macs_in_heads_less_trunk += (is_twig[unit] ? 1 : -2) * blocks_[list[unit]].work.macs;
    }
    const auto is_head = [&](const auto& entry) {
      return std::ranges::count_if(entry.second, [&](BlockId id) { return blocks_[id].layers > 0; }) >= 2;
    };
    if (std::ranges::count_if(heads, is_head) < 2 || macs_in_heads_less_trunk > 0) return {list.begin(), list.end()};
    for (auto& entry : heads) {
      if (is_head(entry)) entry.second = {tree_.add(BlockKind::group, Idiom::head, thin_out(entry.second))};
      trunk.insert(trunk.end(), entry.second.begin(), entry.second.end());
    }
    trunk.insert(trunk.end(), tails.begin(), tails.end());
    return trunk;
  }

  /// The third of four axes is a side of the image in every layout.
  [[nodiscard]] Dim resolution(BlockId id) const {
    const DimList shape = tree_.network().output(blocks_.result(id)).shape;
    return shape.size() == 4 && !blocks_[id].is_auxiliary ? shape[2] : Dim{};
  }

  [[nodiscard]] bool is_compound(BlockId id) const {
    const Block& block = blocks_[id];
    return block.kind == BlockKind::repeat ? is_compound(block.children[0])
                                           : block.kind == BlockKind::group && block.layers > 0;
  }

  /// Whether `next` is a large part with a name of its own, and not just the next number: a classifier after a
  /// backbone.
  bool is_other_module(BlockId before, BlockId next) {
    const Block& copy = blocks_[blocks_[next].kind == BlockKind::repeat ? blocks_[next].children[0] : next];
    if (copy.idiom != Idiom::none || copy.layers < 6) return false;
    const std::string_view a = module_of_block(before);
    const std::string_view b = module_of_block(next);
    const auto [in_a, in_b] = std::ranges::mismatch(a, b);
    return in_a != a.end() && in_b != b.end() &&
           (in_b == b.begin() || in_b[-1] == '/' || (in_b[-1] == '.' && *in_b > '9'));
  }

  /// The stages of a convolutional network whose exporter did not name them, and its stem.
  BlockList by_resolution(Span list) {
    BlockList grouped;
    const auto stem = static_cast<std::size_t>(
        std::ranges::find_if(list, [&](BlockId id) { return is_compound(id) || !resolution(id).is_known(); }) -
        list.begin());
    if (stem >= 4 && stem * 2 < list.size() && is_compound(list[stem]) && is_chain(list.first(stem + 1))) {
      grouped.push_back(tree_.add(BlockKind::group, Idiom::stem,
                                  thin_out({list.begin(), list.begin() + static_cast<std::ptrdiff_t>(stem)})));
    }
    for (std::size_t first = grouped.empty() ? 0 : stem, end = 0; first < list.size(); first = end) {
      end = first + 1;
      const Dim size = resolution(list[first]);
      const auto belongs = [&](BlockId id) {
        return resolution(id) == size && blocks_[id].idiom != Idiom::stage &&
               blocks_[id].idiom != Idiom::post_processing && blocks_[id].idiom != Idiom::head;
      };
      const bool starts =
          size.is_known() && belongs(list[first]) && (blocks_[list[first]].layers > 0 || blocks_[list[first]].enlarges);
      while (starts && end < list.size() && belongs(list[end]) && !is_other_module(list[end - 1], list[end])) ++end;
      const Span run = list.subspan(first, end - first);
      const bool has_blocks = std::ranges::any_of(run, [&](BlockId id) { return is_compound(id); });
      const auto is_large = [&](BlockId id) { return blocks_[id].kind == BlockKind::group && blocks_[id].layers > 12; };
      if (run.size() < (has_blocks ? 2U : 3U) || run.size() == list.size() ||
          (!has_blocks && list.size() <= tree_.most_children()) || std::ranges::any_of(run, is_large)) {
        grouped.insert(grouped.end(), run.begin(), run.end());
      } else {
        grouped.push_back(tree_.add(BlockKind::group, Idiom::stage, thin_out({run.begin(), run.end()})));
        tree_[grouped.back()].enlarges = blocks_[run[0]].enlarges && blocks_[run[0]].layers <= 1;
      }
    }
    return grouped;
  }

  [[nodiscard]] bool is_chain(Span list) const {
    const std::vector<ChildEdge> edges = blocks_.edges_among(list);
    return edges.size() + 1 == list.size() &&
           std::ranges::all_of(edges, [](const ChildEdge& edge) { return edge.first + 1 == edge.second; });
  }

  /// Cuts a long list into a few stretches, where the fewest edges pass, and those again.
  BlockList at_narrow_places(BlockList list) {
    if (list.size() <= tree_.most_children()) return list;
    std::vector<std::int64_t> crossing(list.size() + 1);
    for (const auto& [from, to] : blocks_.edges_among(list)) {
      ++crossing[std::min(from, to) + 1];
      --crossing[std::max(from, to) + 1];
    }
    std::partial_sum(crossing.begin(), crossing.end(), crossing.begin());
    const std::size_t pieces = std::clamp<std::size_t>(list.size() / 6, 2, tree_.most_children() / 2);
    const std::size_t slack = list.size() / pieces / 3;
    BlockList grouped;
    for (std::size_t piece = 1, first = 0; piece <= pieces; ++piece) {
      const auto even = crossing.begin() + static_cast<std::ptrdiff_t>(list.size() * piece / pieces);
      const auto reach = static_cast<std::ptrdiff_t>(slack);
      const auto narrowest = piece == pieces ? even : std::min_element(even - reach, even + reach);
      const auto end = static_cast<std::size_t>((*narrowest < *even ? narrowest : even) - crossing.begin());
      const Span stretch = Span{list}.subspan(first, end - first);
      grouped.push_back(tree_.as_one(at_narrow_places({stretch.begin(), stretch.end()})));
      first = end;
    }
    return grouped;
  }

  BlockTree& tree_;
  const Blocks& blocks_;
  bool is_in_layer_ = false;  // Stages, heads and processing are parts of a whole model.
};

}  // namespace

BlockList arrange(BlockTree& tree, const BlockList& list) { return Arranger{tree}.arrange(list, Idiom::none); }

}  // namespace onnxlens::analysis::blocks
