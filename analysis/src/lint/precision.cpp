// Advice on element types: changes of precision, float64, and what quantization left out.
#include <algorithm>
#include <map>
#include <onnxlens/analysis/cost.hpp>
#include <onnxlens/wire/checked.hpp>

#include "context.hpp"

namespace onnxlens::analysis::lints {
namespace {

using schema::ElementType;

/// A Cast at an input or output only adapts the interface, and one of a weight only unpacks it.
void lint_precision_changes(Context& context) {
  std::map<std::pair<ElementType, ElementType>, Group> changes;
  for (const NodeId node : context.live_nodes()) {
    if (context.roles[node] != Role::cast || context.is(node, "BitCast")) continue;
    const ValueId input = context.wiring.input(node, 0);
    const ValueId output = context.wiring.output(node);
    const ElementType from = context.fact(input).type;
    const ElementType to = context.fact(output).type;
    if (from == to || !is_floating(from) || !is_floating(to) || !context.flow.is_data(input)) continue;
    const schema::Value& read = context.wiring.value(input);
    const schema::Value& written = context.wiring.value(output);
    if (written.graph != main_graph || !(read.is_input || written.is_output)) changes[{from, to}].add({node});
  }
  for (const auto& [types, group] : changes) {
    context.report_nodes(
        kinds::precision_change, group, "Cast node",
        concat("from ", traits(types.first).dtype, " to ", traits(types.second).dtype, " in mid-graph"));
  }
}

void lint_float64(Context& context) {
  const auto is_wide = [&](ValueId value) {
    const Fact& fact = context.fact(value);
    // Sizes are often scaled in float64, which costs nothing.
    return fact.is_tensor() && is_double_precision(fact.type) && context.flow.is_data(value);
  };
  std::vector<NodeId> nodes;
  for (const NodeId node : context.live_nodes()) {
    if (std::ranges::any_of(context.wiring.outputs(node), is_wide) ||
        std::ranges::any_of(context.wiring.inputs(node), is_wide))
      nodes.push_back(node);
  }
  if (nodes.empty()) return;
  context.report_nodes(kinds::float64, Group::of(nodes), "node",
                       concat("working in float64 (", operator_counts(context.model, nodes), ')'));
}

bool is_narrow(ElementType type) { return type != ElementType::boolean && is_known(type) && traits(type).bits <= 8; }

/// Whether a value has at most 8 bits, or is dequantized from such a value and then only moved about.
bool is_quantized(const Context& context, ValueId value) {
  bool is_only_moved = true;
  for (int steps = 0; steps < 8 && exists(value); ++steps) {
    if (is_narrow(context.fact(value).type)) return true;
    const NodeId producer = context.wiring.value(value).producer;
    const Role role = exists(producer) ? context.roles[producer] : Role::other;
    if (role == Role::fake_quantize || (role == Role::dequantize && is_only_moved)) return true;
    // A fake quantization holds through what picks among elements, and a weight may be dequantized in plain steps.
    const bool picks =
        role == Role::pool || role == Role::concat || role == Role::split || role == Role::relu || role == Role::resize;
    const bool unpacks =
        !context.flow.is_data(value) && (role == Role::cast || role == Role::subtract || role == Role::multiply);
    if (!picks && !unpacks && role != Role::reshape && role != Role::transpose && role != Role::identity) break;
    is_only_moved &= !picks;
    value = context.wiring.input(producer, 0);
  }
  return false;
}

enum class Arithmetic : std::uint8_t { floating, quantized_weights, quantized };

Arithmetic arithmetic_of(const Context& context, NodeId node) {
  const std::span<const ValueId> inputs = context.wiring.inputs(node);
  const auto quantized = [&](ValueId value) { return is_quantized(context, value); };
  if (inputs.size() < 2 || !std::ranges::any_of(inputs.subspan(1), quantized)) return Arithmetic::floating;
  const bool quantizes_itself = context.model.op(node).name.starts_with("DynamicQuantize");
  if (quantizes_itself || quantized(inputs[0])) return Arithmetic::quantized;
  const auto is_quantized_weight = [&](ValueId value) { return !context.flow.is_data(value) && quantized(value); };
  return std::ranges::any_of(inputs.subspan(1), is_quantized_weight) ? Arithmetic::quantized_weights
                                                                     : Arithmetic::floating;
}

void lint_float_compute(Context& context) {
  std::vector<std::pair<NodeId, Arithmetic>> products;
  for (const NodeId node : context.live_nodes()) {
    if (context.roles[node] != Role::other && context.roles[node] <= Role::experts)
      products.emplace_back(node, arithmetic_of(context, node));
  }
  if (std::ranges::all_of(products, [](const auto& product) { return product.second == Arithmetic::floating; })) return;

  const Costs costs = count_costs(context.model, context.shapes, {.all_runs = true});
  std::map<Arithmetic, std::pair<std::uint64_t, std::vector<NodeId>>> shares;
  std::uint64_t total = 0;
  for (const auto& [node, arithmetic] : products) {
    const std::uint64_t macs = costs.macs_in_all_runs[node];
    if (macs == 0) continue;
    shares[arithmetic].first = wire::saturating_add(shares[arithmetic].first, macs);
    shares[arithmetic].second.push_back(node);
    total = wire::saturating_add(total, macs);
  }
  shares.erase(Arithmetic::quantized);
  const std::string sizes = first_few(costs.assumed, costs.assumed.size(), 4,
                                      [](const DimBinding& dim) { return concat(clipped(dim.name), '=', dim.size); });
  for (const auto& [arithmetic, share] : shares) {
    const auto& [macs, nodes] = share;
    context.report(Group::of(nodes).finding(
        kinds::float_compute,
        concat(percentage(static_cast<double>(macs), static_cast<double>(total)), " of the ",
               costs.gaps.empty() ? "" : "countable ", "multiply-accumulates ",
               arithmetic == Arithmetic::floating ? "stay in float" : "have quantized weights but float inputs", " (",
               operator_counts(context.model, nodes), ')', sizes.empty() ? "" : ", at ", sizes)));
  }
}

}  // namespace

void lint_precision(Context& context) {
  lint_precision_changes(context);
  lint_float64(context);
  if (context.wants(kinds::float_compute)) lint_float_compute(context);
}

}  // namespace onnxlens::analysis::lints
