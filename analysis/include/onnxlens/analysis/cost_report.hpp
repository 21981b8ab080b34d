#pragma once

#include <cstdint>
#include <onnxlens/analysis/cost.hpp>
#include <onnxlens/analysis/timing.hpp>
#include <optional>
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
  double time_ms = 0;        ///< With a profile. The rows at depth 0 add up to its matched time.
};

struct SlowLayer {
  NodeId node;
  double ms = 0;               ///< Without its bodies.
  std::string weight_shape{};  ///< Of a convolution or product. Empty if unknown, as is the next.
  std::string output_shape{};
  std::string kernel{};
};

/// What a profile adds. Both lists have the slowest few, the slowest first.
struct TimeReport {
  Timing timing;
  std::vector<SlowLayer> layers{};
  std::vector<CostRow> blocks{};  ///< Outermost ones, for a report by operator.
};

/// A node that always runs, and cannot on the shapes that reach it.
struct FailingNode {
  NodeId node;
  std::string message;  ///< That of its `Contradiction`.
};

struct CostReport {
  CostGrouping grouping = CostGrouping::op;
  Costs costs;                        ///< Its `formula` is unknown.
  std::string formula;                ///< Of `macs`; empty if that is a plain number, or no formula is known.
  std::vector<CostRow> rows;          ///< Operators by falling cost; blocks and nodes in the model's order.
  std::optional<TimeReport> times{};  ///< With it, operators and nodes stand by falling time.
  std::vector<FailingNode> failing{};
};

/// `depth` is the number of levels of blocks. It fails as `infer_shapes` and `join_profile` do.
Result<CostReport> report_cost(const schema::Model& model, const ShapeOptions& options, CostGrouping grouping,
                               std::uint32_t depth = 3, const std::optional<schema::Profile>& profile = {});

}  // namespace onnxlens::analysis
