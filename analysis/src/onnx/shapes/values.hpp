#pragma once

#include <algorithm>

#include "rules.hpp"

// The elements of small tensors. A formula that its type holds at usual sizes is taken to fit at all sizes.
namespace onnxlens::analysis::shapes::onnx {

/// An element as a tensor of this type holds it; unknown if it may not fit.
Dim stored_as(ElementType type, Dim element);

// On elements of a type.
Dim add_elements(ElementType type, Dim a, Dim b);
Dim subtract_elements(ElementType type, Dim a, Dim b);
Dim multiply_elements(ElementType type, Dim a, Dim b);
Dim divide_elements(ElementType type, Dim a, Dim b);
Dim round_down(Dim element);
Dim round_up(Dim element);
/// 1 or 0.
Dim less_than(Dim a, Dim b);
/// 1 or 0.
Dim equal_to(Dim a, Dim b);

/// Whether the first output is small enough for its elements to be followed.
inline bool is_small(Op& op) {
  const DimList shape = op.out().shape;
  const auto fits = [](Dim dim) { return static_cast<std::size_t>(dim.constant_or(-1)) <= max_value_size; };
  return !op.failed() && std::ranges::all_of(shape, fits) && fits(shape.product());
}

/// The element of a tensor at an index, whose axes are aligned at the end as in broadcasting.
Dim element_of(const Fact& tensor, std::span<const std::int64_t> index);

/// Sets each element of a small first output to `element(index)`.
template <class Element>
void fill_value(Op& op, Element element) {
  if (!is_small(op)) return;
  const DimList shape = op.out().shape;
  Integers index(shape.size(), 0);
  Dims elements;
  for (std::int64_t left = shape.product().constant_or(0); left > 0; --left) {
    elements.push_back(element(index));
    for (std::size_t axis = index.size(); axis-- > 0 && ++index[axis] == shape[axis];) index[axis] = 0;
  }
  op.set_value(elements);
}

}  // namespace onnxlens::analysis::shapes::onnx
