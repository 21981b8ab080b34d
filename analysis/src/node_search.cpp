#include <algorithm>
#include <onnxlens/analysis/node_search.hpp>
#include <onnxlens/wire/parse.hpp>
#include <onnxlens/wire/pattern.hpp>

namespace onnxlens::analysis {
namespace {

void append_in_reading_order(const schema::Model& model, GraphId graph, std::vector<NodeId>& order) {
  for (const NodeId node : model.graph(graph).nodes) {
    order.push_back(node);
    for (const GraphId body : model.bodies(node)) append_in_reading_order(model, body, order);
  }
}

/// Marks the ids that are among the best matches of any pattern.
template <Id T, class MatchOf>
IdVector<T, bool> picked_by_patterns(IdRange<T> ids, const std::vector<std::string>& patterns, NamePattern::Plain plain,
                                     MatchOf match_of) {
  IdVector<T, bool> picked(ids.size(), patterns.empty());
  for (const std::string& text : patterns) {
    const NamePattern pattern{text, plain};
    for (const T id : best_matches(ids, [&](T each) { return match_of(pattern, each); })) picked[id] = true;
  }
  return picked;
}

std::vector<std::string> split_at_commas(const std::vector<std::string>& lists) {
  std::vector<std::string> items;
  for (const std::string& list : lists) {
    if (wire::trimmed(list).empty()) items.push_back(list);
    wire::for_each_item(list, ',', [&](std::string_view item) { items.emplace_back(item); });
  }
  return items;
}

/// Reports call node 7 of the main graph `#7`, and many nodes have no other name.
void pick_by_index(const schema::Model& model, const std::vector<std::string>& names, IdVector<NodeId, bool>& picked) {
  for (const std::string_view name : names) {
    const auto index = name.starts_with('#') ? wire::parse_number<std::uint32_t>(name.substr(1)) : std::nullopt;
    if (index && *index < model.graph().nodes.size()) picked[NodeId{*index}] = true;
  }
}

}  // namespace

std::vector<NodeId> find_nodes(const schema::Model& model, const NodeFilter& filter) {
  const auto match_operator = [&](const NamePattern& pattern, OperatorId id) {
    return std::max(pattern.match(model.op(id).name), pattern.match(model.op(id).full_name()));
  };
  const auto match_name = [&](const NamePattern& pattern, NodeId id) { return pattern.match(model.node(id).name); };
  const auto match_tensor = [&](const NamePattern& pattern, NodeId id) {
    const schema::Node node = model.node(id);
    Match best = Match::none;
    for (const std::string_view name : node.inputs) best = std::max(best, pattern.match(name));
    for (const std::string_view name : node.outputs) best = std::max(best, pattern.match(name));
    return best;
  };
  using Plain = NamePattern::Plain;
  const auto operators =
      picked_by_patterns(model.operators(), split_at_commas(filter.operators), Plain::whole, match_operator);
  auto named = picked_by_patterns(model.nodes(), filter.names, Plain::part, match_name);
  pick_by_index(model, filter.names, named);
  const auto touching = picked_by_patterns(model.nodes(), filter.tensors, Plain::whole, match_tensor);

  std::vector<NodeId> nodes;
  nodes.reserve(model.nodes().size());
  for (const GraphId graph : model.graphs()) {
    if (!exists(model.graph(graph).owner)) append_in_reading_order(model, graph, nodes);
  }
  std::erase_if(nodes, [&](NodeId id) { return !operators[model.operator_id(id)] || !named[id] || !touching[id]; });
  return nodes;
}

IdVector<GraphId, ShapeScope> scopes_of_graphs(const schema::Model& model, ShapeScope main) {
  // Slot 0 stands for the main graph, and the functions follow.
  const auto slot_of = [](FunctionId function) { return exists(function) ? to_index(function) + 1 : 0; };
  std::vector<std::vector<NodeId>> calls(model.functions().size() + 1);
  for (const GraphId graph : model.graphs()) {
    for (const NodeId node : model.graph(graph).nodes) {
      if (exists(model.op(node).function)) calls[slot_of(model.graph(graph).function)].push_back(node);
    }
  }
  // A slot changes twice at most: to its first scope, and to an empty one when a call differs.
  std::vector<std::optional<ShapeScope>> scopes(calls.size());
  scopes[0] = main;
  for (std::vector<std::uint32_t> changed{0}; !changed.empty();) {
    const std::uint32_t caller = changed.back();
    changed.pop_back();
    for (const NodeId node : calls[caller]) {
      const ShapeScope inside = scopes[caller]->call(node);
      const std::uint32_t callee = slot_of(model.op(node).function);
      std::optional<ShapeScope>& known = scopes[callee];
      if (known && (known->empty() || known->identity() == inside.identity())) continue;
      known = known ? ShapeScope{} : inside;
      changed.push_back(callee);
    }
  }
  IdVector<GraphId, ShapeScope> result;
  for (const GraphId graph : model.graphs())
    result.push_back(scopes[slot_of(model.graph(graph).function)].value_or(ShapeScope{}));
  return result;
}

}  // namespace onnxlens::analysis
