#pragma once

#include <onnxlens/analysis/cost_report.hpp>

namespace onnxlens::analysis::cost {

/// The tree of blocks, parents first and `depth` levels deep, without those that cost nothing.
std::vector<CostRow> block_rows(const schema::Model& model, const Shapes& shapes, const Costs& costs,
                                std::uint32_t depth, const Timing* timing);

}  // namespace onnxlens::analysis::cost
