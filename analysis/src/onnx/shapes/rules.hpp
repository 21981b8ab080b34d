#pragma once

#include <array>
#include <span>
#include <string_view>

#include "../../shapes/op.hpp"

// ONNX's shape rules. Each file holds the part of the table for one family of operators.
// An operator with a rule also needs its name in ../operator_roles.cpp.
namespace onnxlens::analysis::shapes::onnx {

struct Rule {
  std::string_view operators;  ///< Names with spaces between them.
  void (*infer)(Op&);
  int since = 1;  ///< It holds from this opset until a rule with a later one.
  std::string_view domain{};
};

inline constexpr std::string_view ml = "ai.onnx.ml";
inline constexpr std::string_view microsoft = "com.microsoft";

std::span<const Rule> elementwise_rules();
std::span<const Rule> generator_rules();
std::span<const Rule> layout_rules();
std::span<const Rule> indexing_rules();
std::span<const Rule> reduction_rules();
std::span<const Rule> window_rules();
std::span<const Rule> resize_rules();
std::span<const Rule> network_rules();
std::span<const Rule> signal_rules();
std::span<const Rule> control_rules();
std::span<const Rule> sequence_rules();
std::span<const Rule> classical_rules();
std::span<const Rule> attention_rules();
std::span<const Rule> runtime_rules();
std::span<const Rule> runtime_product_rules();

/// The tables of all the families above.
std::array<std::span<const Rule>, 15> rule_families();

/// Without `infer` if there is no rule.
Semantics semantics_of(const schema::Operator& op, std::int64_t opset);

// What several families share.

/// Every output has the first input's shape.
void same_shape(Op& op);
/// The shape that two broadcast to; not known if either is not. `first` and `second` are their inputs' places.
DimList broadcast_shapes(Op& op, DimList a, DimList b, std::size_t first = 0, std::size_t second = 1);
/// The first output is the matrix product of these shapes, as in numpy.
void matrix_product(Op& op, DimList a, DimList b, std::size_t second = 1);
/// The first output is a Gemm of the first input and the one at `second`.
void general_product(Op& op, std::size_t second);
/// `shape` with another size at an axis, which may be negative; not known if there is no such axis.
DimList with_size(const Op& op, DimList shape, std::int64_t axis, Dim size);
DimList with_new_axis(const Op& op, DimList shape, std::int64_t axis, Dim size);
DimList without_axis(const Op& op, DimList shape, std::int64_t axis);
/// What holds of each thing in a sequence, optional or map.
Fact held_by(const Fact& holder);
/// A list that later opsets moved from an attribute to an input.
DimList attribute_or_operand(Op& op, std::string_view name, std::size_t input);
/// One flag for each axis of the rank; nothing if an axis is not constant or is out of range.
std::optional<SmallVector<bool, 8>> axis_flags(Op& op, DimList axes, std::size_t rank);
/// The output of a convolution whose weight is the input at `weight`.
void convolution(Op& op, std::size_t weight);
void pool(Op& op);
void global_pool(Op& op);
/// Joins the inputs at `first`, `first + step`, ... along the attribute "axis".
void concatenate(Op& op, std::size_t first, std::size_t step);
/// The shape that the first input gives when the second indexes it along an axis.
void gather_shape(Op& op, std::int64_t axis);
void recurrent(Op& op);

}  // namespace onnxlens::analysis::shapes::onnx
