// Operators that work on each element, with or without broadcasting.
#include <array>
#include <cmath>
#include <onnxlens/wire/words.hpp>

#include "values.hpp"

namespace onnxlens::analysis::shapes::onnx {
namespace {

using Unary = Dim (*)(ElementType, Dim);
using Binary = Dim (*)(ElementType, Dim, Dim);

bool all_have_values(const Op& op) {
  for (std::size_t at = 0; at < op.input_count(); ++at) {
    if (op.has(at) && !op.in(at).value.is_known()) return false;
  }
  return true;
}

void broadcast_all(Op& op) {
  DimList shape = op.shape(0);
  // Before opset 7 the result has the first input's shape.
  for (std::size_t at = 1; at < op.input_count() && op.opset() >= 7; ++at) {
    const bool clashes_with_first = at < 2 || op.shape(0) == shape;
    shape = broadcast_shapes(op, shape, op.shape(at), clashes_with_first ? 0 : at - 1, at);
  }
  op.set(0, shape);
}

void map_elements(Op& op, Unary apply) {
  same_shape(op);
  if (!op.in(0).value.is_known()) return;
  Dims elements{op.in(0).value};
  for (Dim& element : elements) element = apply(op.out().type, element);
  op.set_value(elements);
}

void fold_elements(Op& op, Binary apply) {
  broadcast_all(op);
  if (!all_have_values(op) || (op.opset() < 7 && op.integer("axis"))) return;
  fill_value(op, [&](const Integers& index) {
    Dim result = element_of(op.in(0), index);
    for (std::size_t at = 1; at < op.input_count(); ++at)
      result = apply(op.type(0), result, element_of(op.in(at), index));
    return result;
  });
}

template <Unary Apply>
void unary(Op& op) {
  map_elements(op, Apply);
}

template <Binary Apply>
void folded(Op& op) {
  fold_elements(op, Apply);
}

Dim negated(ElementType type, Dim a) { return multiply_elements(type, a, -1); }
Dim smaller(ElementType /*type*/, Dim a, Dim b) {
  return a.real() && b.real() ? (less_than(a, b) == 1 ? a : b) : min(a, b);
}
Dim larger(ElementType /*type*/, Dim a, Dim b) {
  return a.real() && b.real() ? (less_than(a, b) == 1 ? b : a) : max(a, b);
}
Dim magnitude(ElementType type, Dim a) { return larger(type, a, negated(type, a)); }
Dim rectified(ElementType type, Dim a) { return larger(type, a, 0); }
Dim sign(ElementType /*type*/, Dim a) { return less_than(0, a) - less_than(a, 0); }
Dim floored(ElementType /*type*/, Dim a) { return round_down(a); }
Dim ceiled(ElementType /*type*/, Dim a) { return round_up(a); }
Dim inverted(ElementType /*type*/, Dim a) { return Dim{1} - a; }
Dim reciprocal(ElementType type, Dim a) { return divide_elements(type, 1, a); }
Dim rounded(ElementType /*type*/, Dim a) {
  return is_whole(a) ? a : Dim::from_real(std::nearbyint(a.real().value_or(NAN)));
}
Dim root(ElementType type, Dim a) { return stored_as(type, Dim::from_real(std::sqrt(a.real().value_or(NAN)))); }
Dim equal(ElementType /*type*/, Dim a, Dim b) { return equal_to(a, b); }
Dim unequal(ElementType /*type*/, Dim a, Dim b) { return Dim{1} - equal_to(a, b); }
Dim less(ElementType /*type*/, Dim a, Dim b) { return less_than(a, b); }
Dim greater(ElementType /*type*/, Dim a, Dim b) { return less_than(b, a); }
Dim less_or_equal(ElementType /*type*/, Dim a, Dim b) { return Dim{1} - less_than(b, a); }
Dim greater_or_equal(ElementType /*type*/, Dim a, Dim b) { return Dim{1} - less_than(a, b); }
Dim modulo(ElementType type, Dim a, Dim b) { return stored_as(type, floor_mod(a, b)); }
Dim c_modulo(ElementType /*type*/, Dim a, Dim b) { return at_most(0, a) && at_most(0, b) ? floor_mod(a, b) : Dim{}; }

/// Whole powers and the roots of squares only: libraries round the others differently.
Dim power(ElementType type, Dim a, Dim b) {
  if (b.real() == 0.5 && a.is_constant()) {
    const std::int64_t side = root(ElementType::float64, a).constant_or(-1);
    return side >= 0 && side <= 1 << 12 ? stored_as(type, side) : Dim{};
  }
  const std::int64_t exponent = b.constant_or(-1);
  if (exponent < 0 || exponent > 24) return {};
  const Dim result = product(Dims(static_cast<std::size_t>(exponent), a));
  return result.constant_or(0) <= 1 << 24 && result.constant_or(0) >= -(1 << 24) ? stored_as(type, result) : Dim{};
}

void identity(Op& op) { op.out() = op.in(0); }

void cast(Op& op) {
  op.out().type = op.element_type("to");
  map_elements(op, stored_as);
}

/// Before opset 6 the type is given by name.
void cast_by_name(Op& op) {
  op.out().type = schema::element_type_named(lower_case(op.text("to"))).value_or(op.element_type("to"));
  same_shape(op);
}

void bit_cast(Op& op) {
  op.out().type = op.element_type("to");
  same_shape(op);
}

void clip(Op& op) {
  same_shape(op);
  if (!all_have_values(op)) return;
  fill_value(op, [&](const Integers& index) {
    Dim element = element_of(op.in(0), index);
    if (op.has(1)) element = larger(op.type(0), element, op.in(1).value.at(0));
    return op.has(2) ? smaller(op.type(0), element, op.in(2).value.at(0)) : element;
  });
}

void where(Op& op) {
  broadcast_all(op);
  if (!op.in(0).value.is_known()) return;
  fill_value(op, [&](const Integers& index) {
    const Dim condition = element_of(op.in(0), index);
    const Dim yes = element_of(op.in(1), index);
    const Dim otherwise = element_of(op.in(2), index);
    if (condition.is_constant() || yes == otherwise) return condition == 0 ? otherwise : yes;
    if (condition == less_than(yes, otherwise)) return min(yes, otherwise);
    if (condition == less_than(otherwise, yes)) return max(yes, otherwise);
    return otherwise + condition * (yes - otherwise);
  });
}

void random_like(Op& op) {
  op.out().type = op.element_type("dtype", op.type(0));
  op.depend_on_chance();
  same_shape(op);
}

void quantize(Op& op) {
  op.out().type = op.has(2) ? op.type(2) : op.element_type("output_dtype", ElementType::uint8);
  same_shape(op);
}

void dequantize(Op& op) {
  op.out().type = op.element_type("output_dtype", op.type(1));
  same_shape(op);
}

void dynamic_quantize(Op& op) {
  op.set(0, op.shape(0));
  op.set_unknown_sizes(1, 0);
  op.set_unknown_sizes(2, 0);
}

}  // namespace

std::span<const Rule> elementwise_rules() {
  static constexpr auto rules = std::to_array<Rule>({
      {"Acos Acosh Asin Asinh Atan Atanh BitwiseNot Celu Clip Cos Cosh CumProd CumSum Dropout Elu Erf Exp Gelu "
       "HardSigmoid HardSwish IsInf IsNaN LeakyRelu Log Mish PRelu RegexFullMatch Selu Shrink Sigmoid Sin Sinh "
       "Softplus Softsign Swish Tan Tanh ThresholdedRelu Affine ImageScaler ParametricSoftplus Scale ScaledTanh "
       "MemcpyFromHost MemcpyToHost",
       same_shape},
      {"BitShift BitwiseAnd BitwiseOr BitwiseXor Mean StringConcat", broadcast_all},
      {"Identity", identity},
      {"Cast", cast_by_name},
      {"Cast", cast, 6},
      {"CastLike", unary<stored_as>},
      {"BitCast", bit_cast},
      {"Neg", unary<negated>},
      {"Abs", unary<magnitude>},
      {"Relu", unary<rectified>},
      {"Sign", unary<sign>},
      {"Floor", unary<floored>},
      {"Ceil", unary<ceiled>},
      {"Round", unary<rounded>},
      {"Sqrt", unary<root>},
      {"Reciprocal", unary<reciprocal>},
      {"Not", unary<inverted>},
      {"Add Sum", folded<add_elements>},
      {"Sub", folded<subtract_elements>},
      {"Mul", folded<multiply_elements>},
      {"Div", folded<divide_elements>},
      {"Mod", [](Op& op) { fold_elements(op, op.flag("fmod") ? c_modulo : modulo); }},
      {"Pow", folded<power>},
      {"Min And", folded<smaller>},
      {"Max Or", folded<larger>},
      {"Xor", folded<unequal>},
      {"Equal", folded<equal>},
      {"Less", folded<less>},
      {"Greater", folded<greater>},
      {"LessOrEqual", folded<less_or_equal>},
      {"GreaterOrEqual", folded<greater_or_equal>},
      {"Clip", clip, 11},
      {"Where", where},
      {"Bernoulli RandomNormalLike RandomUniformLike", random_like},
      {"QuantizeLinear", quantize},
      {"QuantizeLinear", quantize, 1, microsoft},
      {"DequantizeLinear", dequantize},
      {"DequantizeLinear", dequantize, 1, microsoft},
      {"DynamicQuantizeLinear", dynamic_quantize},
  });
  return rules;
}

}  // namespace onnxlens::analysis::shapes::onnx
