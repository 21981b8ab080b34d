#include "values.hpp"

#include <cmath>
#include <functional>

namespace onnxlens::analysis::shapes::onnx {
namespace {

struct Fraction {
  Dim above;
  Dim below;
};

/// Only for a power of two below, since floats hold no other fraction exactly.
Fraction exact_fraction(Dim element) {
  if (is_whole(element)) return {element, 1};
  constexpr std::int64_t finest = 64;
  if (element.kind() == DimKind::ratio) {
    const std::span<const Dim> parts = element.operands();
    return parts[1].constant_or(0) > 0 && floor_mod(finest, parts[1]) == 0 ? Fraction{parts[0], parts[1]} : Fraction{};
  }
  for (std::int64_t below = 2; below <= finest && element.is_known(); below *= 2) {
    const Dim above = Dim::from_real(element.real().value_or(0) * static_cast<double>(below));
    if (above.is_constant()) return {above, below};
  }
  return {};
}

template <class OnNumbers, class OnFractions>
Dim on_floats(ElementType type, Dim a, Dim b, OnNumbers on_numbers, OnFractions on_fractions) {
  const std::optional<double> x = a.real();
  const std::optional<double> y = b.real();
  return stored_as(type,
                   x && y ? Dim::from_real(on_numbers(*x, *y)) : on_fractions(exact_fraction(a), exact_fraction(b)));
}

Dim truncated_quotient(Dim a, Dim b) {
  if (at_most(b, 0) && !at_most(0, b)) return -truncated_quotient(a, -b);
  if (!at_most(0, b)) return {};
  if (at_most(0, a) || floor_mod(a, b) == 0) return floor_div(a, b);
  return floor_div(max(a, 0), b) - floor_div(max(-a, 0), b);
}

/// How far from 0 a formula gets while one of its symbols is at most `size` and the others are small.
double reach(Dim dim, double size) {
  if (!dim.is_symbolic()) return std::abs(dim.real().value_or(0));
  const std::span<const Dim> operands = dim.operands();
  double coefficient = 1;
  double result = operands.empty() ? size : 0;
  for (const Dim operand : operands) {
    const double each = reach(operand, size);
    if (dim.kind() == DimKind::sum) {
      result += each;
    } else if (dim.kind() == DimKind::product) {
      const auto repeats = static_cast<double>(std::ranges::count(operands, operand));
      operand.is_constant() ? coefficient = each : result = std::max(result, std::pow(each, repeats));
    } else if (dim.kind() == DimKind::quotient && operand.is_constant() && operand == operands[1]) {
      result /= each;
    } else {
      result = std::max(result, each);
    }
  }
  const Bounds bounds = dim.bounds();
  const bool is_bounded = bounds.low != no_low && bounds.high != no_high;
  const double bound = std::max(-static_cast<double>(bounds.low), static_cast<double>(bounds.high));
  return is_bounded ? std::min(coefficient * result, bound) : coefficient * result;
}

/// No type holds a formula at all sizes. It is followed unless it passes `limit` at sizes that models are run on.
Dim formula_within(double limit, Dim formula) {
  return reach(formula, limit > 0x1p32 ? 0x1p20 : 0x1p12) <= limit ? formula : Dim{};
}

Dim stored_as_float(ElementType type, Dim element) {
  const std::optional<double> number = element.real();
  if (type == ElementType::float64) return number ? Dim::from_real(*number) : formula_within(0x1p53, element);
  if (type == ElementType::float32) {
    if (!number) return formula_within(0x1p24, element);
    return std::abs(*number) < 1e38 ? Dim::from_real(static_cast<float>(*number)) : Dim{};
  }
  // Both 16-bit types hold these exactly.
  const Dim above = exact_fraction(element).above;
  return schema::traits(type).bits == 16 && at_most(-256, above) && at_most(above, 256) ? element : Dim{};
}

}  // namespace

Dim stored_as(ElementType type, Dim element) {
  if (type == ElementType::int64 && element.is_constant()) return element;
  if (schema::is_floating(type)) return stored_as_float(type, element);
  if (type == ElementType::boolean) return Dim{1} - equal_to(element, 0);
  if (!schema::is_integer(type)) return {};
  if (element.kind() == DimKind::ratio) element = truncated_quotient(element.operands()[0], element.operands()[1]);
  if (element.kind() == DimKind::real) element = Dim::from_real(std::trunc(element.real().value_or(0)));
  if (!is_whole(element)) return {};
  const schema::ElementTraits& traits = schema::traits(type);
  const bool is_signed = traits.kind == schema::ElementClass::signed_integer;
  if (!is_signed && !at_most(0, element)) return {};
  if (traits.bits == 64) return element.is_constant() ? element : formula_within(0x1.fffffffffffffp62, element);
  if (traits.bits == 32 && element.is_symbolic()) return formula_within(INT32_MAX, element);
  const std::int64_t limit = std::int64_t{1} << (traits.bits - (is_signed ? 1 : 0));
  return at_most(-limit, element) && at_most(element, limit - 1) ? element : Dim{};
}

Dim add_elements(ElementType type, Dim a, Dim b) {
  if (!schema::is_floating(type)) return stored_as(type, a + b);
  return on_floats(type, a, b, std::plus{}, [](Fraction x, Fraction y) {
    const Dim below = max(x.below, y.below);
    return ratio(x.above * floor_div(below, x.below) + y.above * floor_div(below, y.below), below);
  });
}

Dim subtract_elements(ElementType type, Dim a, Dim b) {
  return schema::is_floating(type) ? add_elements(type, a, multiply_elements(type, b, -1)) : stored_as(type, a - b);
}

Dim multiply_elements(ElementType type, Dim a, Dim b) {
  if (!schema::is_floating(type)) return stored_as(type, a * b);
  return on_floats(type, a, b, std::multiplies{},
                   [](Fraction x, Fraction y) { return ratio(x.above * y.above, x.below * y.below); });
}

Dim divide_elements(ElementType type, Dim a, Dim b) {
  if (b == 0) return {};
  if (!schema::is_floating(type)) return stored_as(type, truncated_quotient(a, b));
  return on_floats(type, a, b, std::divides{},
                   [](Fraction x, Fraction y) { return ratio(x.above * y.below, x.below * y.above); });
}

Dim round_down(Dim element) {
  if (element.kind() == DimKind::ratio) return floor_div(element.operands()[0], element.operands()[1]);
  return element.kind() == DimKind::real ? Dim::from_real(std::floor(element.real().value_or(0))) : element;
}

Dim round_up(Dim element) {
  if (element.kind() == DimKind::ratio) return -floor_div(-element.operands()[0], element.operands()[1]);
  return element.kind() == DimKind::real ? Dim::from_real(std::ceil(element.real().value_or(0))) : element;
}

Dim less_than(Dim a, Dim b) {
  if (a.is_constant() && b.is_constant()) return a.constant_or(0) < b.constant_or(0) ? 1 : 0;
  if (a.real() && b.real()) return a.real() < b.real() ? 1 : 0;
  return is_positive(b - a);
}

Dim equal_to(Dim a, Dim b) {
  if (same(a, b)) return 1;
  if ((a.real() && b.real()) || differ(a, b)) return 0;
  return Dim{1} - is_positive(max(a - b, b - a));
}

Dim element_of(const Fact& tensor, std::span<const std::int64_t> index) {
  if (!tensor.value.is_known() || tensor.shape.size() > index.size()) return {};
  index = index.last(tensor.shape.size());
  std::int64_t place = 0;
  for (std::size_t axis = 0; axis < index.size(); ++axis) {
    const std::int64_t size = tensor.shape[axis].constant_or(0);
    if (size > std::ssize(tensor.value) || (size != 1 && (index[axis] < 0 || index[axis] >= size))) return {};
    place = place * size + (size == 1 ? 0 : index[axis]);
  }
  return tensor.value.at(place);
}

}  // namespace onnxlens::analysis::shapes::onnx
