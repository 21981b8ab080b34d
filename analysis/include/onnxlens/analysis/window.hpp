#pragma once

#include <onnxlens/analysis/shapes.hpp>
#include <onnxlens/schema/model.hpp>

namespace onnxlens::analysis {

/// What a convolution or a pool slides over its input. A list that is not known is empty.
struct Window {
  schema::Sizes kernel{};
  schema::Sizes strides{};
  schema::Sizes dilations{};
  bool is_depthwise = false;
};

/// `weight` is the shape of the node's second input.
Window window_of(const schema::Model& model, NodeId node, DimList weight);

}  // namespace onnxlens::analysis
