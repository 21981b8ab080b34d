#pragma once

#include <functional>
#include <span>

#include "tree.hpp"

namespace onnxlens::analysis::blocks {

/// What becomes of one copy, and of each stretch between repeats.
using Tidy = std::function<BlockList(std::span<const BlockId>, bool is_copy)>;

inline BlockList keep_as_is(std::span<const BlockId> part, bool /*is_copy*/) { return {part.begin(), part.end()}; }

/// Folds copies that follow one another in a list, whose blocks each come after those that feed them.
BlockList fold_repeats(BlockTree& tree, std::span<const BlockId> list, const Tidy& tidy);

/// One repeat if all the blocks are copies, however few they are; else the list.
BlockList fold_side_by_side(BlockTree& tree, BlockList list);

/// Groups runs of blocks that have the same operators but other sizes.
BlockList fold_similar(BlockTree& tree, std::span<const BlockId> list);

}  // namespace onnxlens::analysis::blocks
