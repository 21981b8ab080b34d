#pragma once

#include <onnxlens/wire/error.hpp>
#include <string>
#include <vector>

namespace onnxlens::exporter::picture {

/// Lays out DOT text with dot, and returns the x of each node in the order in which the text names them.
/// This is the only way into Graphviz, which is not thread-safe, so calls take turns.
Result<std::vector<double>> run_dot(const std::string& graph);

}  // namespace onnxlens::exporter::picture
