#include "rewriter.hpp"

#include <algorithm>
#include <onnxlens/analysis/onnx/signatures.hpp>
#include <utility>

namespace onnxlens::edit {
namespace {

/// Inside a function, an attribute may be left to the caller.
bool has_reference(const DraftNode& node) {
  return std::ranges::any_of(node.attributes, [](const DraftAttribute& attribute) {
    return !text_field(attribute.encoded, proto::attribute::ref_attr_name).empty();
  });
}

bool is_sharded(const DraftNode& node) { return !text_field(node.encoded, proto::node::device_configurations).empty(); }

}  // namespace

Rewriter::Rewriter(Draft& subject, analysis::Shapes shapes, std::span<const NodeId> faulty, FoldBudget& folding)
    : draft(subject), budget(folding), shapes_(std::move(shapes)), understood_(draft.nodes.size(), false) {
  const schema::Model& model = draft.model();
  IdVector<OperatorId, bool> is_standard;
  for (const OperatorId id : model.operators()) {
    const schema::Operator& op = model.op(id);
    is_standard.push_back(!exists(op.function) && op.overload.empty() &&
                          !analysis::onnx::signatures_of(op.domain, op.name).empty());
  }
  const bool may_be_sharded = !model.header().configurations.empty();
  for (const GraphId id : model.graphs()) {
    opsets_.push_back(model.opset_version("", id).value_or(0));
    // What an operator means in an opset from the future is not known.
    if (opsets_.back() > analysis::onnx::latest_opset("")) continue;
    for (const NodeId node : model.graph(id).nodes) {
      understood_[node] = is_standard[model.operator_id(node)] &&
                          !(draft.in_function(id) && has_reference(draft.nodes[node])) &&
                          !(may_be_sharded && is_sharded(draft.nodes[node]));
    }
  }
  for (const NodeId node : faulty) understood_[node] = false;
}

bool Rewriter::is_plain(NodeId node) const {
  return draft.nodes[node].is_live && is_understood(node) &&
         (node >= understood_.next_id() || draft.model().op(node).domain.empty());
}

bool Rewriter::is(NodeId node, Operators ops) const {
  return exists(node) && std::ranges::find(ops, draft.nodes[node].op) != ops.end() && is_plain(node) &&
         exists(draft.output(node)) && (exists(draft.input(node)) || draft.nodes[node].op == "Constant");
}

NodeId Rewriter::producer(NodeId node, std::size_t input, Operators ops) const {
  const ValueId id = draft.input(node, input);
  const NodeId found = exists(id) ? draft.values[id].producer : no<NodeId>;
  return is(found, ops) && draft.output(found) == id && draft.nodes[found].graph == draft.nodes[node].graph
             ? found
             : no<NodeId>;
}

NodeId Rewriter::sole_producer(NodeId node, std::size_t input, Operators ops) const {
  const NodeId found = producer(node, input, ops);
  return exists(found) && draft.values[draft.output(found)].uses == 1 ? found : no<NodeId>;
}

const analysis::Fact& Rewriter::fact(ValueId id) const {
  return shapes_[draft.model().wiring().values().contains(id) ? id : no<ValueId>];
}

std::optional<std::size_t> Rewriter::rank(ValueId id) const {
  return fact(id).shape.is_known() ? std::optional{fact(id).shape.size()} : std::nullopt;
}

bool Rewriter::same_shape(ValueId a, ValueId b) const {
  return rank(a) && rank(b) && std::ranges::equal(fact(a).shape, fact(b).shape, same_dim);
}

PayloadPtr Rewriter::constant(ValueId id) const {
  if (!exists(id) || draft.values[id].is_input) return nullptr;
  const DraftValue& value = draft.values[id];
  if (value.payload) return value.payload;
  if (!value.is_initializer && !is(value.producer, {"Constant"})) return nullptr;
  constants_.resize(draft.values.size());
  if (!constants_[id]) {
    if (PayloadPtr elements = draft.elements(id); elements && elements->check()) constants_[id] = std::move(elements);
  }
  return constants_[id];
}

std::optional<Array> Rewriter::small_constant(ValueId id) const {
  constexpr std::uint64_t small_bytes = 64 << 10;
  const PayloadPtr payload = constant(id);
  if (!payload || payload->bytes() > small_bytes) return std::nullopt;
  Result<Array> array = load_array(*payload);
  if (!array) return std::nullopt;
  // A copy, since touching a mapped page brings in its neighbours too.
  window_.move_to(array->data, array->data.span());
  return Array{array->type, array->dims, wire::Bytes::owning(std::string{array->data.text()})};
}

std::optional<Sizes> Rewriter::integers(ValueId id) const {
  const std::optional<Array> array = small_constant(id);
  return array ? integers_of(*array) : std::nullopt;
}

std::optional<Sizes> Rewriter::list(NodeId node, std::size_t input, std::string_view attribute) const {
  return exists(draft.input(node, input)) ? integers(draft.input(node, input)) : attributes(node).integers(attribute);
}

bool Rewriter::is_filled_with(ValueId id, double number) const {
  const std::optional<Array> array = small_constant(id);
  if (!array || !(is_computable_float(array->type) || is_computable_integer(array->type))) return false;
  for (std::size_t at = 0, count = count_of(array->dims); at < count; ++at) {
    if (schema::number_at(array->type, array->data.span(), at) != number) return false;
  }
  return true;
}

ValueId Rewriter::add_constant(NodeId node, std::string_view name, PayloadPtr payload) {
  const ValueId id = draft.add_value(draft.nodes[node].graph, draft.fresh_name(name));
  draft.make_initializer(id, std::move(payload));
  return id;
}

ValueId Rewriter::add_integers(NodeId node, std::string_view name, const Sizes& numbers) {
  const wire::Bytes bytes = wire::Bytes::owning(std::string{wire::as_text(std::as_bytes(std::span{numbers}))});
  return add_constant(node, name, held_payload(ElementType::int64, {std::ssize(numbers)}, bytes));
}

bool Rewriter::can_materialize(NodeId node) const {
  const DraftNode& subject = draft.nodes[node];
  const auto leaves_body = [&](ValueId id) {
    return exists(id) && draft.values[id].is_output && subject.graph != main_graph;
  };
  // Runtimes want a body's output to come from a node, and Constant took only floats before opset 9.
  if (std::ranges::any_of(subject.outputs, leaves_body) &&
      (subject.outputs.size() > 1 || subject.has_bodies || opset(node) < 9))
    return false;
  return takes_constants(node) && is_plain(node) && subject.op != "Constant";
}

void Rewriter::materialize(ValueId id, const PayloadPtr& payload) {
  const DraftValue& value = draft.values[id];
  const bool leaves_body = value.is_output && value.graph != main_graph;
  leaves_body ? draft.make_constant(value.producer, payload) : draft.make_initializer(id, payload);
}

bool Rewriter::bypass(NodeId node, ValueId equal) {
  if (!draft.can_replace(draft.output(node), equal)) return false;
  draft.replace(draft.output(node), equal);
  return true;
}

void Rewriter::set_input(NodeId node, std::size_t at, ValueId id) {
  ValueList inputs = draft.nodes[node].inputs;
  inputs.resize(std::max(inputs.size(), at + 1), no<ValueId>);
  inputs[at] = id;
  draft.set_inputs(node, inputs);
}

void Rewriter::become(NodeId node, NodeId model, const ValueList& inputs) {
  DraftNode& target = draft.nodes[node];
  const DraftNode& source = draft.nodes[model];
  target.encoded = source.encoded;
  target.op = source.op;
  target.name = source.name;
  target.attributes = source.attributes;
  target.outputs.resize(1);
  draft.set_inputs(node, inputs);
}

std::optional<Sizes> constant_sizes(analysis::DimList dims) {
  if (!dims.is_constant()) return std::nullopt;
  Sizes sizes;
  for (const analysis::Dim dim : dims) sizes.push_back(*dim.constant());
  return sizes;
}

}  // namespace onnxlens::edit
