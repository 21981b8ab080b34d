// Finds the inputs, nodes and weights that no output depends on, and what a model has twice.
#include <algorithm>
#include <onnxlens/analysis/weight_stats.hpp>
#include <onnxlens/schema/weights.hpp>
#include <onnxlens/wire/checked.hpp>
#include <set>

#include "context.hpp"

namespace onnxlens::analysis::lints {
namespace {

/// Weights, and what they take together.
struct WeightGroup {
  Group group;
  std::uint64_t bytes = 0;

  void add(const schema::Model& model, TensorId id) {
    const schema::Weight weight = schema::describe_weight(model, id);
    group.add({.tensor = weight_name(model, weight)});
    bytes = wire::saturating_add(bytes, weight.bytes);
  }

  void report(Context& context, const FindingKind& kind, std::string_view predicate, Fix fix) const {
    if (group.count == 0) return;
    context.report(group.finding(kind,
                                 concat(counted(group.count, "weight"), ' ', predicate, " (", counted(bytes, "byte"),
                                        "): ", group.tensor_names()),
                                 std::move(fix)));
  }
};

void lint_unused_inputs(Context& context) {
  Group inputs;
  Fix fix{"edit"};
  for (const ValueId id : context.wiring.inputs(main_graph)) {
    const schema::Value& input = context.wiring.value(id);
    if (context.is_live(id) || exists(input.initializer)) continue;
    inputs.add({.tensor = input.name});
    // One that a dead node reads can go only after that node.
    if (context.wiring.consumers(id).empty() && inputs.count <= 16) append_flag(fix, "--drop-input", input.name);
  }
  if (inputs.count == 0) return;
  context.report(
      inputs.finding(kinds::unused_input,
                     concat(counted(inputs.count, "input"), " that no output depends on: ", inputs.tensor_names()),
                     fix.size() > 1 ? fix : Fix{}));
}

void lint_unused_nodes(Context& context) {
  std::vector<NodeId> nodes;
  for (const GraphId graph : context.model.graphs()) {
    if (!context.is_live(graph)) continue;
    for (const NodeId node : context.model.graph(graph).nodes) {
      if (!context.is_live(node)) nodes.push_back(node);
    }
  }
  if (nodes.empty()) return;
  context.report_nodes(kinds::unused_node, Group::of(nodes), "dead node",
                       concat('(', operator_counts(context.model, nodes), ')'), simplify_with("eliminate_dead_nodes"));
}

/// Returns the initializers that are used.
std::vector<TensorId> lint_unused_weights(Context& context) {
  std::vector<TensorId> used;
  WeightGroup unused;
  for (const ValueId id : context.wiring.values()) {
    const schema::Value& value = context.wiring.value(id);
    if (!exists(value.initializer) || !context.is_live(value.graph)) continue;
    context.is_live(id) ? used.push_back(value.initializer) : unused.add(context.model, value.initializer);
  }
  unused.report(context, kinds::unused_weight, "that no output depends on", simplify_with("eliminate_dead_nodes"));
  return used;
}

void lint_duplicate_weights(Context& context, std::vector<TensorId> weights) {
  constexpr std::uint64_t least_bytes = 4096;  // Small constants repeat in every model.
  const schema::Model& model = context.model;
  for (const TensorId id : model.tensors()) {
    const NodeId owner = model.place(id).owner;
    if (exists(owner) && context.is_live(owner) && is_weight(model, id)) weights.push_back(id);
  }
  std::ranges::sort(weights);
  std::set<std::pair<std::string_view, std::uint64_t>> places;  // Tensors in one external range are stored once.
  std::erase_if(weights, [&](TensorId id) {
    const schema::Tensor tensor = model.tensor(id);
    return tensor.bytes().value_or(0) < least_bytes ||
           (tensor.storage == schema::Storage::external &&
            !places.emplace(tensor.external.location, tensor.external.offset).second);
  });
  WeightGroup copies;
  std::uint64_t budget = std::uint64_t{2} << 30;  // A file of zeros would otherwise be read whole.
  for (const std::vector<TensorId>& twins : find_duplicates(model, weights, budget)) {
    for (const TensorId id : std::span{twins}.subspan(1)) copies.add(model, id);
  }
  copies.report(context, kinds::duplicate_weights,
                budget == 0 ? "or more equal to an earlier one" : "equal to an earlier one",
                simplify_with("extract_constant_to_initializer,eliminate_duplicate_initializer"));
}

}  // namespace

void lint_unused(Context& context) {
  lint_unused_inputs(context);
  lint_unused_nodes(context);
  std::vector<TensorId> weights = lint_unused_weights(context);
  if (context.wants(kinds::duplicate_weights)) lint_duplicate_weights(context, std::move(weights));
  context.report_nodes(kinds::duplicate_node_name, Group::of(nodes_with_taken_names(context.model)), "node",
                       "with the name of an earlier one", {"edit", "--unique-node-names"});
}

}  // namespace onnxlens::analysis::lints
