#pragma once

#include <onnxlens/export/json.hpp>
#include <onnxlens/export/output.hpp>
#include <onnxlens/schema/weights.hpp>
#include <span>

// The list of weights. It reads no elements.
namespace onnxlens::exporter {

/// A table, and a line of totals.
void write_weight_list_text(Output& output, const schema::Model& model, std::span<const TensorId> weights);
void write_weight_list_json(Output& output, const schema::Model& model, std::span<const TensorId> weights);

/// The members of a weight's open object: `name`, `dtype`, `shape`, `bytes` and where it is stored.
void write_weight_members(JsonWriter& json, const schema::Model& model, const schema::Weight& weight);

}  // namespace onnxlens::exporter
