#pragma once

#include <cstddef>
#include <onnxlens/analysis/network.hpp>
#include <onnxlens/export/diagram.hpp>
#include <string>

// The words on the box of a single operator, and on edges.
namespace onnxlens::exporter::drawing {

/// "batch×64×56×56"; empty if nothing is known.
std::string shape_caption(const analysis::Fact& fact, std::size_t width = 48);
/// "float32 batch×64×56×56"; empty if nothing is known.
std::string type_caption(const analysis::Fact& fact, std::size_t width = 56);

/// The element type that the marks of a vertex quantize to; empty if it has none.
std::string mark_caption(const analysis::Network& network, analysis::VertexId vertex);

/// The operator with its weights and key attributes, and a tooltip with all the rest.
Box operator_box(const analysis::Network& network, analysis::VertexId vertex);

/// The frame of a node that holds bodies or calls a function.
Box holder_frame(const analysis::Network& network, analysis::VertexId holder);
/// The frame of one of a node's several bodies.
Box body_frame(const analysis::Network& network, analysis::ScopeId scope);

}  // namespace onnxlens::exporter::drawing
