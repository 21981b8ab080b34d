#include "rules.hpp"

#include <algorithm>
#include <onnxlens/analysis/onnx/signatures.hpp>
#include <onnxlens/wire/parse.hpp>

namespace onnxlens::analysis::shapes::onnx {
namespace {

namespace standard = analysis::onnx;

const Rule* find_rule(const schema::Operator& op, std::int64_t opset) {
  const Rule* found = nullptr;
  for (const std::span<const Rule> family : rule_families()) {
    for (const Rule& rule : family) {
      const bool is_later = rule.since <= opset && (found == nullptr || rule.since > found->since);
      if (is_later && rule.domain == op.domain && wire::lists_word(rule.operators, op.name)) found = &rule;
    }
  }
  return found;
}

Semantics::TypeSource type_source(const standard::Signature& signature, std::size_t at) {
  const standard::Parameter* const output = signature.output(at);
  if (output == nullptr) return {};
  if (const std::optional<ElementType> only = output->types().only_tensor()) return {.fixed = *only};
  if (output->variable == standard::Parameter::no_variable) return {};
  const auto tied = std::ranges::find(signature.inputs(), output->variable, &standard::Parameter::variable);
  return {.input = tied == signature.inputs().end() ? -1 : static_cast<int>(tied - signature.inputs().begin())};
}

}  // namespace

std::array<std::span<const Rule>, 15> rule_families() {
  return {elementwise_rules(), generator_rules(), layout_rules(),    indexing_rules(), reduction_rules(),
          window_rules(),      network_rules(),   resize_rules(),    signal_rules(),   control_rules(),
          sequence_rules(),    classical_rules(), attention_rules(), runtime_rules(),  runtime_product_rules()};
}

Semantics semantics_of(const schema::Operator& op, std::int64_t opset) {
  const Rule* const rule = find_rule(op, opset);
  if (rule == nullptr) return {};
  Semantics semantics{rule->infer};
  const standard::Signature* const signature = standard::find_signature(op.domain, op.name, opset);
  // Outside the standard, an output has the first input's type unless its rule says otherwise.
  for (std::size_t at = 0; at < semantics.types.size(); ++at)
    semantics.types[at] = signature != nullptr ? type_source(*signature, at) : Semantics::TypeSource{.input = 0};
  return semantics;
}

void same_shape(Op& op) {
  for (std::size_t at = 0; at < op.output_count(); ++at) op.set(at, op.shape(0));
}

DimList broadcast_shapes(Op& op, DimList a, DimList b, std::size_t first, std::size_t second) {
  if (!a.is_known() || !b.is_known()) return {};
  if (b.empty() || a == b) return a;
  if (a.size() < b.size()) std::swap(a, b);
  Dims dims{a};
  for (std::size_t at = a.size() - b.size(), from = 0; at < a.size(); ++at, ++from) {
    const Dim x = a[at];
    const Dim y = b[from];
    if (x == y || y == 1) continue;
    // If one is 1 only when the other is, they are equal: min(n, 512) against n.
    const auto tied = [](Dim p, Dim q) { return at_most(p, q) && at_most(min(q, 2), p); };
    const bool equal = x != 1 && ((differ(x, 1) && differ(y, 1)) || tied(x, y) || tied(y, x));
    dims[at] = equal ? op.agree(x, y, "cannot broadcast {} with {}", first, second) : broadcast(x, y);
  }
  return op.intern(dims);
}

DimList with_size(const Op& op, DimList shape, std::int64_t axis, Dim size) {
  const auto place = static_cast<std::size_t>(axis) + (axis < 0 ? shape.size() : 0);
  if (place >= shape.size()) return {};
  Dims dims{shape};
  dims[place] = size;
  return op.intern(dims);
}

DimList with_new_axis(const Op& op, DimList shape, std::int64_t axis, Dim size) {
  const auto place = static_cast<std::size_t>(axis) + (axis < 0 ? shape.size() + 1 : 0);
  if (!shape.is_known() || place > shape.size()) return {};
  Dims dims{shape};
  dims.insert(dims.begin() + place, size);
  return op.intern(dims);
}

DimList without_axis(const Op& op, DimList shape, std::int64_t axis) {
  const auto place = static_cast<std::size_t>(axis) + (axis < 0 ? shape.size() : 0);
  if (place >= shape.size()) return {};
  Dims dims{shape};
  dims.erase(dims.begin() + place);
  return op.intern(dims);
}

DimList attribute_or_operand(Op& op, std::string_view name, std::size_t input) {
  return op.has(input) ? op.operand(input) : op.list(name);
}

std::optional<SmallVector<bool, 8>> axis_flags(Op& op, DimList axes, std::size_t rank) {
  if (!axes.is_constant()) return std::nullopt;
  SmallVector<bool, 8> flags(rank, false);
  for (const Dim axis : axes) {
    const std::optional<std::size_t> place = op.axis(axis.constant_or(0), rank);
    if (!place) return std::nullopt;
    flags[*place] = true;
  }
  return flags;
}

}  // namespace onnxlens::analysis::shapes::onnx
