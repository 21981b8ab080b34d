// Passes that remove definitions, or move them from one place in a graph to another.
#include <algorithm>
#include <unordered_map>

#include "passes.hpp"

namespace onnxlens::edit::passes {
namespace {

/// A result that cannot simply take an output's name goes through Identity, which takes only tensors before opset 14.
bool can_hand_over(const Rewriter& rewriter, NodeId node) {
  return rewriter.opset(node) != 13 || std::ranges::none_of(rewriter.draft.nodes[node].outputs, [&](ValueId id) {
           return rewriter.fact(id).kind == schema::TypeKind::sequence;
         });
}

/// The branch that an If always takes, or none.
GraphId settled_branch(const Rewriter& rewriter, NodeId node) {
  if (!rewriter.is(node, {"If"}) || !rewriter.takes_constants(node)) return no<GraphId>;
  const std::optional<Sizes> condition = rewriter.integers(rewriter.draft.input(node));
  if (!condition || condition->size() != 1 || !can_hand_over(rewriter, node)) return no<GraphId>;
  const DraftAttribute* const branch =
      rewriter.attributes(node).find(condition->front() != 0 ? "then_branch" : "else_branch");
  if (branch == nullptr || branch->graphs.size() != 1) return no<GraphId>;
  const DraftGraph& body = rewriter.draft.graphs[branch->graphs[0]];
  const bool fits = body.inputs.empty() && body.outputs.size() == rewriter.draft.nodes[node].outputs.size();
  return fits && rewriter.draft.model().graph(branch->graphs[0]).quantization.empty() ? branch->graphs[0] : no<GraphId>;
}

/// Moves branches into the graphs around them.
class Inliner {
 public:
  explicit Inliner(Rewriter& rewriter) : rewriter_(rewriter), draft_(rewriter.draft) {}

  /// Inner graphs come first, so that each moves out together with what was moved into it.
  std::size_t run() {
    std::size_t count = 0;
    for (std::size_t at = draft_.graphs.size(); at-- > 0;) {
      const auto id = to_id<GraphId>(at);
      const std::vector<NodeId>& nodes = draft_.graphs[id].nodes;
      if (std::ranges::none_of(nodes, [&](NodeId node) { return exists(settled_branch(rewriter_, node)); })) continue;
      order_.clear();
      node_names_ = {};
      for (const NodeId node : nodes) node_names_.add(draft_.nodes[node].name);
      for (const NodeId node : nodes) {
        const GraphId branch = settled_branch(rewriter_, node);
        exists(branch) ? take_over(node, branch) : order_.push_back(node);
        count += exists(branch) ? 1 : 0;
      }
      draft_.graphs[id].nodes = order_;
    }
    return count;
  }

 private:
  /// Branches may use one name for different things, which the graph around them may not.
  void move_value(ValueId id, GraphId graph) {
    if (name_counts_.empty()) {
      for (const DraftValue& value : draft_.values) ++name_counts_[value.name];
    }
    DraftValue& value = draft_.values[id];
    value.graph = graph;
    value.is_output = false;
    const auto holders = name_counts_.find(value.name);
    if (holders == name_counts_.end() || holders->second == 1) return;
    --holders->second;
    draft_.rename(id, draft_.fresh_name(value.name));
  }

  void take_over(NodeId choice, GraphId branch) {
    const GraphId graph = draft_.nodes[choice].graph;
    const DraftGraph body = std::exchange(draft_.graphs[branch], {});
    for (const ValueId id : body.initializers) {
      move_value(id, graph);
      draft_.graphs[graph].initializers.push_back(id);
    }
    for (const NodeId id : body.nodes) {
      DraftNode& node = draft_.nodes[id];
      if (!node.is_live) continue;
      node.graph = graph;
      node.is_changed = true;
      if (!node.name.empty()) node.name = draft_.keep(std::string{node_names_.fresh(node.name)});
      for (const ValueId output : node.outputs) {
        if (exists(output)) move_value(output, graph);
      }
      order_.push_back(id);
    }
    // The If is held until all its outputs have been handed over.
    const auto outputs = std::exchange(draft_.nodes[choice].outputs, {});
    for (std::size_t at = 0; at < outputs.size(); ++at) {
      if (exists(outputs[at])) hand_over(outputs[at], draft_.resolve(body.outputs[at].value), graph);
    }
    for (const Port& port : body.outputs) draft_.release(port.value);
    draft_.remove(choice);
  }

  void hand_over(ValueId output, ValueId result, GraphId graph) {
    draft_.values[output].producer = no<NodeId>;
    if (draft_.can_replace(output, result)) return draft_.replace(output, result);
    order_.push_back(draft_.add_node(graph, "Identity", {result}, output));
  }

  Rewriter& rewriter_;
  Draft& draft_;
  std::vector<NodeId> order_;
  NameSet node_names_;
  std::unordered_map<std::string_view, std::uint32_t, wire::TextHash> name_counts_;
};

}  // namespace

std::size_t eliminate_dead_nodes(Rewriter& rewriter) { return rewriter.draft.remove_unused(); }

bool extract_constant_to_initializer(Rewriter& rewriter, NodeId node) {
  Draft& draft = rewriter.draft;
  if (!rewriter.is(node, {"Constant"}) || !rewriter.takes_constants(node) || rewriter.attributes(node).size() != 1)
    return false;
  const ValueId id = draft.output(node);
  const DraftValue& value = draft.values[id];
  if (value.is_output && value.graph != main_graph) return false;
  const std::optional<schema::Attribute> stored = value.payload ? std::nullopt : draft.model().attribute(node, "value");
  if (stored && stored->kind == schema::AttributeKind::tensor && stored->tensors.size() == 1) {
    draft.make_initializer(id, nullptr, stored->tensors[0]);
    return true;
  }
  const PayloadPtr payload = draft.elements(id);
  if (payload) draft.make_initializer(id, payload);
  return payload != nullptr;
}

std::size_t eliminate_if_with_const_cond(Rewriter& rewriter) { return Inliner{rewriter}.run(); }

}  // namespace onnxlens::edit::passes
