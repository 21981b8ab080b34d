// Rules of single operators that their signatures do not state. onnx applies them during inference.
#pragma once

#include <functional>
#include <onnxlens/analysis/onnx/signatures.hpp>
#include <onnxlens/analysis/shapes.hpp>
#include <onnxlens/wire/parse.hpp>
#include <span>
#include <string>
#include <vector>

namespace onnxlens::analysis::checks {

/// A node of the standard, as a rule sees it.
struct RuleSite {
  const schema::Model& model;
  ShapeScope scope;
  NodeId node;
  const onnx::Signature& signature;
  bool may_not_run;     ///< It lies in a branch, or in another body that is there for other shapes.
  bool follows_custom;  ///< An operator that nothing defines comes before it, where onnx stops inferring.

  [[nodiscard]] std::size_t input_count() const { return model.wiring().inputs(node).size(); }
  [[nodiscard]] std::size_t output_count() const { return model.wiring().outputs(node).size(); }
  [[nodiscard]] bool has(std::size_t input) const { return exists(model.wiring().input(node, input)); }
  [[nodiscard]] const Fact& in(std::size_t input) const { return scope[model.wiring().input(node, input)]; }
  [[nodiscard]] const Fact& out(std::size_t output) const { return scope[model.wiring().output(node, output)]; }
  /// Not known if the node may not run.
  [[nodiscard]] DimList shape(std::size_t input) const { return may_not_run ? DimList{} : in(input).shape; }
  /// Nothing if the node does not have it, or takes it from a caller.
  [[nodiscard]] std::optional<schema::Attribute> attribute(std::string_view name) const;
  /// The node's own or the default; nothing if there is neither, or a caller gives it.
  [[nodiscard]] std::optional<schema::Attribute> effective(std::string_view name) const;
  [[nodiscard]] std::optional<std::int64_t> integer(std::string_view name) const;
  /// Whether neither the node nor a caller can give it.
  [[nodiscard]] bool lacks(std::string_view name) const { return !model.attribute(node, name); }
};

/// What a node breaks, to follow its label; empty if nothing.
using OperatorRule = std::function<std::string(const RuleSite&)>;
using OperatorRules = std::vector<OperatorRule>;

/// Whether a row of a table of rules holds for this version of an operator.
template <class Row>
bool holds_for(const Row& row, const onnx::Signature& signature) {
  return signature.since >= row.since && wire::lists_word(row.operators, signature.name());
}

/// Whether two sizes are fixed, and not the same.
inline bool are_other_sizes(Dim a, Dim b) { return a.is_constant() && b.is_constant() && a != b; }

/// Whether the types of both are known down to their elements, and not the same.
bool are_other_types(const Fact& a, const Fact& b);

/// Empty if the axis, which may count from the end, is one of this rank.
std::string axis_range_fault(std::int64_t axis, std::int64_t rank);

/// A rule that one operator or family has for itself.
struct SpecialRow {
  std::string_view operators;
  std::string (*fault)(const RuleSite&);
  int since = 1;
};

std::span<const SpecialRow> attention_rows();
std::span<const SpecialRow> body_rows();
std::span<const SpecialRow> classical_rows();
/// Unlike the others, these are rules that onnx does not apply.
std::span<const SpecialRow> weight_rows();

/// The rules that many operators share: ranks, equal sizes, and the range of an attribute.
void add_common_rules(const onnx::Signature& signature, OperatorRules& rules);
/// Those of the rows above, and of all other single operators.
void add_special_rules(const onnx::Signature& signature, OperatorRules& rules);

}  // namespace onnxlens::analysis::checks
