#pragma once

#include <onnxlens/analysis/cost_report.hpp>

namespace onnxlens::analysis {

/// The slowest first.
std::vector<SlowLayer> slowest_layers(const schema::Model& model, const Shapes& shapes, const Timing& timing);

/// Of rows of blocks that do not overlap. The slowest first.
std::vector<CostRow> slowest_blocks(std::vector<CostRow> rows);

}  // namespace onnxlens::analysis
