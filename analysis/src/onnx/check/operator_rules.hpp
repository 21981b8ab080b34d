// Rules of single operators that their signatures do not state. onnx applies them during inference.
#pragma once

#include <functional>
#include <onnxlens/analysis/onnx/signatures.hpp>
#include <onnxlens/analysis/shapes.hpp>
#include <onnxlens/wire/parse.hpp>
#include <string>
#include <vector>

namespace onnxlens::analysis::checks {

/// A node of the standard, as a rule sees it.
struct RuleSite {
  const schema::Model& model;
  ShapeScope scope;
  NodeId node;
  const onnx::Signature& signature;
  bool in_body;
  bool follows_custom;  ///< An operator that nothing defines comes before it, where onnx stops inferring.

  [[nodiscard]] std::size_t input_count() const { return model.wiring().inputs(node).size(); }
  [[nodiscard]] std::size_t output_count() const { return model.wiring().outputs(node).size(); }
  [[nodiscard]] bool has(std::size_t input) const { return exists(model.wiring().input(node, input)); }
  [[nodiscard]] const Fact& in(std::size_t input) const { return scope[model.wiring().input(node, input)]; }
  /// Not known in a body: exporters keep branches for other shapes than the model's.
  [[nodiscard]] DimList shape(std::size_t input) const { return in_body ? DimList{} : in(input).shape; }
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

/// The rules that many operators share: ranks, equal sizes, and the range of an attribute.
void add_common_rules(const onnx::Signature& signature, OperatorRules& rules);
/// The rules that one operator or family has for itself.
void add_special_rules(const onnx::Signature& signature, OperatorRules& rules);

}  // namespace onnxlens::analysis::checks
