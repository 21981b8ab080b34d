#pragma once

#include "tree.hpp"

// Gathers the blocks of a long list into the parts that a paper would name. Lists are in the order of the flow,
// and stay so. Each step returns its list as it was if it finds nothing.
namespace onnxlens::analysis::blocks {

/// More children than this do not make a figure.
inline constexpr std::size_t crowd = 16;

/// For a model or a large part of one: all the steps below that apply, and then `thin_out_layer`.
BlockList thin_out(BlockTree& tree, BlockList list);

/// Folds similar blocks, and cuts what is still long into stretches where the fewest edges pass.
BlockList thin_out_layer(BlockTree& tree, BlockList list);

/// The stages of a convolutional network whose exporter did not name them, and its stem.
BlockList with_stages(BlockTree& tree, BlockList list);

/// For a mixture that picks each expert's tokens by their indices: the router, the picking, the experts and the sum.
BlockList with_routing(BlockTree& tree, BlockList list);

}  // namespace onnxlens::analysis::blocks
