#pragma once

#include <onnxlens/analysis/blocks.hpp>
#include <onnxlens/export/diagram.hpp>
#include <optional>

// The words on the boxes and frames of an overview.
namespace onnxlens::exporter::drawing {

/// A body of an open holder is open too, and so is a group that is all of a function.
bool opens_with_parent(const analysis::Blocks& blocks, analysis::BlockId id);

Box closed_box(const analysis::Blocks& blocks, analysis::BlockId id);

/// Nothing for a group without a name, whose children stand on their own once it is open.
std::optional<Box> open_frame(const analysis::Blocks& blocks, analysis::BlockId id);

}  // namespace onnxlens::exporter::drawing
