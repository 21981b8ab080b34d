// What has another name, or another place in the order, and is otherwise the same.
#include <algorithm>

#include "side.hpp"

namespace onnxlens::analysis::diff {
namespace {

/// The fewest nodes that must move to give the other order: all but a longest ascending run of twins.
std::uint32_t moved_nodes(const Side& side, GraphId graph) {
  std::vector<NodeId> run_ends;
  std::uint32_t count = 0;
  for (const NodeId node : side.model.graph(graph).nodes) {
    const NodeId twin = side.twin_nodes[node];
    if (!exists(twin)) continue;
    ++count;
    if (run_ends.empty() || run_ends.back() < twin) {
      run_ends.push_back(twin);
    } else {
      *std::ranges::lower_bound(run_ends, twin) = twin;
    }
  }
  return count - static_cast<std::uint32_t>(run_ends.size());
}

void compare_node_names(const Comparison& comparison, std::vector<Change>& changes) {
  const Side& before = comparison.before;
  const Side& after = comparison.after;
  comparison.for_each_twin([&](NodeId a, NodeId b) {
    const std::string_view old_name = before.model.node(a).name;
    const std::string_view new_name = after.model.node(b).name;
    // A name tends to say what the operator is.
    if (old_name == new_name || before.operator_hash(a) != after.operator_hash(b)) return;
    changes.push_back(
        {ChangeAction::renamed, ChangeSubject::node, {.name = old_name, .node = a}, {.name = new_name, .node = b}});
  });
}

void compare_value_names(const Comparison& comparison, std::vector<Change>& changes) {
  const Side& before = comparison.before;
  const Side& after = comparison.after;
  for (const ValueId a : before.wiring.values()) {
    const ValueId b = before.twin_values[a];
    if (!exists(b)) continue;
    const schema::Value& first = before.wiring.value(a);
    const schema::Value& second = after.wiring.value(b);
    if (first.name == second.name || (first.is_output && second.is_output) || (first.is_input && !before.is_leaf(a)))
      continue;
    // A node that is put in after another often takes over the name of its output.
    if (after.is_from_lone_node(after.wiring.find(first.name, second.graph)) ||
        before.is_from_lone_node(before.wiring.find(second.name, first.graph))) {
      continue;
    }
    changes.push_back({ChangeAction::renamed,
                       before.is_leaf(a) ? ChangeSubject::weight : ChangeSubject::tensor,
                       {.name = first.name, .value = a},
                       {.name = second.name, .value = b}});
  }
}

void compare_node_order(const Comparison& comparison, std::vector<Change>& changes) {
  const Side& before = comparison.before;
  for (const GraphPair& pair : comparison.graphs) {
    const std::uint32_t moved = moved_nodes(before, pair.before);
    const schema::Graph& graph = before.model.graph(pair.before);
    if (moved != 0)
      changes.push_back({ChangeAction::reordered,
                         ChangeSubject::graph,
                         {.name = graph.name, .node = graph.owner, .position = moved}});
  }
}

}  // namespace

void compare_names(Comparison& comparison) {
  compare_node_names(comparison, comparison.result.changes);
  compare_value_names(comparison, comparison.result.changes);
  compare_node_order(comparison, comparison.result.changes);
}

}  // namespace onnxlens::analysis::diff
