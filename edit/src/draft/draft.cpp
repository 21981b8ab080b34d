// The part of Draft that changes it.
#include "draft.hpp"

#include <algorithm>
#include <utility>

namespace onnxlens::edit {

ValueId Draft::resolve(ValueId id) const {
  if (!exists(id)) return id;
  ValueId last = id;
  while (exists(successors_[last])) last = successors_[last];
  while (id != last) id = std::exchange(successors_[id], last);
  return last;
}

ValueId Draft::input(NodeId node, std::size_t at) const {
  return at < nodes[node].inputs.size() ? resolve(nodes[node].inputs[at]) : no<ValueId>;
}

ValueId Draft::output(NodeId node, std::size_t at) const {
  return at < nodes[node].outputs.size() ? nodes[node].outputs[at] : no<ValueId>;
}

bool Draft::is_used(NodeId id) const {
  return std::ranges::any_of(nodes[id].outputs, [&](ValueId output) { return is_used(output); });
}

std::string_view Draft::fresh_name(std::string_view wanted) {
  if (!names_) {
    names_.emplace();
    for (const DraftValue& value : values) names_->add(value.name);
    for (const DraftGraph& graph : graphs) {
      for (const Port& port : graph.declared) {
        if (!exists(port.value)) names_->add(text_field(port.encoded, proto::value_info::name));
      }
    }
  }
  return names_->fresh(wanted);
}

ValueId Draft::add_value(GraphId graph, std::string_view name) {
  if (names_) names_->add(name);
  successors_.push_back(no<ValueId>);
  return values.add({.name = name, .graph = graph, .is_renamed = true});
}

NodeId Draft::add_node(GraphId graph, std::string_view op, const ValueList& inputs, ValueId output) {
  const NodeId id = nodes.add({});
  nodes[id].op = op;
  nodes[id].graph = graph;
  nodes[id].outputs.push_back(output);
  values[output].producer = id;
  set_inputs(id, inputs);
  return id;
}

void Draft::add_output(ValueId id, std::string_view declaration) {
  graphs[main_graph].outputs.push_back({id, declaration});
  values[id].is_output = true;
  ++values[id].uses;
}

void Draft::add_input(ValueId id, std::string_view declaration) {
  graphs[main_graph].inputs.push_back({id, declaration});
  values[id].is_input = true;
}

void Draft::rename(ValueId id, std::string_view name) {
  if (names_) names_->add(name);
  values[id].name = name;
  values[id].is_renamed = true;
}

void Draft::set_inputs(NodeId node, const ValueList& inputs) {
  for (const ValueId read : inputs) {
    if (exists(read)) ++values[resolve(read)].uses;
  }
  nodes[node].is_changed = true;
  for (const ValueId read : std::exchange(nodes[node].inputs, inputs)) drop_use(read);
  remove_doomed();
}

void Draft::set_attribute(NodeId node, const AttributeSpec& attribute) {
  const std::string_view encoded = keep(attribute.message.encoded());
  const DraftAttribute added{text_field(encoded, proto::attribute::name), encoded};
  Attributes& attributes = nodes[node].attributes;
  const auto found = std::ranges::find(attributes, added.name, &DraftAttribute::name);
  found == attributes.end() ? attributes.push_back(added) : void(*found = added);
  nodes[node].is_changed = true;
}

void Draft::remove_attribute(NodeId node, std::string_view name) {
  nodes[node].is_changed |=
      std::erase_if(nodes[node].attributes, [&](const DraftAttribute& each) { return each.name == name; }) > 0;
}

void Draft::detach(ValueId id) {
  values[id].is_initializer = false;
  values[id].tensor = no<TensorId>;
  values[id].payload = nullptr;
  const NodeId producer = std::exchange(values[id].producer, no<NodeId>);
  if (!exists(producer)) return;
  ValueId& place = *std::ranges::find(nodes[producer].outputs, id);
  place = no<ValueId>;
  if (!is_used(producer)) return remove(producer);
  // The node goes on for its other outputs, and this one may not be optional.
  place = add_value(values[id].graph, fresh_name(values[id].name));
  values[place].producer = producer;
}

void Draft::make_initializer(ValueId id, PayloadPtr payload, TensorId tensor) {
  if (!values[id].is_initializer) {
    detach(id);
    graphs[values[id].graph].initializers.push_back(id);
    values[id].is_initializer = true;
    values[id].tensor = tensor;
  }
  values[id].payload = std::move(payload);
}

void Draft::make_constant(NodeId node, const PayloadPtr& payload) {
  nodes[node].op = "Constant";
  nodes[node].attributes.clear();
  set_attribute(node, {"value", TensorSpec{wire::Writer{}.raw(plan_.encode(payload, {}))}});
  values[output(node)].payload = payload;
  set_inputs(node, {});
}

bool Draft::can_replace(ValueId old, ValueId by) const {
  if (!exists(old) || !exists(by) || old == by || values[old].is_pinned) return false;
  if (!values[old].is_output) return true;
  const DraftValue& heir = values[by];
  const bool can_be_output = exists(heir.producer) || (heir.is_initializer && heir.graph == main_graph);
  return can_be_output && heir.graph == values[old].graph && !heir.is_input && !heir.is_output && !heir.is_pinned;
}

void Draft::replace(ValueId old, ValueId by) {
  if (std::exchange(values[old].is_output, false)) {
    values[by].is_output = true;
    // A body's outputs are known by their position.
    if (values[old].graph == main_graph) rename(by, values[old].name);
  }
  values[by].uses += std::exchange(values[old].uses, 0);
  successors_[old] = by;
  drop_if_unused(old);
  remove_doomed();
}

void Draft::release(ValueId id) {
  drop_use(id);
  remove_doomed();
}

void Draft::remove(NodeId node) {
  doomed_.push_back(node);
  remove_doomed();
}

void Draft::drop_use(ValueId id) {
  if (!exists(id)) return;
  id = resolve(id);
  --values[id].uses;
  drop_if_unused(id);
}

void Draft::drop_if_unused(ValueId id) {
  DraftValue& value = values[id];
  if (value.uses > 0) return;
  if (value.is_initializer && !value.is_input) {
    value.is_removed = true;
    value.payload = nullptr;
  }
  if (exists(value.producer) && !is_used(value.producer)) doomed_.push_back(value.producer);
}

void Draft::remove_doomed() {
  while (!doomed_.empty()) {
    DraftNode& node = nodes[doomed_.back()];
    doomed_.pop_back();
    if (!std::exchange(node.is_live, false)) continue;
    for (const ValueId written : node.outputs) {
      if (exists(written)) values[written].is_removed = true;
    }
    for (const ValueId read : node.inputs) drop_use(read);
    for (const DraftAttribute& attribute : node.attributes) {
      for (const GraphId body : attribute.graphs) {
        doomed_.insert(doomed_.end(), graphs[body].nodes.begin(), graphs[body].nodes.end());
        for (const Port& port : graphs[body].outputs) drop_use(port.value);
        graphs[body] = {};
      }
    }
  }
}

std::size_t Draft::remove_unused() {
  std::size_t count = remove_unused_nodes();
  count += remove_unused_initializers();
  return count + remove_unused_functions();
}

std::size_t Draft::remove_unused_nodes() {
  const auto live = [&] { return static_cast<std::size_t>(std::ranges::count(nodes, true, &DraftNode::is_live)); };
  const std::size_t before = live();
  for (const NodeId id : nodes.ids()) {
    if (nodes[id].is_live && !is_used(id)) remove(id);
  }
  return before - live();
}

std::size_t Draft::remove_unused_initializers() {
  std::size_t count = 0;
  for (const DraftGraph& graph : graphs) {
    for (const ValueId id : graph.initializers) {
      if (!values[id].is_initializer || values[id].is_removed) continue;
      drop_if_unused(id);
      count += values[id].is_removed ? 1 : 0;
    }
  }
  return count;
}

std::size_t Draft::remove_unused_functions() {
  if (functions.empty()) return 0;
  // The last list holds the calls from outside any function.
  std::vector<std::vector<FunctionId>> callees(functions.size() + 1);
  for (const NodeId id : model_.nodes()) {
    if (!nodes[id].is_live || !exists(model_.op(id).function)) continue;
    const FunctionId caller = model_.graph(nodes[id].graph).function;
    callees[exists(caller) ? to_index(caller) : functions.size()].push_back(model_.op(id).function);
  }
  std::size_t unused = 0;
  for (DraftFunction& function : functions) unused += std::exchange(function.is_live, false) ? 1 : 0;
  for (std::vector<FunctionId> open = callees.back(); !open.empty();) {
    const FunctionId called = open.back();
    open.pop_back();
    if (std::exchange(functions[called].is_live, true)) continue;
    --unused;
    open.insert(open.end(), callees[to_index(called)].begin(), callees[to_index(called)].end());
  }
  return unused;
}

void Draft::remove_stray_declarations() {
  for (DraftGraph& graph : graphs) std::erase_if(graph.declared, [](const Port& port) { return !exists(port.value); });
}

void Draft::freeze_weights() {
  const auto freeze = [&](const Port& port) {
    DraftValue& value = values[port.value];
    value.is_input = !value.is_initializer;
    return value.is_initializer;
  };
  // Before IR 4 a body must list its initializers as inputs, and from then on it may not.
  for (const GraphId id : graphs.ids()) {
    if (id == main_graph || ir_version < 4) std::erase_if(graphs[id].inputs, freeze);
  }
  ir_version = std::max<std::int64_t>(ir_version, 4);
}

}  // namespace onnxlens::edit
