#pragma once

#include <onnxlens/analysis/weight_stats.hpp>
#include <onnxlens/export/json.hpp>
#include <onnxlens/export/output.hpp>
#include <onnxlens/schema/weights.hpp>
#include <span>

namespace onnxlens::exporter {

/// A table, and a line of totals. The list reads no elements.
void write_weight_list_text(Output& output, const schema::Model& model, std::span<const TensorId> weights);
void write_weight_list_json(Output& output, const schema::Model& model, std::span<const TensorId> weights);

/// The members of a weight's open object: `name`, `dtype`, `shape`, `bytes` and where it is stored.
void write_weight_members(JsonWriter& json, const schema::Model& model, const schema::Weight& weight);

/// A table, the totals, and what stands out.
void write_statistics_text(Output& output, const schema::Model& model, const analysis::StatisticsReport& report);
void write_statistics_json(Output& output, const schema::Model& model, const analysis::StatisticsReport& report);

/// Row by row. Unless `all` is set, a large weight shows only its corners.
Status write_values_text(Output& output, const schema::Model& model, std::span<const TensorId> weights, bool all);
/// The list, with a flat array `values` for each weight. After an error, nothing was written.
Status write_values_json(Output& output, const schema::Model& model, std::span<const TensorId> weights);

/// Saves a weight as a .npy file. A type that numpy lacks is widened to `npy::storable_type`.
Status save_npy(const std::string& path, const schema::Model& model, TensorId weight);

}  // namespace onnxlens::exporter
