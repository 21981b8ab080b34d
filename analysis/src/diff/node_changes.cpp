// What differs between nodes that stand for each other, and which have no twin.
#include <algorithm>

#include "attributes.hpp"
#include "side.hpp"

namespace onnxlens::analysis::diff {
namespace {

ChangeSide place_of_node(const Side& side, NodeId node) { return {.name = side.name_of(node), .node = node}; }

/// The values with twins that a value comes from through nodes without. Nothing if they are too many.
std::optional<SmallVector<ValueId, 16>> twinned_sources(const Side& side, ValueId value) {
  constexpr std::size_t most = 64;
  SmallVector<ValueId, 16> visited{value};
  SmallVector<ValueId, 16> sources;
  for (std::size_t at = 0; at < visited.size(); ++at) {
    if (exists(side.twin_values[visited[at]])) sources.push_back(visited[at]);
    if (!side.is_from_lone_node(visited[at])) continue;
    const std::span<const ValueId> inputs = side.wiring.inputs(side.producer(visited[at]));
    if (visited.size() + inputs.size() > most) return std::nullopt;
    for (const ValueId input : inputs) {
      if (exists(input) && std::ranges::find(visited, input) == visited.end()) visited.push_back(input);
    }
  }
  return sources;
}

class NodeComparison {
 public:
  explicit NodeComparison(Comparison& comparison)
      : comparison_(comparison),
        before_(comparison.before),
        after_(comparison.after),
        changes_(comparison.result.changes) {}

  void run() {
    for (const GraphPair& pair : comparison_.graphs) {
      const IdRange<NodeId> nodes = before_.model.graph(pair.before).nodes;
      const std::vector<NodeId> places = places_in_after(pair.before);
      for (const NodeId node : nodes) {
        if (before_.is_leaf(node)) continue;
        if (const NodeId twin = before_.twin_nodes[node]; exists(twin)) {
          compare(node, twin);
        } else {
          changes_.push_back({ChangeAction::removed,
                              ChangeSubject::node,
                              place_of_node(before_, node),
                              {},
                              places[nodes.position(node)]});
        }
      }
      for (const NodeId node : after_.model.graph(pair.after).nodes) {
        if (after_.is_leaf(node) || exists(after_.twin_nodes[node])) continue;
        changes_.push_back({ChangeAction::added, ChangeSubject::node, {}, place_of_node(after_, node)});
      }
      compare_outputs(pair);
      compare_defaults(pair);
    }
  }

 private:
  /// For each node its twin, or else the place of a node after it, or else of one before it.
  [[nodiscard]] std::vector<NodeId> places_in_after(GraphId graph) const {
    const IdRange<NodeId> nodes = before_.model.graph(graph).nodes;
    const std::span<const NodeId> order = before_.wiring.order(graph);
    std::vector<NodeId> places;
    for (const NodeId node : nodes) places.push_back(before_.is_leaf(node) ? no<NodeId> : before_.twin_nodes[node]);
    const auto inherit = [&](NodeId heir, NodeId from) {
      if (nodes.contains(heir) && nodes.contains(from) && !before_.is_leaf(from) &&
          !exists(places[nodes.position(heir)])) {
        places[nodes.position(heir)] = places[nodes.position(from)];
      }
    };
    for (std::size_t at = order.size(); at-- > 0;) {
      for (const ValueId input : before_.wiring.inputs(order[at])) inherit(before_.producer(input), order[at]);
    }
    for (const NodeId node : order) {
      for (const ValueId input : before_.wiring.inputs(node)) inherit(node, before_.producer(input));
    }
    return places;
  }

  /// False also if an added or removed node accounts for the difference.
  bool is_rewired(ValueId a, ValueId b) {
    if (!exists(a) || !exists(b))
      return exists(a) != exists(b) && !before_.is_from_lone_node(a) && !after_.is_from_lone_node(b);
    if (before_.twin_values[a] == b) return false;
    if (!before_.wiring.value(a).is_defined() && !after_.wiring.value(b).is_defined()) {
      return before_.wiring.value(a).name != after_.wiring.value(b).name;
    }
    if (before_.is_leaf(a) && after_.is_leaf(b)) {
      // Copies of one constant were merged, or the reverse.
      const bool one_is_lone = !exists(before_.twin_values[a]) || !exists(after_.twin_values[b]);
      return !(one_is_lone && before_.is_structure(a) && before_.content(a) == after_.content(b));
    }
    if (!before_.is_from_lone_node(a) && !after_.is_from_lone_node(b)) return true;
    const auto from_a = twinned_sources(before_, a);
    const auto from_b = twinned_sources(after_, b);
    if (!from_a || !from_b || from_a->empty() || from_b->empty()) return false;
    return std::ranges::none_of(*from_a, [&](ValueId source) {
      return std::ranges::find(*from_b, before_.twin_values[source]) != from_b->end();
    });
  }

  void compare(NodeId a, NodeId b) {
    const auto add = [&](ChangeAction action) -> Change& {
      return changes_.emplace_back(
          Change{action, ChangeSubject::node, place_of_node(before_, a), place_of_node(after_, b)});
    };
    // Another operator has other attributes and operands as a matter of course.
    if (before_.operator_hash(a) != after_.operator_hash(b) || used_outputs(before_, a) != used_outputs(after_, b)) {
      add(ChangeAction::changed);
      if (before_.operator_hash(a) != after_.operator_hash(b)) return;
    }
    const std::size_t inputs = std::max(before_.wiring.inputs(a).size(), after_.wiring.inputs(b).size());
    for (std::uint32_t at = 0; at < inputs; ++at) {
      if (!is_rewired(before_.wiring.input(a, at), after_.wiring.input(b, at))) continue;
      Change& change = add(ChangeAction::rewired);
      change.before.value = before_.wiring.input(a, at);
      change.after.value = after_.wiring.input(b, at);
      change.before.position = change.after.position = at;
      break;
    }
    compare_attributes(before_.model.attributes(a), after_.model.attributes(b), [&] {
      return std::pair{place_of_node(before_, a), place_of_node(after_, b)};
    });
  }

  static std::ptrdiff_t used_outputs(const Side& side, NodeId node) {
    return std::ranges::count_if(side.wiring.outputs(node), exists<ValueId>);
  }

  template <class List, class Places>
  void compare_attributes(const List& in_a, const List& in_b, Places places) {
    for_each_attribute_pair(comparison_, in_a, in_b, [&](AttributeId a, AttributeId b) {
      if (exists(a) && exists(b) && before_.attribute_hash(a) == after_.attribute_hash(b)) return;
      auto [before, after] = places();
      before.attribute = a;
      after.attribute = b;
      const ChangeAction action = !exists(a)   ? ChangeAction::added
                                  : !exists(b) ? ChangeAction::removed
                                               : ChangeAction::changed;
      changes_.push_back({action, ChangeSubject::attribute, std::move(before), std::move(after)});
    });
  }

  void compare_outputs(const GraphPair& pair) {
    const auto place = [](const Side& side, GraphId graph, std::uint32_t at) -> ChangeSide {
      const ValueId value = side.wiring.outputs(graph)[at];
      const DeclarationId declared = side.model.graph(graph).outputs[at];
      return {.name = side.model.declaration_name(declared),
              .node = side.producer(value),
              .value = value,
              .declaration = declared,
              .position = at};
    };
    for (const auto& [a, b] : pair.outputs) {
      if (!is_rewired(before_.wiring.outputs(pair.before)[a], after_.wiring.outputs(pair.after)[b])) continue;
      changes_.push_back(
          {ChangeAction::rewired, ChangeSubject::output, place(before_, pair.before, a), place(after_, pair.after, b)});
    }
  }

  void compare_defaults(const GraphPair& pair) {
    const schema::Graph& graph = before_.model.graph(pair.before);
    if (exists(graph.owner) || !exists(graph.function)) return;
    const schema::Function& a = before_.model.function(graph.function);
    const schema::Function& b = after_.model.function(after_.model.graph(pair.after).function);
    compare_attributes(a.attribute_defaults, b.attribute_defaults, [&] {
      return std::pair{ChangeSide{.name = a.name}, ChangeSide{.name = b.name}};
    });
  }

  Comparison& comparison_;
  Side& before_;
  Side& after_;
  std::vector<Change>& changes_;
};

}  // namespace

void compare_nodes(Comparison& comparison) { NodeComparison{comparison}.run(); }

}  // namespace onnxlens::analysis::diff
