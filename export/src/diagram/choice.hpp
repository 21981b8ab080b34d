#pragma once

#include <vector>

#include "extent.hpp"
#include "overview.hpp"

namespace onnxlens::exporter::drawing {

/// The blocks that an overview opens.
struct Choice {
  BlockSet needed;              ///< Those asked for, and those that hold most of the model.
  std::vector<BlockId> wanted;  ///< The rest, most wanted first.

  [[nodiscard]] BlockSet all() const {
    BlockSet open = needed;
    open.insert(wanted.begin(), wanted.end());
    return open;
  }
};

/// Opens as many blocks as fit `room`, first where the most work is. `open` says which are open in
/// any case, and `shut` which may not open.
Choice choose_open(const Blocks& blocks, ExtentGuesser& guesser, const Extent& room, BlockSet open,
                   const BlockSet& shut);

}  // namespace onnxlens::exporter::drawing
