// Advice on shapes: dynamic ones, those that depend on data, layouts and large lookups.
#include <algorithm>
#include <onnxlens/analysis/cost.hpp>
#include <onnxlens/wire/checked.hpp>

#include "../distinct.hpp"
#include "context.hpp"

namespace onnxlens::analysis::lints {
namespace {

/// The fix has the sizes that `cost` assumes, for the user to replace.
void lint_dynamic_dimensions(Context& context) {
  std::vector<const Symbol*> unbound;
  for (const Symbol* symbol : context.shapes.symbols()) {
    if (symbol->kind == SymbolKind::input) unbound.push_back(symbol);
  }
  if (unbound.empty()) return;
  Group inputs;
  for (const ValueId input : context.wiring.inputs(main_graph)) {
    if (std::ranges::any_of(context.fact(input).shape, &Dim::is_symbolic))
      inputs.add({.tensor = context.wiring.value(input).name});
  }
  Fix fix{"edit"};
  for (const Symbol* symbol : std::span{unbound}.first(std::min<std::size_t>(unbound.size(), 8))) {
    // A name with a comma would be read as two, and a long one is no use on a command line.
    if (symbol->name.find_first_of(",=") != std::string::npos || clipped(symbol->name) != symbol->name) continue;
    append_flag(fix, "--dim", concat(symbol->name, '=', assumed_size(context.shapes, *symbol)));
  }
  const std::string names =
      first_few(unbound, unbound.size(), 8, [](const Symbol* symbol) { return clipped(symbol->name); });
  context.report(inputs.finding(kinds::dynamic_dimensions,
                                concat("the inputs have ", counted(unbound.size(), "dynamic dimension"), ": ", names),
                                fix.size() > 1 ? fix : Fix{}));
}

/// An image has 1, 3 or 4 channels, and sides that are longer than that.
bool looks_channels_last(DimList shape) {
  if (shape.size() != 4) return false;
  const std::int64_t channels = shape[3].constant_or(0);
  return (channels == 1 || channels == 3 || channels == 4) && shape[1].constant_or(8) > 4 &&
         shape[2].constant_or(8) > 4;
}

void lint_layouts(Context& context) {
  Group inputs;
  std::string example;
  for (const ValueId id : context.wiring.inputs(main_graph)) {
    const schema::Value& input = context.wiring.value(id);
    const auto convolves_it = [&](NodeId node) {
      return family_of(context.roles[node]) == Family::convolution && context.model.op(node).domain.empty();
    };
    if (exists(input.initializer) || !looks_channels_last(context.fact(id).shape) ||
        std::ranges::any_of(context.wiring.consumers(id), convolves_it))
      continue;
    if (inputs.count == 0) example = clipped(to_string(context.fact(id).shape));
    inputs.add({.tensor = input.name});
  }
  if (inputs.count == 0) return;
  context.report(inputs.finding(kinds::nhwc_input, concat(counted(inputs.count, "input"), " that may be NHWC (",
                                                          example, "): ", inputs.tensor_names())));
}

/// With each dynamic size taken as 1.
std::uint64_t least_elements(DimList shape) {
  std::uint64_t count = 1;
  for (const Dim size : shape)
    count = wire::saturating_mul(count, static_cast<std::uint64_t>(std::max<std::int64_t>(size.constant_or(1), 0)));
  return count;
}

/// Taking one slice of a large tensor is no lookup, so the indices must be several or vary.
void lint_gathers(Context& context) {
  constexpr std::uint64_t large = 1 << 20;
  Group gathers;
  std::uint64_t largest = 0;
  for (const NodeId node : context.live_nodes()) {
    if (context.roles[node] != Role::gather || !context.flow.is_data(context.wiring.output(node))) continue;
    const ValueId indices = context.wiring.input(node, 1);
    if (!context.flow.is_data(indices) && context.fact(indices).shape.product() == Dim{1}) continue;
    const std::uint64_t elements = std::max(least_elements(context.fact(context.wiring.input(node, 0)).shape),
                                            least_elements(context.fact(context.wiring.output(node)).shape));
    if (elements < large) continue;
    gathers.add({node});
    largest = std::max(largest, elements);
  }
  context.report_nodes(kinds::large_gather, gathers, "Gather node",
                       concat(gathers.count == 1 ? "over " : "over up to ", counted(largest, "element")));
}

/// Names the nodes at which such shapes start, not all those that follow.
void lint_data_dependent_shapes(Context& context) {
  const auto varies = [&](ValueId value) {
    return std::ranges::any_of(context.fact(value).shape, &Dim::depends_on_data);
  };
  std::vector<NodeId> nodes;
  for (const Symbol* symbol : context.shapes.symbols()) {
    if (symbol->kind == SymbolKind::data && exists(symbol->node)) nodes.push_back(symbol->node);
  }
  make_distinct(nodes);
  std::erase_if(nodes, [&](NodeId node) {
    const bool selects = context.is(node, "NonMaxSuppression") || context.is(node, "NonZero");
    return !context.is_live(node) || (!selects && std::ranges::any_of(context.wiring.inputs(node), varies));
  });
  if (nodes.empty()) return;
  context.report_nodes(kinds::data_dependent_shape, Group::of(nodes), "node",
                       concat("whose output shape depends on the data (", operator_counts(context.model, nodes), ')'));
}

}  // namespace

void lint_shapes(Context& context) {
  lint_dynamic_dimensions(context);
  lint_layouts(context);
  lint_gathers(context);
  lint_data_dependent_shapes(context);
}

}  // namespace onnxlens::analysis::lints
