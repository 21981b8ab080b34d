#pragma once

#include "tree.hpp"

namespace onnxlens::analysis::blocks {

/// Makes the blocks of one scope fit to be shown, all the way down: loose groups dissolve, and what is
/// left is grouped by the exporter's modules, by resolution and at narrow places, until no list is long.
BlockList arrange(BlockTree& tree, const BlockList& list);

}  // namespace onnxlens::analysis::blocks
