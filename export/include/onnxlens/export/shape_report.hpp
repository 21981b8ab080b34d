#pragma once

#include <onnxlens/analysis/node_search.hpp>
#include <onnxlens/analysis/shapes.hpp>
#include <onnxlens/export/output.hpp>
#include <span>
#include <string>
#include <vector>

namespace onnxlens::exporter {

/// A tensor must pass each part that is set.
struct TensorFilter {
  std::vector<std::string> names{};      ///< `NamePattern`s.
  std::vector<std::string> operators{};  ///< Of its producer.
  bool only_dynamic = false;             ///< Its shape is not all constants.
  bool only_unknown = false;             ///< Its type, rank or a size is unknown.
};

/// What `shapes` prints.
struct ShapeReport {
  const schema::Model& model;
  const analysis::Shapes& shapes;

  /// Of the main graph and its bodies: inputs, initializers, then results in the file's order.
  [[nodiscard]] std::vector<ValueId> tensors(const TensorFilter& filter = {}) const;

  void write_text(Output& output, std::span<const ValueId> tensors) const;
  void write_json(Output& output, std::span<const ValueId> tensors) const;
  /// One line each on contradictions and on operators without a rule. They may quote the model.
  [[nodiscard]] std::vector<std::string> notes() const;
  /// One line on the first node that makes every run fail; empty if there is none.
  [[nodiscard]] std::string failure() const;
};

}  // namespace onnxlens::exporter
