#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "../draft/attributes.hpp"
#include "arrays.hpp"

// Runs operators of ai.onnx on constants. A kernel gives nothing wherever the standard leaves the result
// open or the operands do not fit, and the node then stays in the graph.
namespace onnxlens::edit::fold {

/// One output of one node. Its type and shape come from inference, and are small enough to be made.
struct Call {
  std::string_view op;
  std::int64_t opset;
  const Attributes& attributes;
  /// Nothing for one that is left out. ConstantOfShape has its `value` as a second input.
  std::span<const std::optional<Array>> inputs;
  ElementType type;
  const Sizes& dims;
  std::int64_t offset = 0;  ///< For Split: the sizes of the earlier outputs along the axis, added up.

  [[nodiscard]] const Array* input(std::size_t at) const {
    return at < inputs.size() && inputs[at] ? &*inputs[at] : nullptr;
  }
  /// The input at a position, if it has the type of the output.
  [[nodiscard]] const Array* data(std::size_t at = 0) const {
    return input(at) != nullptr && input(at)->type == type ? input(at) : nullptr;
  }
  /// A list that is an input in later opsets, and an attribute in earlier ones.
  [[nodiscard]] std::optional<Sizes> list(std::size_t at, std::string_view attribute) const {
    return input(at) != nullptr ? integers_of(*input(at)) : attributes.integers(attribute);
  }
};

using Kernel = std::optional<Array> (*)(const Call&);

struct NamedKernel {
  std::string_view op;
  Kernel run;
};

std::span<const NamedKernel> movement_kernels();
std::span<const NamedKernel> arithmetic_kernels();

/// Null for an operator that is not folded.
Kernel find_kernel(std::string_view op);

/// The axes of a Transpose of this rank; nothing unless each occurs once.
std::optional<Sizes> permutation(const Attributes& attributes, std::size_t rank);

}  // namespace onnxlens::edit::fold
