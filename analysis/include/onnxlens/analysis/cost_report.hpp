#pragma once

#include <cstdint>
#include <onnxlens/analysis/cost.hpp>
#include <string>
#include <vector>

namespace onnxlens::analysis {

enum class CostGrouping : std::uint8_t { op, block, node };

/// The rows at depth 0 add up to the total.
struct CostRow {
  std::string name;  ///< As the model has it.
  Cost cost{};
  std::uint64_t output_bytes = 0;
  std::uint64_t count = 0;   ///< Of nodes.
  NodeId node = no<NodeId>;  ///< For a row of one node.
  std::uint32_t depth = 0;   ///< A block is a part of the last row before it with a lower depth.
  std::uint32_t repeat = 1;  ///< The copies of a block, which the numbers all include.
  std::string module{};      ///< The exporter's name for a block.
};

struct CostReport {
  CostGrouping grouping = CostGrouping::op;
  Costs costs;                ///< Its `formula` is unknown.
  std::string formula;        ///< Of `macs`; empty if that is a plain number, or no formula is known.
  std::vector<CostRow> rows;  ///< Operators by falling cost; blocks and nodes in the model's order.
};

/// `depth` is the number of levels of blocks. It fails as `infer_shapes` does.
Result<CostReport> report_cost(const schema::Model& model, const ShapeOptions& options, CostGrouping grouping,
                               std::uint32_t depth = 3);

}  // namespace onnxlens::analysis
