#pragma once

#include <span>

#include "tree.hpp"

// Finds the idioms that blocks are named by. Their patterns are in idiom_tables.hpp.
namespace onnxlens::analysis::blocks {

/// Fuses the operators that match a formula. Gives each vertex its block, or the fused one that holds it.
IdVector<VertexId, BlockId> fuse_formulas(BlockTree& tree);

/// Groups the idioms in a chain, where each block feeds just the next, and tucks its plumbing away.
BlockList tidy_chain(BlockTree& tree, std::span<const BlockId> chain);

/// How many blocks at the start of a chain make one layer with an attention; 0 if they do not.
std::size_t attention_layer_length(const Blocks& blocks, std::span<const BlockId> chain);

/// Whether a block picks the best few of a linear layer's scores, as the router of a mixture of experts does.
bool routes(const Blocks& blocks, BlockId id);

/// Ways from one tensor that meet again at `join`.
struct Region {
  std::span<const BlockList> branches;  ///< Chains.
  BlockId join;
  bool has_shortcut;  ///< The join reads the region's entry itself.
  bool is_parallel;   ///< Each branch runs from the entry to the join and touches no other.
};
Idiom region_idiom(const Blocks& blocks, const Region& region);

/// For a block that feeds many distant layers.
Idiom auxiliary_idiom(const Blocks& blocks, BlockId block, const IdVector<VertexId, BlockId>& fused);

}  // namespace onnxlens::analysis::blocks
