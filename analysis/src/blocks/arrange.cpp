#include "arrange.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "modules.hpp"
#include "order.hpp"
#include "parts.hpp"
#include "repeats.hpp"

namespace onnxlens::analysis::blocks {
namespace {

class Arranger {
 public:
  explicit Arranger(BlockTree& tree) : tree_(tree), blocks_(tree.blocks()) {}

  BlockList arrange(BlockSpan given, Idiom idiom) {
    BlockList list;
    dissolve(given, list);
    for (const BlockId id : list) arrange_inside(id);
    if (list.size() < 3) return list;
    list = in_flow_order(tree_, with_plumbing_tucked(std::move(list)));
    if (idiom == Idiom::mixture_of_experts && list.size() > crowd) list = with_routing(tree_, std::move(list));
    if (list.size() > 6) list = with_copies_grouped(list);
    const bool is_figure = idiom != Idiom::none && list.size() <= crowd;
    return is_figure ? list : thinned(by_module(list, 0, operators_in(list)));
  }

 private:
  [[nodiscard]] std::uint64_t operators_in(BlockSpan list) const {
    return std::accumulate(list.begin(), list.end(), std::uint64_t{0},
                           [&](std::uint64_t sum, BlockId id) { return sum + blocks_[id].operators; });
  }

  void dissolve(BlockSpan given, BlockList& list) {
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

  /// A copy that is found only now has not had its blocks grouped.
  BlockList with_copies_grouped(BlockSpan list) {
    return fold_repeats(tree_, list, [&](BlockSpan part, bool is_copy) {
      if (!is_copy || part.size() <= 8) return keep_as_is(part, is_copy);
      const bool was_in_layer = std::exchange(is_in_layer_, true);
      BlockList grouped = thinned(by_module(part, 0, operators_in(part)));
      is_in_layer_ = was_in_layer;
      return grouped;
    });
  }

  /// A reshape on one way into a join lies in no chain, so nothing has taken it in yet. A slice
  /// stays, since it says that this way carries only a part.
  BlockList with_plumbing_tucked(BlockList list) {
    const auto is_loose_end = [&](BlockId id) {
      return blocks_[id].is_plumbing && is_one_box(blocks_[id]) && blocks_[id].role != Role::slice;
    };
    if (std::ranges::none_of(list, is_loose_end)) return list;
    std::map<BlockId, BlockList> guests;
    std::unordered_map<VertexId, BlockId> hosts;
    for (const BlockId id : list) {
      if (is_one_box(blocks_[id]) && !blocks_[id].is_plumbing)
        blocks_.for_each_vertex(id, [&](VertexId vertex) { hosts.emplace(vertex, id); });
    }
    std::erase_if(list, [&](BlockId id) {
      const std::span<const VertexId> readers = tree_.graph().readers(blocks_[id].last);
      const auto host = is_loose_end(id) && readers.size() == 1 ? hosts.find(readers[0]) : hosts.end();
      if (host != hosts.end()) guests[host->second].push_back(id);
      return host != hosts.end();
    });
    for (BlockId& id : list) {
      if (const auto found = guests.find(id); found != guests.end()) {
        found->second.push_back(id);
        id = tree_.add(BlockKind::fused, Idiom::none, std::move(found->second));
      }
    }
    return list;
  }

  /// Exporters compute once what several modules start with, and name it after the first of them.
  [[nodiscard]] bool is_shared_start(BlockId id, std::string_view key) const {
    if (blocks_[id].layers > 0 || blocks_[id].enlarges) return false;
    return std::ranges::any_of(tree_.graph().readers(blocks_[id].last), [&](VertexId reader) {
      const BlockId block = blocks_.block_of(reader);
      if (!exists(block) || blocks_[block].layers == 0) return false;
      return !blocks_.module(block).empty() && common_module(blocks_.module(block), key) != key;
    });
  }

  /// Groups neighbours whose modules agree in the part that starts at `from`.
  BlockList by_module(BlockSpan list, std::size_t from, std::uint64_t total) {
    std::vector<std::string_view> keys;
    std::map<std::string_view, std::uint64_t> operators;
    for (const BlockId id : list) {
      const std::string_view module = tree_.module(id);
      keys.push_back(module.size() > from ? module.substr(0, part_end(module, from)) : std::string_view{});
      operators[keys.back()] += blocks_[id].operators;
    }
    BlockList grouped;
    for (std::size_t first = 0, end = 0; first < list.size(); first = end) {
      end = first + 1;
      if (!keys[first].empty() && is_shared_start(list[first], keys[first])) keys[first] = {};
      // An optimiser's own nodes have no module, and do not end the one around them.
      const auto goes_on = [&](std::size_t at) {
        return keys[at].empty() ? blocks_[list[at]].layers == 0 || tree_.module(list[at]).empty()
                                : keys[at] == keys[first];
      };
      for (std::size_t at = end; at < list.size() && !keys[first].empty() && at < end + 3 && goes_on(at); ++at) {
        if (!keys[at].empty()) end = at + 1;
      }
      const BlockSpan run = list.subspan(first, end - first);
      BlockList inner = run.size() > 1 ? by_module(run, keys[first].size() + 1, total) : BlockList{run[0]};
      // A frame around nearly everything says nothing, nor does one around a piece of the only module.
      const std::uint64_t in_module = std::max(operators_in(run), operators[keys[first]]);
      const bool is_piece = operators.size() == 2 && operators.contains("") && operators_in(run) < in_module;
      if (inner.size() > 1 && in_module * 8 < total * 7 && !is_piece)
        inner = {tree_.add(BlockKind::group, Idiom::none, thinned(inner))};
      grouped.insert(grouped.end(), inner.begin(), inner.end());
    }
    return grouped.size() > 2 && grouped.size() < list.size() ? fold_repeats(tree_, grouped, keep_as_is) : grouped;
  }

  /// Stages, heads and processing are parts of a whole model.
  BlockList thinned(BlockList list) {
    return is_in_layer_ ? thin_out_layer(tree_, std::move(list)) : thin_out(tree_, std::move(list));
  }

  BlockTree& tree_;
  const Blocks& blocks_;
  bool is_in_layer_ = false;
};

}  // namespace

BlockList arrange(BlockTree& tree, const BlockList& list) { return Arranger{tree}.arrange(list, Idiom::none); }

}  // namespace onnxlens::analysis::blocks
