#include <algorithm>
#include <iterator>
#include <onnxlens/analysis/blocks.hpp>
#include <optional>

#include "arrange.hpp"
#include "idioms.hpp"
#include "modules.hpp"
#include "regions.hpp"
#include "tree.hpp"

namespace onnxlens::analysis {
namespace {

Work total_work(const BlockTree& tree, const blocks::Units& units) {
  Work work;
  for (const BlockId id : units.blocks) {
    if (exists(id)) work += tree.blocks()[id].work;
  }
  return work;
}

BlockId add_aside(BlockTree& tree, BlockList children, const IdVector<VertexId, BlockId>& fused) {
  const BlockId aside = tree.add(BlockKind::group, Idiom::none, std::move(children));
  tree[aside].is_auxiliary = true;
  tree[aside].idiom = blocks::auxiliary_idiom(tree.blocks(), aside, fused);
  return aside;
}

/// A model with two kinds of layers has two masks, which start alike. They are one block, with that start.
void join_forked_asides(BlockTree& tree, BlockList& top, const IdVector<VertexId, BlockId>& fused) {
  BlockList asides;
  std::ranges::copy_if(top, std::back_inserter(asides), [&](BlockId id) { return tree[id].is_auxiliary; });
  if (asides.size() < 3 || asides.size() > 16) return;
  std::vector<BlockList> forks(asides.size());
  std::vector<int> sources(asides.size());
  const std::vector<ChildEdge> edges = tree.blocks().edges_among(asides);
  for (const ChildEdge& edge : edges) ++sources[edge.second];
  for (const auto& [from, to] : edges) {
    if (sources[from] == 0 && sources[to] == 1) forks[from].push_back(asides[to]);
  }
  for (std::size_t at = 0; at < asides.size(); ++at) {
    const BlockList& ends = forks[at];
    const auto is_alike = [&](BlockId id) {
      return tree[id].idiom != Idiom::none && tree[id].idiom == tree[ends[0]].idiom;
    };
    if (ends.size() < 2 || !std::ranges::all_of(ends, is_alike)) continue;
    BlockList children = tree[asides[at]].children;
    for (const BlockId end : ends) {
      children.insert(children.end(), tree[end].children.begin(), tree[end].children.end());
      std::erase(top, end);
    }
    *std::ranges::find(top, asides[at]) = add_aside(tree, std::move(children), fused);
  }
}

BlockList blocks_of_scope(BlockTree& tree, ScopeId scope, const IdVector<VertexId, BlockId>& fused) {
  const blocks::Trunks trunks = blocks::find_trunks(tree, scope, fused);
  Work total;
  for (const blocks::Units& part : trunks.parts) total += total_work(tree, part);
  BlockList top;
  for (std::size_t at = 0; at < trunks.parts.size(); ++at) {
    BlockList list = blocks::find_structure(tree, trunks.parts[at]);
    const Work work = total_work(tree, trunks.parts[at]);
    if (trunks.feeds_aside[at] && work.macs * 100 <= total.macs && work.parameters * 100 < total.parameters)
      list = {add_aside(tree, std::move(list), fused)};
    top.insert(top.end(), list.begin(), list.end());
  }
  join_forked_asides(tree, top, fused);
  return blocks::arrange(tree, top);
}

}  // namespace

bool picks_best(const DataGraph& graph, VertexId vertex) {
  return graph[vertex].role == Role::reduce && graph.model().wiring().outputs(graph[vertex].node).size() == 2;
}

std::uint32_t second_port(const Network& network, VertexId vertex) {
  const Role role = network.graph()[vertex].role;
  const bool has_two =
      role == Role::add || role == Role::multiply || role == Role::matrix_product || role == Role::convolution;
  return has_two && network.model().wiring().inputs(network.graph()[vertex].node).size() >= 6 &&
                 !is_integer(network.input(vertex, 1).type) && is_integer(network.input(vertex, 2).type)
             ? 3
             : 1;
}

Blocks::Blocks(const Network& network, const BlockOptions& options) : network_(&network) {
  BlockTree tree{*this, options};
  const DataGraph& graph = network.graph();
  const IdVector<VertexId, BlockId> fused = blocks::fuse_formulas(tree);
  // Inner holders first, since a block's sums include those of its children.
  for (std::size_t count = graph.vertices().size(); count > 0; --count) {
    const auto holder = to_id<VertexId>(count - 1);
    if (!exists(block_of(holder))) continue;
    BlockList inside;
    for (const ScopeId scope : graph.scopes_in(holder)) {
      BlockList list = blocks_of_scope(tree, scope, fused);
      if (!list.empty() && network.model().bodies(graph[holder].node).size() > 1)
        list = {tree.add(BlockKind::body, Idiom::none, std::move(list))};
      inside.insert(inside.end(), list.begin(), list.end());
    }
    tree.fill(block_of(holder), std::move(inside));
  }
  tree.finish(blocks_of_scope(tree, main_scope, fused));
}

std::vector<NodeId> Blocks::nodes(BlockId id) const {
  const DataGraph& graph = network_->graph();
  std::vector<NodeId> list;
  for_each_vertex(id, [&](VertexId vertex) {
    list.push_back(graph[vertex].node);
    for (const Mark& mark : graph.marks(vertex)) list.push_back(mark.node);
  });
  return list;
}

VertexId Blocks::result(BlockId id) const {
  const Block& block = blocks_[id];
  if (block.kind == BlockKind::op || block.children.empty()) return block.last;
  if (block.kind != BlockKind::fused)
    return result(*std::ranges::max_element(block.children, {}, [&](BlockId child) { return blocks_[child].last; }));
  const bool is_join =
      block.idiom == Idiom::none && !block.is_plumbing && (block.role == Role::add || block.role == Role::concat);
  return is_join ? block.lead : block.last;
}

std::vector<ChildEdge> Blocks::edges_among(std::span<const BlockId> blocks) const {
  const std::uint32_t stamp = ++stamp_;
  for (std::uint32_t at = 0; at < blocks.size(); ++at) {
    for_each_vertex(blocks[at], [&](VertexId vertex) {
      stamps_[vertex] = stamp;
      scratch_[vertex] = at;
    });
  }
  std::vector<ChildEdge> edges;
  for (std::uint32_t at = 0; at < blocks.size(); ++at) {
    for_each_vertex(blocks[at], [&](VertexId vertex) {
      for (const Use& use : network_->graph().uses(vertex)) {
        if (stamps_[use.source] == stamp && scratch_[use.source] != at) edges.emplace_back(scratch_[use.source], at);
      }
    });
  }
  std::ranges::stable_sort(edges);
  edges.erase(std::ranges::unique(edges).begin(), edges.end());
  return edges;
}

std::string_view Blocks::module(BlockId id) const {
  const Block& block = blocks_[id];
  if (block.kind == BlockKind::op) return modules_[block.lead];
  // Plumbing is tucked into its neighbour wherever it came from, so it has a say only among itself.
  std::optional<std::string_view> common;
  for (const BlockId child : block.children) {
    if (blocks_[child].is_plumbing && !block.is_plumbing) continue;
    const std::string_view own = module(child);
    if (own.empty() && blocks_[child].layers == 0) continue;
    common = common ? blocks::common_module(*common, own) : own;
    if (common->empty()) break;
  }
  return common.value_or(std::string_view{});
}

}  // namespace onnxlens::analysis
