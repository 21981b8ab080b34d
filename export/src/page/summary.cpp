#include <onnxlens/analysis/cost.hpp>
#include <onnxlens/analysis/lint.hpp>
#include <onnxlens/export/model_json.hpp>
#include <onnxlens/export/text.hpp>

#include "../report/header_words.hpp"
#include "catalog.hpp"
#include "parts.hpp"
#include "rows.hpp"

namespace onnxlens::exporter::viewer {
namespace {

void add_costs(std::string& table, const analysis::Costs& costs) {
  add_row(table, "Parameters", with_commas(costs.total.parameters));
  add_row(table, "Weights", short_bytes(costs.total.weight_bytes));
  if (costs.total.macs == 0) return;
  add_row(table, "MACs",
          concat(costs.gaps.empty() ? "" : "at least ", short_count(static_cast<double>(costs.total.macs))));
  const std::string assumed =
      join(costs.assumed, ", ", [](const analysis::DimBinding& dim) { return concat(dim.name, '=', dim.size); });
  add_row(table, "Counted at", shortened(assumed, 300));
}

std::string summary_table(const analysis::Network& network, const PageOptions& options) {
  const schema::Model& model = network.model();
  const schema::Header& header = model.header();
  std::string table;
  add_row(table, "Format", concat(header.format_title, header.ir_version ? concat(", IR ", *header.ir_version) : ""));
  if (!header.producer_name.empty())
    add_row(table, "Producer", shortened(concat(header.producer_name, ' ', header.producer_version), 200));
  add_row(table, "Opsets", shortened(opsets_text(header), 600));
  add_row(table, "Nodes", with_commas(model.nodes().size()));
  add_costs(table, count_costs(model, network.shapes()));
  if (options.diagram.timing) add_row(table, "Measured", short_time(options.diagram.timing->total_ms));
  if (header.missing_bytes > 0) add_row(table, "File", "cut short");
  add_row(table, "Description", shortened(header.doc, 2000));
  for (const schema::Property& property : header.metadata)
    add_row(table, shortened(property.key, 80), shortened(property.value, 600));
  return table;
}

void write_finding(JsonWriter& json, const schema::Model& model, const analysis::Finding& finding) {
  json.field("severity", to_string(finding.kind->severity));
  json.field("code", finding.kind->code);
  json.field("message", printable(finding.message));
  json.field("advice", finding.kind->advice);
  json.key("nodes").array([&] {
    for (const NodeId node : finding.nodes) json.value(to_index(node));
  });
  json.key("values").array([&] {
    for (const std::string& name : finding.tensors) {
      if (const ValueId value = model.wiring().find(name); exists(value)) json.value(to_index(value));
    }
  });
}

}  // namespace

void write_summary(JsonWriter& json, const analysis::Network& network, const PageOptions& options) {
  std::string table = summary_table(network, options);
  const Result<analysis::Findings> findings = analysis::lint(network.model(), network.shapes(), {.max_per_code = 10});
  if (!findings) add_row(table, "Lint", printable(findings.error().message()));
  json.field("summary", table);
  json.key("findings").array([&] {
    if (!findings) return;
    for (const analysis::Finding& finding : findings->list)
      json.object([&] { write_finding(json, network.model(), finding); });
  });
}

}  // namespace onnxlens::exporter::viewer
