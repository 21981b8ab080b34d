#include <algorithm>
#include <onnxlens/analysis/cost_report.hpp>
#include <onnxlens/analysis/failing_nodes.hpp>
#include <tuple>

#include "../profile/slowest.hpp"
#include "block_rows.hpp"

namespace onnxlens::analysis {
namespace {

bool lacks_shapes(const Costs& costs) {
  return costs.memory.unknown_values != 0 ||
         std::ranges::any_of(costs.gaps, [](const CostGap& gap) { return gap.kind == GapKind::unknown_shape; });
}

std::size_t missing_costs(const Costs& costs) {
  std::size_t count = costs.memory.unknown_values;
  for (const CostGap& gap : costs.gaps) count += gap.nodes.size();
  return count;
}

/// A size that no integer formula gives, such as that of a resize by a float, is known once the
/// inputs are bound. This counts again with the assumed sizes bound, and keeps that if it knows more.
void count_with_bound_inputs(const schema::Model& model, Shapes& shapes, ShapeOptions options,
                             const CostOptions& wanted, CostReport& report) {
  const Shapes unbound = shapes;
  std::vector<DimBinding> assumed;
  for (const Symbol* const symbol : unbound.symbols()) {
    if (symbol->kind == SymbolKind::input) assumed.push_back({symbol->name, assumed_size(unbound, *symbol)});
  }
  if (assumed.empty()) return;
  options.dims.insert(options.dims.end(), assumed.begin(), assumed.end());
  const Result<Shapes> bound = infer_shapes(model, options);
  if (!bound || bound->contradictions().size() > unbound.contradictions().size()) return;
  Costs costs = count_costs(model, *bound, wanted);
  if (missing_costs(costs) >= missing_costs(report.costs)) return;
  if (costs.total.macs != report.costs.total.macs) report.formula.clear();
  report.costs = std::move(costs);
  report.costs.assumed = std::move(assumed);
  shapes = *bound;
}

std::vector<CostRow> operator_cost_rows(const schema::Model& model, const Costs& costs, const Timing* timing) {
  IdVector<OperatorId, double> times(model.operators().size());
  for (const NodeId id : timing == nullptr ? IdRange<NodeId>{} : model.nodes())
    times[model.operator_id(id)] += timing->own_ms[id];
  std::vector<CostRow> rows;
  for (const OperatorId id : model.operators()) {
    const OperatorCost& sum = costs.operators[id];
    // The nodes inside a function stand for its calls.
    if ((sum.nodes == 0 || exists(model.op(id).function)) && sum.cost == Cost{} && times[id] == 0) continue;
    rows.push_back({model.op(id).full_name(), sum.cost, sum.output_bytes, sum.nodes});
    rows.back().time_ms = times[id];
  }
  std::ranges::stable_sort(rows, std::greater{}, [](const CostRow& row) {
    return std::tuple{row.cost.macs, row.cost.parameters, row.output_bytes, row.count};
  });
  return rows;
}

std::vector<CostRow> node_cost_rows(const schema::Model& model, const Costs& costs, const Timing* timing) {
  std::vector<CostRow> rows;
  rows.reserve(model.graph().nodes.size() + 1);
  for (const NodeId id : model.graph().nodes) {
    const std::string_view name = model.node(id).name;
    rows.push_back({name.empty() ? concat(model.op(id).name, " #", to_index(id)) : std::string{name}, costs.nodes[id],
                    costs.memory.output_bytes[id], 1, id});
    if (timing != nullptr) rows.back().time_ms = timing->ms[id];
  }
  return rows;
}

TimeReport time_report(const schema::Model& model, const Shapes& shapes, const CostReport& report, Timing timing) {
  TimeReport times{std::move(timing)};
  times.layers = slowest_layers(model, shapes, times.timing);
  if (report.grouping == CostGrouping::op)
    times.blocks = slowest_blocks(cost::block_rows(model, shapes, report.costs, 1, &times.timing));
  return times;
}

}  // namespace

Result<CostReport> report_cost(const schema::Model& model, const ShapeOptions& options, CostGrouping grouping,
                               std::uint32_t depth, const std::optional<schema::Profile>& profile) {
  Result<Shapes> shapes = infer_shapes(model, options);
  if (!shapes) return shapes.error();
  CostOptions wanted{.formula = true, .memory = true, .hidden_owners = grouping != CostGrouping::block};
  CostReport report{grouping, count_costs(model, *shapes, wanted), {}, {}};
  if (const Dim formula = std::exchange(report.costs.formula, Dim{}); formula.is_symbolic())
    report.formula = to_string(formula);
  for (const Contradiction& found : shapes->contradictions()) {
    if (fails_every_run(found)) report.failing.push_back({found.node, found.message});
  }
  wanted.formula = false;
  if (lacks_shapes(report.costs)) count_with_bound_inputs(model, *shapes, options, wanted, report);

  if (profile) {
    Result<Timing> timing = join_profile(model, report.costs, *profile);
    if (!timing) return timing.error();
    report.times = time_report(model, *shapes, report, *std::move(timing));
  }
  const Timing* const timing = profile ? &report.times->timing : nullptr;
  switch (grouping) {
    case CostGrouping::op: report.rows = operator_cost_rows(model, report.costs, timing); break;
    case CostGrouping::block: report.rows = cost::block_rows(model, *shapes, report.costs, depth, timing); break;
    case CostGrouping::node: report.rows = node_cost_rows(model, report.costs, timing); break;
  }
  if (profile && grouping != CostGrouping::block)
    std::ranges::stable_sort(report.rows, std::greater{}, &CostRow::time_ms);
  if (report.costs.returned != Cost{}) report.rows.push_back({"(weights as outputs)", report.costs.returned});
  if (report.costs.unused != Cost{}) report.rows.push_back({"(unused weights)", report.costs.unused});
  return report;
}

}  // namespace onnxlens::analysis
