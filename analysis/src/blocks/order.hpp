#pragma once

#include "tree.hpp"

namespace onnxlens::analysis::blocks {

/// Producers first, by all edges, so that any stretch of the list can become a block. It follows the
/// file, but does not leave a chain, unless that would tear the exporter's modules apart.
BlockList in_flow_order(BlockTree& tree, BlockSpan list);

}  // namespace onnxlens::analysis::blocks
