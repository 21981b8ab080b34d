#pragma once

#include <onnxlens/export/diff_report.hpp>
#include <onnxlens/export/make_diagram.hpp>

namespace onnxlens::exporter {

/// An overview of the second model, with the blocks that hold a change open and the rest folded. Draw
/// it with `ColorBy::change`. `shapes` are those of the second model.
Result<Diagram> make_diff_diagram(const DiffReport& report, const analysis::Shapes& shapes,
                                  DiagramOptions options = {});

}  // namespace onnxlens::exporter
