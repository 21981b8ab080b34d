#include <algorithm>
#include <array>
#include <map>

#include "attributes.hpp"
#include "side.hpp"

namespace onnxlens::analysis {
namespace diff {
namespace {

void add_graph_pair(Comparison& comparison, GraphId a, GraphId b) {
  comparison.before.twin_graphs[a] = b;
  comparison.after.twin_graphs[b] = a;
  comparison.graphs.push_back({a, b});
}

void pair_functions(Comparison& comparison) {
  const schema::Model& a = comparison.before.model;
  const schema::Model& b = comparison.after.model;
  const auto key_in = [](const schema::Model& model) {
    return [&model](std::uint32_t at) { return wire::TextHash{}(model.function(FunctionId{at}).full_name()); };
  };
  pair_by_key(a.functions().size(), key_in(a), b.functions().size(), key_in(b), Ties::in_order,
              [&](std::uint32_t in_a, std::uint32_t in_b) {
                add_graph_pair(comparison, a.function(FunctionId{in_a}).body, b.function(FunctionId{in_b}).body);
              });
  const auto report_lone = [&](const Side& side, ChangeAction action, ChangeSide Change::*place) {
    for (const FunctionId id : side.model.functions()) {
      if (exists(side.twin_graphs[side.model.function(id).body])) continue;
      (comparison.result.changes.emplace_back(Change{action, ChangeSubject::function}).*place).name =
          side.model.function(id).name;
    }
  };
  report_lone(comparison.before, ChangeAction::removed, &Change::before);
  report_lone(comparison.after, ChangeAction::added, &Change::after);
}

void pair_bodies(Comparison& comparison, GraphId graph) {
  const schema::Model& a = comparison.before.model;
  const schema::Model& b = comparison.after.model;
  for (const NodeId node : a.graph(graph).nodes) {
    const NodeId twin = comparison.before.twin_nodes[node];
    if (!exists(twin) || a.bodies(node).empty()) continue;
    for_each_attribute_pair(comparison, a.attributes(node), b.attributes(twin),
                            [&](AttributeId in_a, AttributeId in_b) {
                              if (!exists(in_a) || !exists(in_b)) return;
                              const IdRange<GraphId> bodies_a = a.attribute(in_a).graphs;
                              const IdRange<GraphId> bodies_b = b.attribute(in_b).graphs;
                              for (std::size_t at = 0; at < std::min(bodies_a.size(), bodies_b.size()); ++at)
                                add_graph_pair(comparison, bodies_a[at], bodies_b[at]);
                            });
  }
}

std::vector<OperatorChange> count_operators(const schema::Model& before, const schema::Model& after) {
  std::map<std::string, OperatorChange> counts;
  const auto count = [&](const schema::Model& model, std::uint64_t OperatorChange::*side) {
    IdVector<OperatorId, std::uint64_t> nodes(model.operators().size());
    for (const NodeId node : model.nodes()) ++nodes[model.operator_id(node)];
    for (const OperatorId id : model.operators()) counts[model.op(id).full_name()].*side += nodes[id];
  };
  count(before, &OperatorChange::before);
  count(after, &OperatorChange::after);
  std::vector<OperatorChange> changes;
  for (const auto& [name, change] : counts) {
    if (change.before != change.after) changes.push_back({name, change.before, change.after});
  }
  return changes;
}

int section_of(const Change& change) {
  if (change.subject == ChangeSubject::input || change.subject == ChangeSubject::output) return 0;
  return static_cast<int>(change.kind() == ChangeKind::attribute ? ChangeKind::node : change.kind());
}

}  // namespace
}  // namespace diff

std::string_view to_string(ChangeKind kind) {
  static constexpr std::array<std::string_view, 8> names{"input", "output",    "opset",  "metadata",
                                                         "node",  "attribute", "weight", "rename"};
  return names[static_cast<std::size_t>(kind)];
}

std::string_view to_string(ChangeAction action) {
  static constexpr std::array<std::string_view, 7> names{"added",   "removed",   "changed", "rewired",
                                                         "renamed", "reordered", "moved"};
  return names[static_cast<std::size_t>(action)];
}

std::string_view to_string(ChangeSubject subject) {
  static constexpr std::array<std::string_view, 10> names{"input", "output", "opset",     "property", "function",
                                                          "graph", "node",   "attribute", "weight",   "tensor"};
  return names[static_cast<std::size_t>(subject)];
}

ChangeKind Change::kind() const {
  if (action == ChangeAction::renamed) return ChangeKind::rename;
  switch (subject) {
    case ChangeSubject::input: return ChangeKind::input;
    case ChangeSubject::output: return ChangeKind::output;
    case ChangeSubject::opset: return ChangeKind::opset;
    case ChangeSubject::property: return ChangeKind::metadata;
    case ChangeSubject::function:
    case ChangeSubject::node: return ChangeKind::node;
    case ChangeSubject::attribute: return ChangeKind::attribute;
    case ChangeSubject::weight: return ChangeKind::weight;
    default: return ChangeKind::rename;
  }
}

Diff diff_models(const schema::Model& before, const schema::Model& after, const DiffOptions& options) {
  diff::Comparison comparison{{before, options.weights}, {after, options.weights}};
  diff::add_graph_pair(comparison, main_graph, main_graph);
  diff::pair_functions(comparison);
  // A body joins the list once its owner has a twin, and with that the values around it.
  for (std::size_t at = 0; at < comparison.graphs.size(); ++at) {
    diff::compare_interface(comparison, comparison.graphs[at]);
    diff::match_nodes(comparison, comparison.graphs[at]);
    diff::pair_bodies(comparison, comparison.graphs[at].before);
  }
  const std::vector<diff::WeightPair> weights = diff::match_weights(comparison);
  diff::compare_properties(comparison);
  diff::compare_nodes(comparison);
  diff::compare_weights(comparison, weights, options.scan);
  diff::compare_names(comparison);

  Diff& result = comparison.result;
  if (!std::ranges::is_sorted(result.changes, {}, diff::section_of))
    std::ranges::stable_sort(result.changes, {}, diff::section_of);
  result.operators = diff::count_operators(before, after);
  return std::move(result);
}

}  // namespace onnxlens::analysis
