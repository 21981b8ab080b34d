// Reductions and matrix products.
#include <array>

#include "values.hpp"

namespace onnxlens::analysis::shapes::onnx {
namespace {

constexpr std::string_view cannot_multiply = "cannot multiply {} by {}";

/// onnx and ONNX Runtime both take any number but 1 for "no".
bool keeps_axes(const Op& op) { return op.integer("keepdims", 1) == 1; }

void reduce_axes(Op& op, DimList axes) {
  const DimList input = op.shape(0);
  const bool keeps = keeps_axes(op);
  if (!input.is_known()) return axes.empty() && !keeps ? op.set_unknown_sizes(0, 0) : void();
  const auto flags = axis_flags(op, axes, input.size());
  if (!flags && !axes.empty()) {
    if (keeps || axes.size() <= input.size()) op.set_unknown_sizes(0, input.size() - (keeps ? 0 : axes.size()));
    return;
  }
  Dims dims;
  for (std::size_t at = 0; at < input.size(); ++at) {
    const bool is_reduced = axes.empty() || (flags && (*flags)[at]);
    if (!is_reduced || keeps) dims.push_back(is_reduced ? 1 : input[at]);
  }
  op.set(0, dims);
}

void reduce(Op& op) {
  const DimList axes = attribute_or_operand(op, "axes", 1);
  if (op.has(1) && !axes.is_known()) {
    if (keeps_axes(op) && op.shape(0).is_known()) op.set_unknown_sizes(0, op.shape(0).size());
    return;
  }
  axes.empty() && op.flag("noop_with_empty_axes") ? same_shape(op) : reduce_axes(op, axes);
}

template <DimKind Kind>
void reduce_elements(Op& op) {
  reduce(op);
  const DimList elements = op.in(0).value;
  if (elements.empty()) return;
  Dim result = combine(Kind, elements);
  // A sum or product of fractions would depend on the order of rounding, but an extreme does not.
  if (!result.is_known() && std::ranges::all_of(elements, [](Dim each) { return each.real().has_value(); })) {
    if (Kind == DimKind::min) result = std::ranges::min(elements, {}, &Dim::real);
    if (Kind == DimKind::max) result = std::ranges::max(elements, {}, &Dim::real);
  }
  op.set_value(Dims{stored_as(op.type(0), result)});
}

void arg_reduce(Op& op) { reduce_axes(op, op.intern(Dims{op.integer("axis", 0)})); }

void sum_integers(Op& op) {
  op.out().type = op.type(0) == ElementType::uint8  ? ElementType::uint32
                  : op.type(0) == ElementType::int8 ? ElementType::int32
                                                    : ElementType::undefined;
  reduce_axes(op, op.list("axes"));
}

void determinant(Op& op) {
  if (op.shape(0).size() >= 2) op.set(0, op.shape(0).first(op.shape(0).size() - 2));
}

/// The subscripts of one operand of an Einsum, without spaces, parted at the ellipsis.
struct Subscripts {
  explicit Subscripts(std::string_view text) : has_ellipsis(text.find("...") != std::string_view::npos) {
    before = text.substr(0, text.find("..."));
    if (has_ellipsis) after = text.substr(before.size() + 3);
  }

  std::string_view before;
  std::string_view after;
  bool has_ellipsis;
};

void einsum(Op& op) {
  std::string equation{op.text("equation")};
  std::erase(equation, ' ');
  if (equation.empty() || equation.size() > 4096) return;
  const std::size_t arrow = equation.find("->");
  std::string_view terms = std::string_view{equation}.substr(0, arrow);
  std::array<Dim, 256> sizes{};
  std::array<int, 256> uses{};
  DimList batch = op.intern({});
  for (std::size_t at = 0; at < op.input_count(); ++at) {
    const Subscripts term{terms.substr(0, terms.find(','))};
    terms.remove_prefix(std::min(terms.find(','), terms.size() - 1) + 1);
    const DimList shape = op.shape(at);
    const std::size_t named = term.before.size() + term.after.size();
    if (shape.is_known() && (term.has_ellipsis ? shape.size() < named : shape.size() != named))
      return op.fail("the equation does not fit {}", &op.in(at));
    const auto meet = [&](std::string_view labels, std::int64_t axis) {
      for (const unsigned char label : labels) {
        const Dim size = shape.at(axis++);
        sizes[label] = uses[label]++ == 0 ? size : broadcast(sizes[label], size);
      }
    };
    meet(term.before, 0);
    meet(term.after, -std::ssize(term.after));
    if (!term.has_ellipsis) continue;
    const DimList middle =
        shape.is_known() ? op.intern(shape.subspan(term.before.size(), shape.size() - named)) : shape;
    batch = broadcast_shapes(op, batch, middle, 0, at);
  }
  std::string result = arrow == std::string::npos ? "..." : equation.substr(arrow + 2);
  for (std::size_t label = 0; label < uses.size() && arrow == std::string::npos; ++label) {
    if (uses[label] == 1) result += static_cast<char>(label);
  }
  const Subscripts output{result};
  if (output.has_ellipsis && !batch.is_known()) return;
  Dims dims;
  for (const unsigned char label : output.before) dims.push_back(sizes[label]);
  if (output.has_ellipsis) dims.append(batch);
  for (const unsigned char label : output.after) dims.push_back(sizes[label]);
  op.set(0, dims);
}

void loss(Op& op) {
  op.set(1, op.shape(0));
  op.text("reduction", "mean") == "none" ? op.set(0, op.shape(1)) : op.set_unknown_sizes(0, 0);
}

}  // namespace

void matrix_product(Op& op, DimList a, DimList b, std::size_t second) {
  if (!a.is_known() || !b.is_known()) return;
  if (a.empty() || b.empty()) return op.fail(cannot_multiply, &op.in(0), &op.in(second));
  op.agree(a.back(), b.at(b.size() == 1 ? 0 : -2), cannot_multiply, 0, second);
  const auto batch_of = [](DimList shape) { return DimList{shape.first(std::max<std::size_t>(shape.size(), 2) - 2)}; };
  Dims dims{broadcast_shapes(op, batch_of(a), batch_of(b), 0, second)};
  if (a.size() > 1) dims.push_back(a.at(-2));
  if (b.size() > 1) dims.push_back(b.back());
  op.set(0, dims);
}

void general_product(Op& op, std::size_t second) {
  const int a = op.flag("transA") ? 1 : 0;
  const int b = op.flag("transB") ? 1 : 0;
  const auto is_matrix = [&](std::size_t at) { return !op.shape(at).is_known() || op.shape(at).size() == 2; };
  if (is_matrix(0) && is_matrix(second)) {
    op.agree(op.dim(0, 1 - a), op.dim(second, b), cannot_multiply, 0, second);
    op.set(0, {op.dim(0, a), op.dim(second, 1 - b)});
  } else if (op.opset() >= 7) {  // Early exporters relied on Gemm to flatten its inputs.
    op.fail(cannot_multiply, &op.in(0), &op.in(second));
  }
}

std::span<const Rule> reduction_rules() {
  static constexpr auto rules = std::to_array<Rule>({
      {"ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMean ReduceSumSquare", reduce},
      {"QLinearReduceMean", [](Op& op) { reduce_axes(op, op.list("axes")); }, 1, microsoft},
      {"ReduceSumInteger", sum_integers, 1, microsoft},
      {"ReduceSum", reduce_elements<DimKind::sum>},
      {"ReduceProd", reduce_elements<DimKind::product>},
      {"ReduceMin", reduce_elements<DimKind::min>},
      {"ReduceMax", reduce_elements<DimKind::max>},
      {"ArgMax ArgMin", arg_reduce},
      {"MatMul MatMulInteger", [](Op& op) { matrix_product(op, op.shape(0), op.shape(1)); }},
      {"QLinearMatMul", [](Op& op) { matrix_product(op, op.shape(0), op.shape(3), 3); }},
      {"Gemm", [](Op& op) { general_product(op, 1); }},
      {"Det", determinant},
      {"Einsum", einsum},
      {"NegativeLogLikelihoodLoss SoftmaxCrossEntropyLoss", loss},
  });
  return rules;
}

}  // namespace onnxlens::analysis::shapes::onnx
