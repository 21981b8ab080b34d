#pragma once

#include "units.hpp"

namespace onnxlens::analysis::blocks {

/// Nests the regions that have one entry and one exit, and folds the repeats and idioms of the chains
/// that they leave. Returns the outermost blocks.
BlockList find_structure(BlockTree& tree, const Units& units);

}  // namespace onnxlens::analysis::blocks
