// The kernels that compute. Floats are worked on as doubles and rounded once; integers as int64.
#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>
#include <onnxlens/wire/checked.hpp>

#include "kernels.hpp"

namespace onnxlens::edit::fold {
namespace {

using Computed = std::optional<Array>;
using Real = std::optional<double>;
using Whole = std::optional<std::int64_t>;

/// One operation in both kinds of number. Either may be null, and each gives nothing where runtimes differ.
struct Operation {
  Real (*real)(double, double);
  Whole (*whole)(std::int64_t, std::int64_t);
};

double real_at(const Array& array, std::size_t at) { return schema::number_at(array.type, array.data.span(), at); }
std::int64_t whole_at(const Array& array, std::size_t at) {
  return schema::integer_at(array.type, array.data.span(), at);
}
bool is_computable(ElementType type) { return is_computable_float(type) || is_computable_integer(type); }

/// Stores `operation` of two elements. A comparison of floats gives its bool as a double.
bool compute(const Operation& operation, ArrayWriter& result, ElementType type, std::size_t at, const Array& a,
             std::size_t in_a, const Array& b, std::size_t in_b) {
  if (is_computable_integer(a.type)) {
    const Whole number = operation.whole(whole_at(a, in_a), whole_at(b, in_b));
    if (number) result.set(at, *number);
    return number.has_value();
  }
  const Real number = operation.real(real_at(a, in_a), real_at(b, in_b));
  if (number) type == ElementType::boolean ? result.set(at, std::int64_t{*number != 0}) : result.set(at, *number);
  return number.has_value();
}

Computed combine(const Call& call, const Operation& operation, const Array* a, const Array* b) {
  // Before opset 7, attributes said how to broadcast.
  if (a == nullptr || b == nullptr || call.opset < 7 || !is_computable(a->type) || !is_computable(b->type))
    return std::nullopt;
  const bool is_whole = is_computable_integer(a->type);
  if (is_whole ? operation.whole == nullptr || !is_computable_integer(b->type) : operation.real == nullptr)
    return std::nullopt;
  if ((a->type != b->type && call.op != "Pow") || (call.type != a->type && call.type != ElementType::boolean))
    return std::nullopt;
  const std::optional<Sizes> a_strides = broadcast_strides(a->dims, call.dims);
  const std::optional<Sizes> b_strides = broadcast_strides(b->dims, call.dims);
  if (!a_strides || !b_strides) return std::nullopt;
  ArrayWriter result{call.type, call.dims};
  Walk in_a{call.dims, *a_strides};
  Walk in_b{call.dims, *b_strides};
  for (std::size_t at = 0; at < result.count(); ++at) {
    if (!compute(operation, result, call.type, at, *a, in_a.next(), *b, in_b.next())) return std::nullopt;
  }
  return result.finish();
}

/// Applies an operation to all inputs, from left to right.
template <const Operation& operation>
Computed elementwise(const Call& call) {
  if (call.inputs.size() < 2) return std::nullopt;
  Computed result = combine(call, operation, call.input(0), call.input(1));
  for (std::size_t at = 2; at < call.inputs.size() && result; ++at)
    result = combine(call, operation, &*result, call.input(at));
  return result;
}

template <const Operation& operation>
Computed unary(const Call& call) {
  return combine(call, operation, call.input(0), call.input(0));
}

template <class Compare>
constexpr Operation comparison{[](double a, double b) -> Real { return Compare{}(a, b); },
                               [](std::int64_t a, std::int64_t b) -> Whole { return Compare{}(a, b); }};
template <class Logic>
constexpr Operation logic{nullptr, comparison<Logic>.whole};
template <double (*function)(double)>
constexpr Operation of_float{[](double a, double) -> Real { return function(a); }, nullptr};

constexpr bool divides(std::int64_t a, std::int64_t b) {
  return b != 0 && (b != -1 || (a != INT64_MIN && a != INT32_MIN));
}

constexpr Operation add{[](double a, double b) -> Real { return a + b; }, wire::checked_add<std::int64_t>};
constexpr Operation subtract{[](double a, double b) -> Real { return a - b; }, wire::checked_sub<std::int64_t>};
constexpr Operation multiply{[](double a, double b) -> Real { return a * b; }, wire::checked_mul<std::int64_t>};
constexpr Operation divide{[](double a, double b) -> Real { return a / b; },
                           [](std::int64_t a, std::int64_t b) { return divides(a, b) ? Whole{a / b} : std::nullopt; }};
constexpr Operation floor_remainder{nullptr, [](std::int64_t a, std::int64_t b) -> Whole {
                                      if (!divides(a, b)) return std::nullopt;
                                      return a % b != 0 && (a % b < 0) != (b < 0) ? a % b + b : a % b;
                                    }};
constexpr Operation plain_remainder{
    [](double a, double b) -> Real { return std::fmod(a, b); },
    [](std::int64_t a, std::int64_t b) { return divides(a, b) ? Whole{a % b} : std::nullopt; }};
constexpr Operation power{[](double a, double b) -> Real { return std::pow(a, b); },
                          [](std::int64_t a, std::int64_t b) -> Whole {
                            const double result = std::pow(static_cast<double>(a), static_cast<double>(b));
                            return b >= 0 && std::fabs(result) < 0x1p31 ? Whole{std::llround(result)} : std::nullopt;
                          }};
constexpr Operation smaller{
    [](double a, double b) { return std::isunordered(a, b) ? std::nullopt : Real{std::min(a, b)}; },
    [](std::int64_t a, std::int64_t b) -> Whole { return std::min(a, b); }};
constexpr Operation larger{
    [](double a, double b) { return std::isunordered(a, b) ? std::nullopt : Real{std::max(a, b)}; },
    [](std::int64_t a, std::int64_t b) -> Whole { return std::max(a, b); }};
constexpr Operation negate{[](double a, double) -> Real { return -a; },
                           [](std::int64_t a, std::int64_t) { return subtract.whole(0, a); }};
constexpr Operation magnitude{[](double a, double) -> Real { return std::fabs(a); },
                              [](std::int64_t a, std::int64_t) { return a < 0 ? subtract.whole(0, a) : a; }};
constexpr Operation rectify{[](double a, double) { return larger.real(a, 0); },
                            [](std::int64_t a, std::int64_t) { return larger.whole(a, 0); }};
constexpr Operation invert{nullptr, [](std::int64_t a, std::int64_t) -> Whole { return a == 0; }};

double reciprocal(double x) { return 1 / x; }
double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }

Computed modulo(const Call& call) {
  return call.attributes.integer("fmod", 0) != 0 ? elementwise<plain_remainder>(call)
                                                 : elementwise<floor_remainder>(call);
}

Computed clip(const Call& call) {
  if (call.opset < 11 || call.data() == nullptr || call.data()->dims != call.dims) return std::nullopt;
  Computed result = *call.data();
  // A bound that is left out is the type's extreme, which an infinity passes.
  for (std::size_t at = 0; is_computable_float(call.type) && at < count_of(call.dims); ++at) {
    if (!std::isfinite(real_at(*result, at))) return std::nullopt;
  }
  if (call.input(1) != nullptr) result = combine(call, larger, &*result, call.input(1));
  if (result && call.input(2) != nullptr) result = combine(call, smaller, &*result, call.input(2));
  return result;
}

Computed cast(const Call& call) {
  return call.input(0) != nullptr && call.input(0)->dims == call.dims ? converted(*call.input(0), call.type)
                                                                      : std::nullopt;
}

/// Runtimes add up the steps or multiply them, which agree only for small whole numbers.
Computed range(const Call& call) {
  const Array* const start = call.data(0);
  const Array* const step = call.data(2);
  if (start == nullptr || step == nullptr || count_of(start->dims) != 1 || count_of(step->dims) != 1)
    return std::nullopt;
  const double first = real_at(*start, 0);
  const double delta = real_at(*step, 0);
  const double reach = std::fabs(first) + std::fabs(delta) * static_cast<double>(count_of(call.dims));
  const double exact = traits(call.type).bits == 64 ? 0x1p53 : traits(call.type).bits == 32 ? 0x1p24 : 0x1p8;
  if (first != std::trunc(first) || delta != std::trunc(delta) || !(reach <= exact)) return std::nullopt;
  ArrayWriter steps{ElementType::float64, call.dims};
  for (std::size_t at = 0; at < steps.count(); ++at) steps.set(at, first + delta * static_cast<double>(at));
  return converted(steps.finish(), call.type);
}

/// The shape of a reduction with its axes kept.
std::optional<Sizes> reduced_dims(const Call& call, const Sizes& dims) {
  const Sizes axes = call.list(1, "axes").value_or(Sizes{});
  if (axes.empty()) return call.attributes.integer("noop_with_empty_axes", 0) != 0 ? dims : Sizes(dims.size(), 1);
  Sizes kept = dims;
  for (const std::int64_t axis : axes) {
    if (!axis_in(axis, dims.size())) return std::nullopt;
    kept[*axis_in(axis, dims.size())] = 1;
  }
  return kept;
}

template <class T, class Read, class Step>
Computed reduce_as(const Call& call, const Array& from, const Sizes& kept, Read read, Step step) {
  std::vector<std::optional<T>> totals(count_of(kept));
  Walk walk{from.dims, *broadcast_strides(kept, from.dims)};
  const std::size_t count = count_of(from.dims);
  for (std::size_t at = 0; at < count; ++at) {
    std::optional<T>& total = totals[walk.next()];
    total = total ? step(*total, read(from, at)) : read(from, at);
    if (!total) return std::nullopt;
  }
  const auto divisor = static_cast<T>(call.op == "ReduceMean" ? count / totals.size() : 1);
  ArrayWriter result{call.type, call.dims};
  for (std::size_t at = 0; at < totals.size(); ++at) result.set(at, *totals[at] / divisor);
  return result.finish();
}

template <const Operation& operation>
Computed reduce(const Call& call) {
  const Array* const from = call.data();
  const std::optional<Sizes> kept = from == nullptr ? std::nullopt : reduced_dims(call, from->dims);
  if (!kept || count_of(from->dims) == 0 || count_of(*kept) != count_of(call.dims)) return std::nullopt;
  if (is_computable_float(call.type)) return reduce_as<double>(call, *from, *kept, real_at, operation.real);
  if (!is_computable_integer(call.type) || call.op == "ReduceMean") return std::nullopt;
  return reduce_as<std::int64_t>(call, *from, *kept, whole_at, operation.whole);
}

Computed matrix_product(const Call& call) {
  constexpr std::size_t max_depth = 64;  // Bounds the work by the size of the result.
  const Array* const a = call.data(0);
  const Array* const b = call.data(1);
  if (a == nullptr || b == nullptr || a->dims.size() != 2 || b->dims.size() != 2 || !is_computable_float(call.type))
    return std::nullopt;
  const auto depth = static_cast<std::size_t>(a->dims[1]);
  if (a->dims[1] != b->dims[0] || call.dims != Sizes{a->dims[0], b->dims[1]} || depth > max_depth) return std::nullopt;
  const auto columns = static_cast<std::size_t>(b->dims[1]);
  ArrayWriter result{call.type, call.dims};
  for (std::size_t at = 0; at < result.count(); ++at) {
    double sum = 0;
    for (std::size_t k = 0; k < depth; ++k)
      sum += real_at(*a, at / columns * depth + k) * real_at(*b, k * columns + at % columns);
    result.set(at, sum);
  }
  return result.finish();
}

}  // namespace

std::span<const NamedKernel> arithmetic_kernels() {
  static constexpr auto kernels = std::to_array<NamedKernel>({
      {"Abs", unary<magnitude>},
      {"Add", elementwise<add>},
      {"And", elementwise<logic<std::logical_and<>>>},
      {"Cast", cast},
      {"CastLike", cast},
      {"Ceil", unary<of_float<::ceil>>},
      {"Clip", clip},
      {"Cos", unary<of_float<::cos>>},
      {"Div", elementwise<divide>},
      {"Equal", elementwise<comparison<std::equal_to<>>>},
      {"Erf", unary<of_float<::erf>>},
      {"Exp", unary<of_float<::exp>>},
      {"Floor", unary<of_float<::floor>>},
      {"Greater", elementwise<comparison<std::greater<>>>},
      {"GreaterOrEqual", elementwise<comparison<std::greater_equal<>>>},
      {"Less", elementwise<comparison<std::less<>>>},
      {"LessOrEqual", elementwise<comparison<std::less_equal<>>>},
      {"Log", unary<of_float<::log>>},
      {"MatMul", matrix_product},
      {"Max", elementwise<larger>},
      {"Min", elementwise<smaller>},
      {"Mod", modulo},
      {"Mul", elementwise<multiply>},
      {"Neg", unary<negate>},
      {"Not", unary<invert>},
      {"Or", elementwise<logic<std::logical_or<>>>},
      {"Pow", elementwise<power>},
      {"Range", range},
      {"Reciprocal", unary<of_float<reciprocal>>},
      {"ReduceMax", reduce<larger>},
      {"ReduceMean", reduce<add>},
      {"ReduceMin", reduce<smaller>},
      {"ReduceProd", reduce<multiply>},
      {"ReduceSum", reduce<add>},
      {"Relu", unary<rectify>},
      {"Round", unary<of_float<::nearbyint>>},
      {"Sigmoid", unary<of_float<sigmoid>>},
      {"Sin", unary<of_float<::sin>>},
      {"Sqrt", unary<of_float<::sqrt>>},
      {"Sub", elementwise<subtract>},
      {"Sum", elementwise<add>},
      {"Tanh", unary<of_float<::tanh>>},
      {"Xor", elementwise<logic<std::not_equal_to<>>>},
  });
  return kernels;
}

}  // namespace onnxlens::edit::fold
