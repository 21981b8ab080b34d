#include <array>
#include <onnxlens/export/cost_report.hpp>
#include <onnxlens/export/describe.hpp>
#include <onnxlens/export/json.hpp>
#include <onnxlens/export/table.hpp>
#include <onnxlens/export/text.hpp>
#include <onnxlens/wire/choice.hpp>
#include <onnxlens/wire/first_few.hpp>

#include "cost_rows.hpp"
#include "timing.hpp"

namespace onnxlens::exporter {
namespace {

using analysis::CostGrouping;
using analysis::CostReport;
using analysis::CostRow;

struct GapWords {
  std::string_view code;
  std::string_view reason;
};

const GapWords& words_for(analysis::GapKind kind) {
  static constexpr std::array<GapWords, 4> words{{
      {"no-rule", "there is no rule for the operator"},
      {"unknown-shape", "a shape is not known"},
      {"depends-on-data", "a shape depends on the data"},
      {"unknown-iterations", "counted as one iteration, since their number is not known"},
  }};
  return words[static_cast<std::size_t>(kind)];
}

std::string count_text(std::uint64_t count) {
  return count < 1000 ? concat(count) : concat(short_count(static_cast<double>(count)), "  (", with_commas(count), ')');
}

std::string assumptions_text(std::span<const analysis::DimBinding> assumed) {
  const auto binding = [](const analysis::DimBinding& each) {
    return concat(shortened(each.name, 40), '=', each.size);
  };
  return first_few(assumed, assumed.size(), 6, binding) + "  (set with --dim or --shape)";
}

std::string peak_text(const schema::Model& model, const analysis::ActivationMemory& memory) {
  std::string text = concat(memory.unknown_values != 0 ? "at least " : "", short_bytes(memory.peak_bytes));
  if (exists(memory.peak_node)) {
    append(text, "  at ", shortened(model.op(memory.peak_node).name, 40), " #", node_place(model, memory.peak_node));
  }
  if (memory.unknown_values != 0) append(text, "; ", counted(memory.unknown_values, "value"), " of unknown size");
  return text;
}

std::string failing_text(const schema::Model& model, std::span<const analysis::FailingNode> failing) {
  const auto& [node, message] = failing.front();
  return concat(shortened(model.op(node).name, 40), " #", node_place(model, node), ": ", shortened(message, 200),
                failing.size() > 1 ? concat("; `shapes` lists ", failing.size() - 1, " more") : "");
}

void write_cost_totals(Output& output, const schema::Model& model, const CostReport& report) {
  constexpr std::size_t short_formula = 110;
  const analysis::Costs& costs = report.costs;
  Table totals{{{""}, {""}}};
  totals.add({"Parameters", count_text(costs.total.parameters)});
  totals.add({"Weights", short_bytes(costs.total.weight_bytes)});
  totals.add({"Multiply-accumulates", concat(costs.gaps.empty() ? "" : "at least ", count_text(costs.total.macs))});
  if (!report.formula.empty() && report.formula.size() <= short_formula) totals.add({"", "= " + report.formula});
  totals.add({"Peak activations", peak_text(model, costs.memory)});
  if (!costs.assumed.empty()) totals.add({"Assuming", assumptions_text(costs.assumed)});
  if (!report.failing.empty()) totals.add({"Cannot run", failing_text(model, report.failing)});
  if (report.times) add_time_totals(totals, report.times->timing);
  totals.write_text(output);
}

void write_cost_rows(Output& output, const schema::Model& model, const CostReport& report) {
  constexpr Align right = Align::right;
  const bool by_macs = report.costs.total.macs != 0;
  const auto measure = [&](const analysis::Cost& cost) {
    return static_cast<double>(by_macs ? cost.macs : cost.weight_bytes);
  };
  const auto count = [](std::uint64_t number) { return number == 0 ? "" : short_count(static_cast<double>(number)); };
  const auto bytes = [](std::uint64_t number) { return number == 0 ? "" : short_bytes(number); };
  Table table{{{"#", right},
               {title_of_rows(report.grouping)},
               {report.grouping == CostGrouping::block ? "Module" : "Operator"},
               {"Nodes", right},
               {"Parameters", right},
               {"Weights", right},
               {"Outputs", right},
               {"MACs", right},
               {"Share", right},
               {by_macs ? "" : "of weights"}}};
  const double total = measure(report.costs.total);
  std::uint64_t costless = 0;
  for (const CostRow& row : report.rows) {
    const bool is_node = report.grouping == CostGrouping::node && exists(row.node);
    // A constant operand of a few bytes does not make a node worth a line.
    if (report.grouping != CostGrouping::op && row.cost.macs == 0 && row.cost.parameters == 0) {
      costless += is_node ? 1 : 0;
      continue;
    }
    const double part = measure(row.cost);
    table.add({is_node ? node_place(model, row.node) : "", cost_row_label(row, 64),
               is_node ? shortened(model.op(row.node).name, 32) : shortened(row.module, 32),
               is_node || row.count == 0 ? "" : with_commas(row.count), count(row.cost.parameters),
               bytes(row.cost.weight_bytes), bytes(row.output_bytes), count(row.cost.macs),
               part == 0 ? "" : percentage(part, total), part == 0 ? "" : share_bar(part / total, 20)});
  }
  if (!table.empty()) output.write('\n');
  table.write_text(output);
  if (costless != 0)
    output.write("\nNot listed: ", counted(costless, "node"), " without parameters or multiply-accumulates.\n");
}

void write_cost_members(JsonWriter& json, const analysis::Cost& cost) {
  json.field("parameters", cost.parameters);
  json.field("macs", cost.macs);
  json.field("weight_bytes", cost.weight_bytes);
}

void write_cost_row(JsonWriter& json, const schema::Model& model, const CostReport& report, const CostRow& row) {
  json.field("name", row.name);
  if (exists(row.node)) {
    json.key("node").node(model, row.node);
    json.field("op", model.op(row.node).full_name());
  } else {
    json.field("nodes", row.count);
  }
  if (report.grouping == CostGrouping::block) json.field("repeat", row.repeat);
  if (!row.module.empty()) json.field("module", row.module);
  write_cost_members(json, row.cost);
  json.field("output_bytes", row.output_bytes);
  if (report.times) write_time_members(json, row.time_ms, row.cost.macs);
}

/// Takes the rows of one depth from the front of `rows`, each with its parts inside it.
void write_cost_level(JsonWriter& json, const schema::Model& model, const CostReport& report,
                      std::span<const CostRow>& rows, std::uint32_t depth) {
  json.array([&] {
    while (!rows.empty() && rows[0].depth == depth) {
      json.object([&] {
        write_cost_row(json, model, report, rows[0]);
        rows = rows.subspan(1);
        if (!rows.empty() && rows[0].depth > depth) write_cost_level(json.key("rows"), model, report, rows, depth + 1);
      });
    }
  });
}

void write_cost_gap(JsonWriter& json, const schema::Model& model, const analysis::CostGap& gap) {
  json.field("op", model.op(gap.op).full_name());
  json.field("reason", words_for(gap.kind).code);
  json.key("nodes").array([&] {
    for (const NodeId node : gap.nodes) json.node(model, node);
  });
}

}  // namespace

Result<analysis::CostGrouping> cost_grouping_named(std::string_view word) {
  using Grouping = analysis::CostGrouping;
  return choose<Grouping>("a row", word, {{"op", Grouping::op}, {"block", Grouping::block}, {"node", Grouping::node}});
}

void write_cost_text(Output& output, const schema::Model& model, const CostReport& report) {
  write_cost_totals(output, model, report);
  (report.times ? write_time_tables : write_cost_rows)(output, model, report);
  Table gaps{{{""}, {"", Align::right}, {""}}};
  for (const analysis::CostGap& gap : report.costs.gaps) {
    gaps.add({shortened(model.op(gap.op).full_name(), 64), counted(gap.nodes.size(), "node"),
              std::string{words_for(gap.kind).reason}});
  }
  if (!gaps.empty()) output.write("\nNot counted\n");
  gaps.write_text(output, "  ");
}

void write_cost_json(Output& output, const schema::Model& model, const CostReport& report) {
  const analysis::Costs& costs = report.costs;
  JsonWriter json{output};
  json.object([&] {
    write_cost_members(json, costs.total);
    if (!report.formula.empty()) json.field("macs_formula", report.formula);
    json.field("peak_activation_bytes", costs.memory.peak_bytes);
    json.key("peak_node");
    exists(costs.memory.peak_node) ? json.node(model, costs.memory.peak_node) : json.null();
    json.field("values_of_unknown_size", costs.memory.unknown_values);
    json.key("assumed").object([&] {
      for (const analysis::DimBinding& each : costs.assumed) json.field(each.name, each.size);
    });
    std::span<const CostRow> rows = report.rows;
    write_cost_level(json.key("rows"), model, report, rows, 0);
    if (report.times) write_profile_object(json.key("profile"), model, report);
    json.key("contradictions").array([&] {
      for (const analysis::FailingNode& each : report.failing) {
        json.object([&] {
          json.key("node").node(model, each.node);
          json.field("message", each.message);
        });
      }
    });
    json.key("uncosted").array([&] {
      for (const analysis::CostGap& gap : costs.gaps) json.object([&] { write_cost_gap(json, model, gap); });
    });
  });
}

}  // namespace onnxlens::exporter
