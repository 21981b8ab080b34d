#pragma once

#include <onnxlens/analysis/conversion.hpp>
#include <onnxlens/export/output.hpp>

namespace onnxlens::exporter {

/// A comparison with the two models that it is about.
struct ConversionReport {
  const schema::Model& source;
  const schema::Model& converted;
  const analysis::Conversion& conversion;

  /// Nodes that fared alike print once, unless `all` is set.
  void write_text(Output& output, bool all = false) const;
  /// The members of `diff`, and each node's layers.
  void write_json(Output& output) const;
};

}  // namespace onnxlens::exporter
