#pragma once

#include <string>

#include "layers.hpp"

namespace onnxlens::exporter::picture {

/// The ranks from `first` to `last` as a graph for dot: numbered boxes of fixed widths, without any text.
/// The first nodes are the vertices, row by row. Pieces of the same shape give the same text.
std::string piece_text(const Layers& layers, Index first, Index last);

}  // namespace onnxlens::exporter::picture
