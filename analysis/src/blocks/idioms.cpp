#include "idioms.hpp"

#include <algorithm>

#include "idiom_tables.hpp"
#include "pattern.hpp"

namespace onnxlens::analysis::blocks {
namespace {

const std::vector<Pattern>& formula_patterns() {
  static const std::vector<Pattern> patterns = [] {
    std::vector<Pattern> parsed;
    parsed.reserve(formulas.size());
    for (const Formula& formula : formulas) parsed.emplace_back(formula.text);
    return parsed;
  }();
  return patterns;
}

template <class Test>
bool has_child(const Blocks& blocks, const Block& block, Test test) {
  return std::ranges::any_of(block.children, [&](BlockId child) { return test(blocks[child]); });
}

bool is_linear(const Block& block) {
  return is_one_box(block) && block.role == Role::matrix_product && block.work.parameters > 0;
}

Part part_of_group(const Blocks& blocks, const Block& block) {
  if (block.idiom == Idiom::gate) return Part::gate;
  if (block.idiom == Idiom::mixture_of_experts) return Part::experts;
  if (block.idiom == Idiom::none && block.kind == BlockKind::group &&
      blocks[block.children.back()].role == Role::attention && is_one_box(blocks[block.children.back()])) {
    // With just the keys and values inside, the query's projection comes before.
    const auto linears = std::ranges::count_if(block.children, [&](BlockId child) { return is_linear(blocks[child]); });
    return linears == 0 || linears == 2 ? Part::attention : Part::projected_attention;
  }
  if (block.idiom != Idiom::residual) return Part::other;
  if (has_child(blocks, block, [](const Block& child) { return child.idiom == Idiom::attention; }))
    return Part::attention_residual;
  const auto is_mlp = [](const Block& child) {
    return child.idiom == Idiom::mlp || child.idiom == Idiom::gated_mlp || child.idiom == Idiom::mixture_of_experts ||
           child.role == Role::experts;
  };
  return has_child(blocks, block, is_mlp) ? Part::mlp_residual : Part::residual;
}

Part part_of(const Blocks& blocks, BlockId id) {
  const Block& block = blocks[id];
  if (!is_one_box(block)) return part_of_group(blocks, block);
  if (block.idiom == Idiom::linear) return Part::linear;
  if (block.role == Role::reduce) return Part::reduction;
  if (block.role == Role::attention)
    return block.work.parameters > 0 && block.kind == BlockKind::op ? Part::projected_attention : Part::attention;
  switch (family_of(block.role)) {
    case Family::convolution: return Part::convolution;
    case Family::norm: return block.role == Role::skip_norm ? Part::other : Part::norm;
    case Family::activation: return block.role == Role::softmax ? Part::other : Part::activation;
    default: return Part::other;
  }
}

/// How many blocks at the start of `chain` match; 0 if they do not.
std::size_t match_length(const Blocks& blocks, const Sequence& sequence, std::span<const BlockId> chain) {
  constexpr std::size_t most_plumbing = 16;
  std::size_t length = 0;
  for (const Slot& slot : sequence.slots) {
    if (slot.part == Part::other) break;
    std::size_t at = length;
    while (length > 0 && at < std::min(chain.size(), length + most_plumbing) && blocks[chain[at]].is_plumbing) ++at;
    if (at < chain.size() && part_of(blocks, chain[at]) == slot.part) {
      length = at + 1;
    } else if (!slot.is_optional) {
      return 0;
    }
  }
  return length;
}

/// A plain MLP goes on for as long as activations and linear layers take turns.
std::size_t mlp_length(const Blocks& blocks, BlockSpan chain, std::size_t length) {
  for (Part next = Part::activation; length < chain.size() && part_of(blocks, chain[length]) == next; ++length)
    next = next == Part::linear ? Part::activation : Part::linear;
  return length;
}

/// Adds plumbing to the block beside it, or returns none if that would blur a block of another kind.
BlockId tuck_into(BlockTree& tree, BlockId host, BlockList plumbing, bool at_front) {
  if (is_one_box(tree[host])) {
    plumbing.insert(at_front ? plumbing.end() : plumbing.begin(), host);
    return tree.add(BlockKind::fused, Idiom::none, std::move(plumbing));
  }
  if (tree[host].kind != BlockKind::group) return no<BlockId>;
  // A group's last child gives its output. Its first need not be the only one to read its input.
  BlockList children = tree[host].children;
  const Idiom idiom = tree[host].idiom;
  if (!at_front) {
    children.back() = tuck_into(tree, children.back(), std::move(plumbing), false);
    if (!exists(children.back())) return no<BlockId>;
  } else if (idiom == Idiom::attention || idiom == Idiom::mlp || idiom == Idiom::gated_mlp ||
             (idiom == Idiom::residual && tree[plumbing[0]].role == Role::cast)) {
    children.insert(children.begin(),
                    plumbing.size() == 1 ? plumbing[0] : tree.add(BlockKind::fused, Idiom::none, std::move(plumbing)));
  } else {
    return no<BlockId>;
  }
  const BlockId grown = tree.add(BlockKind::group, idiom, std::move(children));
  if (tree.is_loose(host)) tree.loosen(grown);
  return grown;
}

/// A reshape or a cast is not worth a box in a figure: it joins the block before it, else the one after.
/// Padding belongs to the layer that it is for.
BlockList tuck_plumbing(BlockTree& tree, std::span<const BlockId> chain) {
  BlockList list;
  const auto is_plumbing = [&](BlockId id) { return tree[id].is_plumbing; };
  for (auto at = chain.begin(); at != chain.end();) {
    const auto end = std::find_if_not(at, chain.end(), is_plumbing);
    const BlockList run(at, end);
    at = end;
    const bool pads_next = at != chain.end() && is_one_box(tree[*at]) &&
                           std::ranges::any_of(run, [&](BlockId id) { return tree[id].role == Role::pad; });
    if (run.empty()) {
      list.push_back(*at++);
    } else if (const BlockId before =
                   list.empty() || pads_next ? no<BlockId> : tuck_into(tree, list.back(), run, false);
               exists(before)) {
      list.back() = before;
    } else if (const BlockId after = at == chain.end() ? no<BlockId> : tuck_into(tree, *at, run, true); exists(after)) {
      list.push_back(after);
      ++at;
    } else {
      list.push_back(run.size() == 1 ? run[0] : tree.add(BlockKind::fused, Idiom::none, run));
    }
  }
  return list;
}

BlockId group_sequence(BlockTree& tree, const Sequence& sequence, std::span<const BlockId> members);

/// Groups the first sequence that matches at each place, among those that `admits` lets through.
template <class Admits>
BlockList group_sequences(BlockTree& tree, BlockSpan chain, Admits admits) {
  BlockList list;
  while (!chain.empty()) {
    std::size_t length = 0;
    const auto* const sequence = std::ranges::find_if(sequences, [&](const Sequence& each) {
      return admits(each) && (length = match_length(tree.blocks(), each, chain)) > 0;
    });
    if (length > 0 && sequence->idiom == Idiom::mlp) length = mlp_length(tree.blocks(), chain, length);
    list.push_back(length == 0 ? chain[0] : group_sequence(tree, *sequence, chain.first(length)));
    chain = chain.subspan(std::max<std::size_t>(length, 1));
  }
  return tuck_plumbing(tree, list);
}

BlockId group_sequence(BlockTree& tree, const Sequence& sequence, std::span<const BlockId> members) {
  if (sequence.kind == BlockKind::fused)
    return members.size() == 1 ? members[0] : tree.add(sequence.kind, sequence.idiom, {members.begin(), members.end()});
  // The regions among the parts are the inside of this idiom, not blocks of their own.
  for (const BlockId member : members) {
    if (tree[member].kind == BlockKind::group && !tree[member].is_plumbing) tree.loosen(member);
  }
  // With several activations, each reads better in the box of its layer.
  const auto is_activation = [&](BlockId id) { return part_of(tree.blocks(), id) == Part::activation; };
  const bool is_deep = std::ranges::count_if(members, is_activation) > 1;
  const auto fuses = [&](const Sequence& inner) { return is_deep && inner.kind == BlockKind::fused; };
  return tree.add(sequence.kind, sequence.idiom, group_sequences(tree, members, fuses));
}

/// The first or last block of a branch that is not plumbing, down to a single box.
Role end_role(const Blocks& blocks, std::span<const BlockId> list, bool last) {
  for (std::size_t at = 0; at < list.size(); ++at) {
    const Block& block = blocks[list[last ? list.size() - 1 - at : at]];
    if (block.is_plumbing) continue;
    const bool is_whole = block.children.empty() || (block.kind == BlockKind::fused && block.idiom != Idiom::none);
    return is_whole ? block.role : end_role(blocks, block.children, last);
  }
  return Role::other;
}

Idiom product_idiom(const Blocks& blocks, const Region& region) {
  const auto ends_in = [&](const BlockList& branch) { return end_role(blocks, branch, true); };
  if (region.has_shortcut && region.branches.size() == 1 && layers_in(blocks, region.branches[0]) > 0) {
    const Role first = end_role(blocks, region.branches[0], false);
    const Role last = ends_in(region.branches[0]);
    if ((first == Role::global_pool || first == Role::mean) && (last == Role::sigmoid || last == Role::hard_sigmoid))
      return Idiom::squeeze_excitation;
  }
  const auto is_short = [&](const BlockList& branch) { return layers_in(blocks, branch) <= 1; };
  const auto is_activated = [&](const BlockList& branch) { return family_of(ends_in(branch)) == Family::activation; };
  const bool gates =
      std::ranges::all_of(region.branches, is_short) && std::ranges::count_if(region.branches, is_activated) == 1;
  return gates && region.branches.size() + (region.has_shortcut ? 1 : 0) == 2 ? Idiom::gate : Idiom::none;
}

/// Whether one of the blocks has the idiom, or a block just inside one that has none.
bool holds(const Blocks& blocks, const Region& region, Idiom idiom) {
  const auto has_idiom = [&](const Block& block) { return block.idiom == idiom; };
  const auto is_or_holds = [&](BlockId id) {
    return has_idiom(blocks[id]) || (blocks[id].idiom == Idiom::none && has_child(blocks, blocks[id], has_idiom));
  };
  return std::ranges::any_of(region.branches,
                             [&](const BlockList& branch) { return std::ranges::any_of(branch, is_or_holds); });
}

/// A state-space model makes its step sizes with a softplus, and the decay of its state with an exponential.
bool scans_selectively(const Blocks& blocks, const Region& region) {
  const DataGraph& graph = blocks.network().graph();
  bool has_steps = false;
  bool has_decay = false;
  bool convolves = false;  // Then this is the layer around the scan.
  for (const BlockId id : joined(region.branches)) {
    if (blocks[id].attends) return false;
    blocks.for_each_vertex(id, [&](VertexId vertex) {
      convolves |= graph[vertex].role == Role::convolution;
      has_steps |= graph[vertex].role == Role::softplus;
      has_decay |= graph[vertex].role == Role::arithmetic && graph.model().op(graph[vertex].node).name == "Exp";
    });
  }
  return has_steps && has_decay && !convolves;
}

}  // namespace

bool routes(const Blocks& blocks, BlockId id) {
  const DataGraph& graph = blocks.network().graph();
  VertexId vertex = blocks[id].lead;
  if (!is_one_box(blocks[id]) || !picks_best(graph, vertex)) return false;
  for (int step = 0; step < 8 && graph.uses(vertex).size() == 1; ++step) {
    vertex = graph.uses(vertex)[0].source;
    if (graph[vertex].role == Role::matrix_product) return true;
    if (family_of(graph[vertex].role) == Family::pooling) break;
  }
  return false;
}

std::size_t attention_layer_length(const Blocks& blocks, std::span<const BlockId> chain) {
  std::size_t length = 0;
  for (const Sequence& sequence : sequences) {
    if (is_attention_layer(sequence.idiom)) length = std::max(length, match_length(blocks, sequence, chain));
  }
  return length;
}

IdVector<VertexId, BlockId> fuse_formulas(BlockTree& tree) {
  const DataGraph& graph = tree.graph();
  const std::vector<Pattern>& patterns = formula_patterns();
  IdVector<VertexId, BlockId> fused;
  IdVector<VertexId, bool> free;
  // An invalid model can give any operator a body, and a formula is one box with nothing inside.
  for (const VertexId id : graph.vertices())
    free.push_back(exists(fused.emplace_back(tree.blocks().block_of(id))) && graph.scopes_in(id).empty());
  // From the end, so that a formula is found before a shorter one that it starts with.
  for (std::size_t count = fused.size(); count > 0; --count) {
    const auto last = to_id<VertexId>(count - 1);
    for (std::size_t row = 0; row < formulas.size() && free[last]; ++row) {
      if (!patterns[row].can_end_at(graph[last].role)) continue;
      const auto [members, is_unconfirmed] = patterns[row].match(tree.network(), last, free);
      if (members.empty()) continue;
      BlockId block = fused[last];
      if (members.size() > 1) {
        BlockList children;
        for (const VertexId member : members) children.push_back(fused[member]);
        block = tree.add(BlockKind::fused, formulas[row].idiom, std::move(children));
      }
      tree[block].idiom = formulas[row].idiom;
      tree[block].role = formulas[row].role;
      tree[block].is_unconfirmed = is_unconfirmed;
      tree[block].attends = formulas[row].role == Role::attention;
      for (const VertexId member : members) {
        fused[member] = block;
        free[member] = false;
      }
    }
  }
  return fused;
}

BlockList tidy_chain(BlockTree& tree, std::span<const BlockId> chain) {
  return group_sequences(tree, chain, [](const Sequence&) { return true; });
}

Idiom region_idiom(const Blocks& blocks, const Region& region) {
  const Block& join = blocks[region.join];
  if (join.kind != BlockKind::op) return Idiom::none;
  std::uint32_t most = 0;
  std::uint32_t total = 0;
  for (const BlockList& branch : region.branches) {
    most = std::max(most, layers_in(blocks, branch));
    total += layers_in(blocks, branch);
  }
  const auto has_router = [&](const BlockList& branch) {
    return std::ranges::any_of(branch, [&](BlockId id) { return routes(blocks, id); });
  };
  if (total >= 3 && std::ranges::any_of(region.branches, has_router)) return Idiom::mixture_of_experts;
  if (join.role == Role::add || join.role == Role::skip_norm) {
    // An attention and an MLP may share one shortcut, side by side.
    if (region.has_shortcut && holds(blocks, region, Idiom::attention) &&
        (holds(blocks, region, Idiom::mlp) || holds(blocks, region, Idiom::gated_mlp))) {
      return Idiom::transformer_layer;
    }
    const auto looks_up = [&](const BlockList& branch) {
      return !branch.empty() && blocks[branch.back()].role == Role::gather && blocks[branch.back()].layers > 0;
    };
    if (!region.has_shortcut && total > 2 && std::ranges::all_of(region.branches, looks_up)) return Idiom::embedding;
    // A shortcut that changes the size is one projection, beside a deeper branch.
    const bool is_projected =
        region.is_parallel && region.branches.size() == 2 && total - most <= 1 && most > total - most;
    if (!region.has_shortcut && total > 0 && scans_selectively(blocks, region)) return Idiom::selective_scan;
    return total > 0 && (region.has_shortcut || is_projected) ? Idiom::residual : Idiom::none;
  }
  if (!region.is_parallel) return Idiom::none;
  if (join.role == Role::multiply) return product_idiom(blocks, region);
  return join.role == Role::concat && total > 0 ? Idiom::branches : Idiom::none;
}

Idiom auxiliary_idiom(const Blocks& blocks, BlockId block, const IdVector<VertexId, BlockId>& fused) {
  const DataGraph& graph = blocks.network().graph();
  bool has_sines = false;
  bool has_table = false;
  bool reads_input = false;
  blocks.for_each_vertex(block, [&](VertexId vertex) {
    has_sines |= graph[vertex].role == Role::sine;
    has_table |= graph[vertex].role == Role::gather && graph.uses(vertex).empty();
    for (const Use& use : graph.uses(vertex)) reads_input |= graph[use.source].kind == VertexKind::input;
  });
  // What it is follows from what reads it, perhaps through a slice or two.
  VertexId vertex = blocks[block].last;
  for (int step = 0; step < 4 && !graph.readers(vertex).empty(); ++step) {
    vertex = graph.readers(vertex).back();
    if (!exists(fused[vertex])) break;
    const Block& reader = blocks[fused[vertex]];
    if (reader.role == Role::rotary) return has_sines ? Idiom::rotary_table : Idiom::none;
    if (reader.role == Role::attention && has_table && !reads_input) return Idiom::position_bias;
    if (reader.role == Role::attention)
      return blocks[block].layers == 0 && graph[vertex].role != Role::matrix_product ? Idiom::attention_mask
                                                                                     : Idiom::none;
    if (!reader.is_plumbing) break;
  }
  return Idiom::none;
}

}  // namespace onnxlens::analysis::blocks
