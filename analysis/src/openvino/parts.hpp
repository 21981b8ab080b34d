#pragma once

#include <onnxlens/wire/words.hpp>

#include "../dialect.hpp"

// The parts of OpenVINO's `Dialect`.
namespace onnxlens::analysis::openvino {

Role layer_role(const schema::Operator& op);
shapes::Semantics layer_semantics(const schema::Operator& op, std::int64_t opset);
cost::OperatorRules layer_cost_rules(const schema::Operator& op, Role role);
Result<Findings> check_ir(const schema::Model& model, const CheckOptions& options);
/// The N of the layer's "opsetN"; nothing for an extension.
std::optional<std::int64_t> layer_opset(const schema::Model& model, NodeId node);

/// An IR writes truth as "true" or "1", in any case.
inline bool is_true(const std::optional<schema::Attribute>& attribute) {
  return attribute && (attribute->integer == 1 || lower_case(attribute->text) == "true");
}

}  // namespace onnxlens::analysis::openvino
