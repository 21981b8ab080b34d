#pragma once

#include <onnxlens/analysis/summary.hpp>
#include <onnxlens/export/output.hpp>
#include <onnxlens/schema/model.hpp>
#include <string_view>

namespace onnxlens::exporter {

/// What `info` prints.
struct SummaryReport {
  std::string_view file;
  const schema::Model& model;
  const analysis::Summary& summary;
  /// False keeps text to about one screen: it folds similar names and cuts long lists and values.
  bool complete = false;

  void write_text(Output& output) const;
  /// It folds names as text does, and cuts no list.
  void write_markdown(Output& output) const;
  /// Always complete.
  void write_json(Output& output) const;
};

}  // namespace onnxlens::exporter
