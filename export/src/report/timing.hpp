#pragma once

#include <onnxlens/analysis/cost_report.hpp>
#include <onnxlens/export/json.hpp>
#include <onnxlens/export/table.hpp>

// What a profile adds to the report of `cost`.
namespace onnxlens::exporter {

void add_time_totals(Table& totals, const analysis::Timing& timing);
/// In place of the table of costs.
void write_time_tables(Output& output, const schema::Model& model, const analysis::CostReport& report);

void write_time_members(JsonWriter& json, double ms, std::uint64_t macs);
void write_profile_object(JsonWriter& json, const schema::Model& model, const analysis::CostReport& report);

}  // namespace onnxlens::exporter
