#pragma once

#include <onnxlens/export/layout.hpp>
#include <onnxlens/wire/error.hpp>

#include "extent.hpp"
#include "overview.hpp"

namespace onnxlens::exporter::drawing {

/// The room for an overview. A picture that runs to the right lies on its side.
inline constexpr Extent page{1600, 1100, 60};

/// Lays the diagram out, if it has few enough boxes to be near a page at all.
Result<Extent> measure(const Diagram& diagram, const LayoutOptions& options);

inline bool fits(const Extent& extent, const Extent& room = page) {
  return extent.length <= room.length && extent.breadth <= room.breadth && extent.boxes <= room.boxes;
}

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
