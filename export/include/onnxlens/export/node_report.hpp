#pragma once

#include <cstdint>
#include <onnxlens/analysis/node_search.hpp>
#include <onnxlens/analysis/shapes.hpp>
#include <onnxlens/export/output.hpp>
#include <onnxlens/schema/model.hpp>
#include <span>

namespace onnxlens::exporter {

/// What `nodes` prints. It shows no values from an external file.
struct NodeReport {
  static constexpr std::uint32_t usual_max_values = 1024;

  const schema::Model& model;
  analysis::ShapeScope shapes{};  ///< Of the main graph. If it is empty, no types or shapes are shown.
  /// In JSON, a tensor with more elements has no `values`.
  std::uint32_t max_values = usual_max_values;

  void write_text(Output& output, std::span<const NodeId> nodes) const;
  /// The main graph's nodes and the functions, with bodies inside the attributes that hold them.
  void write_json(Output& output) const;
  /// A flat list of nodes from any graph.
  void write_json(Output& output, std::span<const NodeId> nodes) const;
};

}  // namespace onnxlens::exporter
