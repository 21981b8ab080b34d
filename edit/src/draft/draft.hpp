#pragma once

#include <cstdint>
#include <deque>
#include <onnxlens/edit/builder.hpp>
#include <onnxlens/schema/model.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "../write/plan_state.hpp"
#include "attributes.hpp"
#include "name_set.hpp"

namespace onnxlens::edit {

using ValueList = SmallVector<ValueId, 4>;

struct DraftValue {
  std::string_view name;
  GraphId graph = main_graph;
  NodeId producer = no<NodeId>;
  TensorId tensor = no<TensorId>;  ///< Of an initializer: the skeleton's tensor that describes it, if any.
  PayloadPtr payload{};            ///< Of an initializer: new elements.
  std::uint32_t uses = 0;          ///< By nodes at any depth, and as an output of a graph.
  bool is_input = false;
  bool is_output = false;
  bool is_initializer = false;
  bool is_renamed = false;
  bool is_pinned = false;  ///< It must go on existing under its name.
  bool is_removed = false;
};

struct DraftNode {
  std::string_view encoded;  ///< As in the skeleton. Fields that have no member here are copied from it.
  std::string_view op;
  std::string_view name;
  GraphId graph = main_graph;
  bool is_live = true;
  bool is_changed = false;
  bool has_bodies = false;
  ValueList inputs;  ///< Read them through `Draft::input`, which follows replacements.
  SmallVector<ValueId, 2> outputs;
  Attributes attributes;
};

/// An input, an output or a declared inner value.
struct Port {
  ValueId value;             ///< None for a declaration of a name that nothing has.
  std::string_view encoded;  ///< A ValueInfoProto, whose name is written anew; in a function, maybe a bare name.
};

/// Its lists may hold nodes and values that were removed; those are not written.
struct DraftGraph {
  std::vector<NodeId> nodes;
  std::vector<ValueId> initializers;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::vector<Port> declared;
};

struct DraftFunction {
  std::string_view name;
  bool is_live = true;
};

/// The graphs of a skeleton in a form that can be changed. Nodes, values and graphs keep the ids that they
/// have in the skeleton, so its facts apply to them. What loses its last use through a change goes away.
class Draft {
 public:
  Draft(PlanState& plan, schema::Model skeleton);

  IdVector<ValueId, DraftValue> values;
  IdVector<NodeId, DraftNode> nodes;
  IdVector<GraphId, DraftGraph> graphs;
  IdVector<FunctionId, DraftFunction> functions;
  std::int64_t ir_version;

  [[nodiscard]] const schema::Model& model() const { return model_; }
  [[nodiscard]] PlanState& plan() const { return plan_; }
  [[nodiscard]] bool in_function(GraphId graph) const { return exists(model_.graph(graph).function); }

  /// The value that stands for this one now.
  [[nodiscard]] ValueId resolve(ValueId id) const;
  /// None if it is left out.
  [[nodiscard]] ValueId input(NodeId node, std::size_t at = 0) const;
  [[nodiscard]] ValueId output(NodeId node, std::size_t at = 0) const;
  [[nodiscard]] bool is_used(ValueId id) const { return exists(id) && values[id].uses > 0; }
  [[nodiscard]] bool is_used(NodeId id) const;
  /// The elements of a dense numeric initializer or Constant; otherwise null.
  [[nodiscard]] PayloadPtr elements(ValueId id) const;

  /// Text that lives as long as the draft.
  std::string_view keep(std::string text) { return texts_.emplace_back(std::move(text)); }
  /// `wanted`, with a number if any graph has that name.
  std::string_view fresh_name(std::string_view wanted);

  ValueId add_value(GraphId graph, std::string_view name);
  /// The caller puts it in its graph's list.
  NodeId add_node(GraphId graph, std::string_view op, const ValueList& inputs, ValueId output);
  void add_output(ValueId id, std::string_view declaration);
  void add_input(ValueId id, std::string_view declaration);
  void rename(ValueId id, std::string_view name);
  void set_inputs(NodeId node, const ValueList& inputs);
  void set_attribute(NodeId node, const AttributeSpec& attribute);
  void remove_attribute(NodeId node, std::string_view name);

  /// Takes a value away from the node or initializer that defines it. Its readers keep it.
  void detach(ValueId id);
  /// Defines a value by an initializer from now on: new elements, or the skeleton's `tensor`.
  void make_initializer(ValueId id, PayloadPtr payload, TensorId tensor = no<TensorId>);
  /// Turns a node into a Constant.
  void make_constant(NodeId node, const PayloadPtr& payload);

  /// Whether `replace` can keep the names and the number of the graph's outputs.
  [[nodiscard]] bool can_replace(ValueId old, ValueId by) const;
  /// Makes all that read `old` read `by`, which must be defined before them.
  void replace(ValueId old, ValueId by);
  /// Gives up one use of a value.
  void release(ValueId id);
  void remove(NodeId node);
  /// Removes the nodes, initializers and functions that no output depends on. Returns how many there were.
  std::size_t remove_unused();
  /// Removes the declarations of names that no value has.
  void remove_stray_declarations();
  /// Makes the main graph's inputs that have an initializer plain weights, which needs IR 4.
  void freeze_weights();

  /// The whole skeleton.
  [[nodiscard]] std::string encode() const;
  /// Makes this the plan's model.
  [[nodiscard]] Status commit() const { return plan_.update(encode()); }

 private:
  void load_graph(GraphId id);
  void load_node(NodeId id, GraphId graph);
  void drop_use(ValueId id);
  void drop_if_unused(ValueId id);
  void remove_doomed();
  std::size_t remove_unused_nodes();
  std::size_t remove_unused_initializers();
  std::size_t remove_unused_functions();

  PlanState& plan_;
  schema::Model model_;
  mutable IdVector<ValueId, ValueId> successors_;
  std::vector<NodeId> doomed_;
  std::deque<std::string> texts_;
  std::optional<NameSet> names_;
};

/// Makes a draft of the plan's skeleton, calls `change(draft)`, and commits it unless that fails.
template <class Change>
Status redraft(PlanState& plan, Change change) {
  const Result<schema::Model> skeleton = plan.skeleton();
  if (!skeleton) return skeleton.error();
  Draft draft{plan, *skeleton};
  const Status changed = change(draft);
  return changed ? draft.commit() : changed;
}

}  // namespace onnxlens::edit
