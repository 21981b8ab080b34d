#pragma once

#include <cstdint>
#include <onnxlens/analysis/roles.hpp>
#include <optional>
#include <span>
#include <string_view>

#include "amount.hpp"

// What a format says of the cost of its operators.
namespace onnxlens::analysis::cost {

/// A node, as a rule sees it.
struct Site {
  const schema::Model& model;
  ShapeScope scope;
  NodeId node;
  Sizer& size;

  [[nodiscard]] bool has(std::size_t input) const { return exists(model.wiring().input(node, input)); }
  [[nodiscard]] DimList in(std::size_t at) const { return scope[model.wiring().input(node, at)].shape; }
  [[nodiscard]] DimList out(std::size_t at = 0) const { return scope[model.wiring().output(node, at)].shape; }
};

using MacRule = Amount (*)(const Site&);

struct OperatorRules {
  MacRule macs = nullptr;    ///< Null for an operator that has no multiply-accumulates.
  std::uint32_t scales = 0;  ///< Bit `i` is set if input `i` is a scale or a zero point.
  /// The parameters in an input whose `stored` elements are bytes of narrower ones.
  std::uint64_t (*unpacked)(const schema::Model& model, NodeId node, std::size_t input, std::uint64_t stored) = nullptr;
};

inline Amount no_rule(const Site& /*site*/) { return Amount::missing(GapKind::no_rule); }

struct RuleRow {
  std::string_view operators;  ///< Separated by spaces.
  OperatorRules rules;
};

/// The ONNX operators whose rules do not follow from their roles.
std::span<const RuleRow> onnx_rule_table();
OperatorRules onnx_rules(const schema::Operator& op, Role role);

/// The rules of each operator of a model.
class Rules {
 public:
  Rules(const schema::Model& model, const Shapes& shapes);
  const OperatorRules& operator[](NodeId node) const { return rules_[model_.operator_id(node)]; }

 private:
  const schema::Model& model_;
  IdVector<OperatorId, OperatorRules> rules_;
};

}  // namespace onnxlens::analysis::cost
