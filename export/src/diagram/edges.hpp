#pragma once

#include <span>

#include "sketch.hpp"

namespace onnxlens::exporter::drawing {

/// Adds one edge for each pair of linked boxes. Returns the places of those with a shared link.
std::vector<std::size_t> add_edges(Sketch& sketch, std::span<const Link> links, bool with_shapes);

/// Where one box feeds several in a ×N frame, the edges part at a dot inside it, so that the frame has one way in.
void add_entry_dots(Diagram& diagram);

/// Marks the paths that pass the most work, among the plain edges.
void mark_main_paths(Diagram& diagram);

}  // namespace onnxlens::exporter::drawing
