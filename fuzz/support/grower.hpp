#pragma once

#include "random.hpp"
#include "tree.hpp"

namespace onnxlens::fuzz {

/// Makes one change that tends to leave a model well formed: it adds a node that fits its operator's
/// signature, wired to what the graph holds, defines or calls a function, or repeats a run of nodes.
void grow(Field& model, Random& random);

}  // namespace onnxlens::fuzz
