#pragma once

#include <onnxlens/analysis/blocks.hpp>
#include <onnxlens/analysis/network.hpp>
#include <onnxlens/export/json.hpp>
#include <onnxlens/export/page.hpp>

namespace onnxlens::exporter::viewer {

/// Every node and value of the model, for the search and the panel: the members `operators`, `graphs`, `nodes`,
/// `values`, `vertices`, `scopes` and `texts` of an open object.
void write_catalog(JsonWriter& json, const analysis::Network& network, const PageOptions& options);

/// The members `summary` and `findings` of an open object.
void write_summary(JsonWriter& json, const analysis::Network& network, const PageOptions& options);

/// The member `modules`: the exporter's path for each vertex.
void write_modules(JsonWriter& json, const analysis::Blocks& blocks);

}  // namespace onnxlens::exporter::viewer
