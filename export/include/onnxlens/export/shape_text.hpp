#pragma once

#include <onnxlens/analysis/shapes.hpp>
#include <onnxlens/export/json.hpp>

// Inferred shapes in JSON. For people, pass `analysis::to_string` of a shape or fact to `printable`.
namespace onnxlens::exporter {

/// An integer, a string or null.
void write_dim(JsonWriter& json, analysis::Dim dim);
/// An array of dimensions, or null for an unknown rank.
void write_shape(JsonWriter& json, analysis::DimList shape);
/// The members "dtype" and "shape" of the open object, and "type" for what is not a dense tensor.
void write_fact_fields(JsonWriter& json, const analysis::Fact& fact);
/// An object of just those, for `JsonWriter::encoded`.
std::string fact_json(const analysis::Fact& fact);

}  // namespace onnxlens::exporter
