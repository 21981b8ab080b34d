#pragma once

#include <onnxlens/analysis/cost_report.hpp>
#include <onnxlens/export/output.hpp>

namespace onnxlens::exporter {

/// "op", "block" or "node".
Result<analysis::CostGrouping> cost_grouping_named(std::string_view word);

/// The totals, a table with a bar for each row's share, and what could not be counted.
void write_cost_text(Output& output, const schema::Model& model, const analysis::CostReport& report);
void write_cost_json(Output& output, const schema::Model& model, const analysis::CostReport& report);

}  // namespace onnxlens::exporter
