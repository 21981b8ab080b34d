// The part of Draft that reads the skeleton.
#include <onnxlens/schema/onnx_encoding.hpp>
#include <utility>

#include "draft.hpp"

namespace onnxlens::edit {
namespace {

template <class T>
PayloadPtr list_payload(ElementType type, const schema::Sizes& dims, std::span<const T> list) {
  return held_payload(type, dims, wire::Bytes::owning(std::string{wire::as_text(std::as_bytes(list))}));
}

/// For the forms of Constant that hold numbers without a tensor.
PayloadPtr attribute_payload(const schema::Attribute& value) {
  using Kind = schema::AttributeKind;
  if (value.name == "value_int" && value.kind == Kind::integer)
    return list_payload<std::int64_t>(ElementType::int64, {}, {&value.integer, 1});
  if (value.name == "value_float" && value.kind == Kind::number)
    return list_payload<float>(ElementType::float32, {}, {&value.number, 1});
  if (value.name == "value_ints" && value.kind == Kind::integers)
    return list_payload<std::int64_t>(ElementType::int64, {std::ssize(value.integers)}, value.integers);
  if (value.name == "value_floats" && value.kind == Kind::numbers)
    return list_payload<float>(ElementType::float32, {std::ssize(value.numbers)}, value.numbers);
  return nullptr;
}

}  // namespace

Draft::Draft(PlanState& plan, schema::Model skeleton)
    : ir_version(skeleton.header().ir_version.value_or(0)), plan_(plan), model_(std::move(skeleton)) {
  const schema::Wiring& wiring = model_.wiring();
  values.reserve(wiring.values().size() + wiring.values().size() / 4);
  for (const ValueId id : wiring.values()) {
    const schema::Value& value = wiring.value(id);
    values.push_back({.name = value.name,
                      .graph = value.graph,
                      .producer = value.producer,
                      .tensor = value.initializer,
                      .is_input = value.is_input,
                      .is_output = value.is_output,
                      .is_initializer = exists(value.initializer)});
  }
  successors_.assign(values.size(), no<ValueId>);
  nodes.resize(model_.nodes().size());
  graphs.resize(model_.graphs().size());
  for (const GraphId id : model_.graphs()) load_graph(id);
  for (const FunctionId id : model_.functions()) functions.push_back({model_.function(id).name});
}

void Draft::load_graph(GraphId id) {
  const schema::onnx::Encoding encoding = *schema::onnx::Encoding::of(model_);
  const schema::Wiring& wiring = model_.wiring();
  const schema::Graph& stored = model_.graph(id);
  DraftGraph& graph = graphs[id];
  const auto port = [&](ValueId value, DeclarationId declaration) {
    return Port{value, wire::as_text(encoding.declaration(declaration))};
  };
  for (std::size_t at = 0; at < stored.inputs.size(); ++at)
    graph.inputs.push_back(port(wiring.inputs(id)[at], stored.inputs[at]));
  for (std::size_t at = 0; at < stored.outputs.size(); ++at) {
    graph.outputs.push_back(port(wiring.outputs(id)[at], stored.outputs[at]));
    ++values[graph.outputs.back().value].uses;
  }
  for (const DeclarationId inner : stored.inner_values)
    graph.declared.push_back(port(wiring.find(model_.declaration_name(inner), id), inner));
  for (const TensorId tensor : stored.initializers) graph.initializers.push_back(wiring.initialized(tensor));
  graph.nodes.assign(stored.nodes.begin(), stored.nodes.end());
  for (const NodeId node : stored.nodes) load_node(node, id);
}

void Draft::load_node(NodeId id, GraphId graph) {
  const schema::onnx::Encoding encoding = *schema::onnx::Encoding::of(model_);
  DraftNode& node = nodes[id];
  node.encoded = wire::as_text(encoding.node(id));
  node.op = model_.op(id).name;
  node.name = text_field(node.encoded, proto::node::name);
  node.graph = graph;
  node.has_bodies = !model_.attributes(id).empty() && !model_.bodies(id).empty();
  node.inputs.append(model_.wiring().inputs(id));
  node.outputs.append(model_.wiring().outputs(id));
  for (const ValueId read : node.inputs) {
    if (exists(read)) ++values[read].uses;
  }
  node.attributes.reserve(model_.attributes(id).size());
  for (const AttributeId attribute : model_.attributes(id)) {
    node.attributes.push_back({model_.attribute_name(attribute), wire::as_text(encoding.attribute(attribute)),
                               node.has_bodies ? model_.attribute(attribute).graphs : IdRange<GraphId>{}});
  }
}

PayloadPtr Draft::elements(ValueId id) const {
  const DraftValue& value = values[id];
  if (value.payload) return value.payload;
  if (value.is_initializer) return plan_.payload_of(model_, value.tensor);
  if (!model_.nodes().contains(value.producer)) return nullptr;
  const schema::Operator& op = model_.op(value.producer);
  const IdRange<AttributeId> attributes = model_.attributes(value.producer);
  if (op.name != "Constant" || !op.domain.empty() || exists(op.function) || attributes.size() != 1) return nullptr;
  const schema::Attribute attribute = model_.attribute(attributes[0]);
  if (!attribute.reference.empty()) return nullptr;
  if (attribute.name == "value" && attribute.kind == schema::AttributeKind::tensor && attribute.tensors.size() == 1)
    return plan_.payload_of(model_, attribute.tensors[0]);
  return attribute_payload(attribute);
}

}  // namespace onnxlens::edit
