#include <algorithm>
#include <onnxlens/analysis/flow.hpp>
#include <onnxlens/schema/elements.hpp>

namespace onnxlens::analysis {
namespace {

/// Steps back through the first input of nodes whose role `passes`, for a few steps at most.
template <class Passes>
ValueId value_behind(const schema::Wiring& wiring, const Roles& roles, ValueId value, Passes passes) {
  for (int step = 0; step < 8 && exists(value); ++step) {
    const NodeId producer = wiring.value(value).producer;
    if (!exists(producer) || !passes(roles[producer])) break;
    value = wiring.input(producer, 0);
  }
  return value;
}

/// The value of a Constant node, which is its only attribute.
std::optional<schema::Attribute> constant_attribute(const schema::Model& model, const Roles& roles, ValueId value) {
  const NodeId producer = model.wiring().value(value).producer;
  if (!exists(producer) || roles[producer] != Role::constant || model.attributes(producer).empty()) return std::nullopt;
  return model.attribute(model.attributes(producer)[0]);
}

TensorId tensor_in(const schema::Model& model, const Roles& roles, ValueId value) {
  if (!exists(value)) return no<TensorId>;
  const std::optional<schema::Attribute> attribute = constant_attribute(model, roles, value);
  return attribute && !attribute->tensors.empty() ? attribute->tensors[0] : model.wiring().value(value).initializer;
}

}  // namespace

Flow::Flow(const schema::Model& model, const Roles& roles)
    : wiring_(&model.wiring()), roles_(&roles), classes_(wiring_->values().size(), Carries::data) {
  for (const ValueId id : wiring_->values()) {
    if (exists(wiring_->value(id).initializer)) classes_[id] = Carries::constant;
  }
  for (const GraphId graph : model.graphs()) {
    for (const NodeId node : wiring_->order(graph)) update(node);
  }
}

Carries Flow::update(NodeId node) {
  const Role role = (*roles_)[node];
  Carries carries = role == Role::random || role == Role::state ? Carries::data : Carries::constant;
  wiring_->for_each_read(node, [&](ValueId value) { carries = std::max(carries, classes_[value]); });
  if (role == Role::shape) carries = std::min(carries, Carries::shape);
  for (const ValueId output : wiring_->outputs(node)) {
    if (exists(output)) classes_[output] = carries;
  }
  return carries;
}

TensorId stored_origin(const schema::Model& model, const Roles& roles, ValueId value) {
  return tensor_in(model, roles, value_behind(model.wiring(), roles, value, [](Role role) {
                     return role == Role::identity || role == Role::cast || role == Role::reshape ||
                            role == Role::transpose || family_of(role) == Family::quantization;
                   }));
}

std::optional<double> scalar_constant(const schema::Model& model, const Roles& roles, ValueId value) {
  value = value_behind(model.wiring(), roles, value,
                       [](Role role) { return role == Role::identity || role == Role::cast || role == Role::reshape; });
  if (!exists(value)) return std::nullopt;
  if (const TensorId id = tensor_in(model, roles, value); exists(id)) {
    const schema::Tensor tensor = model.tensor(id);
    if (tensor.elements() != 1 || tensor.storage == schema::Storage::external) return std::nullopt;
    const Result<wire::Bytes> data = model.data(id);
    return data ? std::optional{schema::number_at(tensor.type, data->span(), 0)} : std::nullopt;
  }
  const std::optional<schema::Attribute> attribute = constant_attribute(model, roles, value);
  if (!attribute || !attribute->reference.empty()) return std::nullopt;
  if (attribute->kind == schema::AttributeKind::number) return attribute->number;
  if (attribute->kind == schema::AttributeKind::integer) return static_cast<double>(attribute->integer);
  return std::nullopt;
}

}  // namespace onnxlens::analysis
