#pragma once

#include <onnxlens/analysis/summary.hpp>
#include <span>

namespace onnxlens::analysis {

/// Sets the layout of each input of rank 4 that reaches a convolution within the graph's first nodes.
void find_image_layouts(const schema::Model& model, std::span<Port> inputs);

}  // namespace onnxlens::analysis
