#pragma once

#include <cstddef>
#include <onnxlens/export/layout.hpp>
#include <unordered_map>
#include <vector>

#include "overview.hpp"

namespace onnxlens::exporter::drawing {

/// The room that an overview takes, along the flow and across it.
struct Extent {
  double length = 0;
  double breadth = 0;
  std::size_t boxes = 0;
};

/// The room for an overview. A picture that runs to the right lies on its side.
inline constexpr Extent page{1600, 1100, 60};

/// Lays the diagram out, if it has few enough boxes to be near a page at all. It sets `Diagram::placed`.
Result<Extent> measure(Diagram& diagram, const LayoutOptions& options);

inline bool fits(const Extent& extent, const Extent& room = page) {
  return extent.length <= room.length && extent.breadth <= room.breadth && extent.boxes <= room.boxes;
}

/// Estimates an overview's size without drawing it, so that many choices of open blocks can be weighed.
class ExtentGuesser {
 public:
  ExtentGuesser(const Blocks& blocks, Direction direction) : blocks_(blocks), direction_(direction) {}

  /// Without inputs, outputs, title and legend.
  Extent guess(const BlockSet& open) { return opened(blocks_.root(), open); }

 private:
  struct Inside {
    std::vector<analysis::ChildEdge> edges;
    bool has_frame = false;
  };

  Extent closed(BlockId id);
  Extent opened(BlockId id, const BlockSet& open);

  const Blocks& blocks_;
  Direction direction_;
  std::unordered_map<BlockId, Extent> closed_;
  std::unordered_map<BlockId, Inside> insides_;
};

}  // namespace onnxlens::exporter::drawing
