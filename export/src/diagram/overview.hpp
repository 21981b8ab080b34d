#pragma once

#include <onnxlens/analysis/blocks.hpp>
#include <span>
#include <unordered_set>

#include "ends.hpp"
#include "sketch.hpp"

namespace onnxlens::exporter::drawing {

using analysis::BlockId;
using analysis::Blocks;
using BlockSet = std::unordered_set<BlockId>;

/// What an open block shows: its children, or for a repeat those of its first copy. Empty if it cannot open.
std::span<const BlockId> shown_inside(const Blocks& blocks, BlockId id);

/// Where a stack goes whose output every copy in a ×N frame reads, such as an encoder.
enum class Towers : std::uint8_t { side_by_side, in_a_row };

/// Adds an edge for each pair of linked boxes, in the order of their first links, and then those to entry dots.
void connect_boxes(Sketch& sketch, std::span<const Link> links, const std::unordered_set<BoxId>& auxiliary,
                   bool with_shapes, Towers towers);

/// A box for each closed block whose parents are all open, and frames for the open ones.
Diagram draw_blocks(const Blocks& blocks, const Selection& selection, const BlockSet& open, Folding folding,
                    Towers towers);

}  // namespace onnxlens::exporter::drawing
