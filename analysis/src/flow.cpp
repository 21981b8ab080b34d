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

/// Whether a node applies what it reads at this port to data, as it would a weight.
bool takes_weight_at(const schema::Wiring& wiring, Role role, NodeId node, std::size_t port) {
  const auto is_computed = [&](ValueId value) { return exists(value) && exists(wiring.value(value).producer); };
  if (role == Role::gather) return port == 0;
  if (role == Role::identity || role == Role::dequantize || role == Role::slice) return true;
  if (role == Role::concat) return false;
  if (role == Role::embed_norm) return port > 1;
  return port > 0 || (family_of(role) == Family::arithmetic && is_computed(wiring.input(node, 1)));
}

/// A download that was cut short holds the nodes, but neither the later weights nor the list of inputs.
/// What a node uses as it would an input is then taken for one, and all else that is missing for a weight.
void sort_out_lost_values(const schema::Model& model, const Roles& roles, IdVector<ValueId, Carries>& classes) {
  const schema::Wiring& wiring = model.wiring();
  for (const ValueId id : wiring.values()) {
    if (!wiring.value(id).is_defined()) classes[id] = Carries::constant;
  }
  for (const NodeId node : model.nodes()) {
    for (std::size_t port = 0; port < wiring.inputs(node).size(); ++port) {
      const ValueId id = wiring.input(node, port);
      if (exists(id) && !wiring.value(id).is_defined() && !takes_weight_at(wiring, roles[node], node, port))
        classes[id] = Carries::data;
    }
  }
}

}  // namespace

Flow::Flow(const schema::Model& model, const Roles& roles)
    : wiring_(&model.wiring()), roles_(&roles), classes_(wiring_->values().size(), Carries::data) {
  for (const ValueId id : wiring_->values()) {
    if (exists(wiring_->value(id).initializer)) classes_[id] = Carries::constant;
  }
  if (model.header().missing_bytes > 0) sort_out_lost_values(model, roles, classes_);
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

bool looks_up_positions(const schema::Model& model, const Roles& roles, const Flow& flow, NodeId node) {
  if (roles[node] != Role::gather || flow[model.wiring().input(node, 1)] != Carries::shape) return false;
  const TensorId table = stored_origin(model, roles, model.wiring().input(node, 0));
  if (!exists(table)) return false;
  const schema::Tensor tensor = model.tensor(table);
  return tensor.dims.size() == 2 && schema::traits(tensor.type).bits <= 32;
}

std::optional<double> scalar_constant(const schema::Model& model, const Roles& roles, ValueId value) {
  value = value_behind(model.wiring(), roles, value,
                       [](Role role) { return role == Role::identity || role == Role::cast || role == Role::reshape; });
  if (!exists(value)) return std::nullopt;
  if (const TensorId id = tensor_in(model, roles, value); exists(id)) {
    const schema::Tensor tensor = model.tensor(id);
    if (tensor.elements() != 1 || tensor.storage == schema::Storage::external) return std::nullopt;
    const Result<wire::Bytes> data = model.data_to_read(id, tensor);
    return data ? std::optional{schema::number_at(tensor.type, data->span(), 0)} : std::nullopt;
  }
  const std::optional<schema::Attribute> attribute = constant_attribute(model, roles, value);
  if (!attribute || !attribute->reference.empty()) return std::nullopt;
  if (attribute->kind == schema::AttributeKind::number) return attribute->number;
  if (attribute->kind == schema::AttributeKind::integer) return static_cast<double>(attribute->integer);
  return std::nullopt;
}

}  // namespace onnxlens::analysis
