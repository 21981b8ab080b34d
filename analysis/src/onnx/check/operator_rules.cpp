// Rules of single operators that their signatures do not state. onnx applies them during inference.
#include <onnxlens/analysis/shapes.hpp>

#include "checks.hpp"

namespace onnxlens::analysis::checks {
namespace {

/// Nothing if the node does not have it, or takes it from a caller.
std::optional<schema::Attribute> own_attribute(const schema::Model& model, NodeId node, std::string_view name) {
  std::optional<schema::Attribute> attribute = model.attribute(node, name);
  return attribute && attribute->reference.empty() ? std::move(attribute) : std::nullopt;
}

std::string constant_fault(const schema::Model& model, NodeId node) {
  std::size_t values = 0;
  for (const AttributeId id : model.attributes(node)) values += model.attribute_name(id).starts_with("__") ? 0 : 1;
  // In a function, all but one may refer to attributes that a caller leaves out.
  const bool in_function = exists(model.graph(model.graph_of(node)).function);
  return values == 1 || (values > 1 && in_function) ? "" : concat("has ", counted(values, "value"), ", but needs one");
}

std::string filler_fault(const schema::Model& model, NodeId node) {
  const std::optional<schema::Attribute> value = own_attribute(model, node, "value");
  if (!value || value->tensors.empty()) return {};
  return model.tensor(value->tensors[0]).dims == schema::Sizes{1} ? "" : "has a value that is not of shape [1]";
}

std::string cast_fault(const schema::Model& model, NodeId node) {
  const std::optional<schema::Attribute> to = own_attribute(model, node, "to");
  if (!to || to->kind != schema::AttributeKind::integer) return {};
  const auto number = static_cast<std::int32_t>(to->integer);
  return number == to->integer && is_known(schema::ElementType{number})
             ? ""
             : concat("casts to ", to->integer, ", which is no element type");
}

std::string window_fault(const schema::Model& model, NodeId node, DimList input) {
  if (input.size() < 2) return {};
  for (const std::string_view name : {"kernel_shape", "strides", "dilations", "pads"}) {
    const std::optional<schema::Attribute> list = own_attribute(model, node, name);
    const std::size_t needed = (input.size() - 2) * (name == "pads" ? 2 : 1);
    if (list && list->kind == schema::AttributeKind::integers && list->integers.size() != needed)
      return concat("has ", counted(list->integers.size(), "number"), " in ", name, ", but its input needs ", needed);
  }
  return {};
}

/// `extra` is the number of a body's outputs that the node does not pass on.
std::string body_fault(const schema::Model& model, NodeId node, std::size_t extra) {
  const std::size_t needed = model.wiring().outputs(node).size() + extra;
  for (const GraphId body : model.bodies(node)) {
    const std::size_t outputs = model.graph(body).outputs.size();
    if (outputs != needed) return concat("has a body with ", counted(outputs, "output"), ", but needs ", needed);
  }
  return {};
}

}  // namespace

std::string operator_rule_fault(const schema::Model& model, const ShapeScope& scope, NodeId node) {
  const std::string_view op = model.op(node).name;
  if (op == "Constant") return constant_fault(model, node);
  if (op == "ConstantOfShape") return filler_fault(model, node);
  if (op == "Cast") return cast_fault(model, node);
  if (op == "If" || op == "Scan" || op == "Loop") return body_fault(model, node, op == "Loop" ? 1 : 0);
  if (op == "Conv" || op == "ConvTranspose" || op == "MaxPool" || op == "AveragePool" || op == "LpPool")
    return window_fault(model, node, scope[model.wiring().input(node, 0)].shape);
  return {};
}

}  // namespace onnxlens::analysis::checks
