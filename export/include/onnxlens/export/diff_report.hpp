#pragma once

#include <onnxlens/analysis/diff.hpp>
#include <onnxlens/export/output.hpp>
#include <string>

namespace onnxlens::exporter {

/// A diff with the two models that it is about.
struct DiffReport {
  const schema::Model& before;
  const schema::Model& after;
  const analysis::Diff& diff;

  /// What happened, in `printable` words that leave out the name of the node or weight, so that the
  /// same change in several layers reads the same.
  [[nodiscard]] std::string describe(const analysis::Change& change) const;

  /// Equal changes print once. Unless `all` is set, long lists of nodes and names are cut.
  void write_text(Output& output, bool all = false) const;
  /// Each change on its own.
  void write_json(Output& output) const;
};

}  // namespace onnxlens::exporter
