#pragma once

#include <onnxlens/analysis/timing.hpp>
#include <onnxlens/export/diagram.hpp>

namespace onnxlens::exporter::drawing {

/// Gives each box the time of its nodes, as a number and in words. The subtitle says what no box holds.
void add_times(Diagram& diagram, const schema::Model& model, const analysis::Timing& timing);

}  // namespace onnxlens::exporter::drawing
