#include "block_rows.hpp"

#include <algorithm>
#include <onnxlens/analysis/block_names.hpp>
#include <onnxlens/analysis/blocks.hpp>
#include <onnxlens/wire/checked.hpp>

#include "vertex_costs.hpp"

namespace onnxlens::analysis::cost {
namespace {

/// Blocks that one row stands for: the same part of each copy of a repeat.
using Copies = std::vector<BlockId>;

class BlockRows {
 public:
  BlockRows(const schema::Model& model, const Shapes& shapes, const Costs& costs, std::uint32_t depth,
            const Timing* timing)
      : network_(model, shapes),
        blocks_(network_),
        costs_(vertex_costs(network_, costs)),
        timing_(timing),
        deepest_(depth) {}

  std::vector<CostRow> take() {
    add_children({blocks_.root()}, 0);
    return std::move(rows_);
  }

 private:
  void add_cost(BlockId id, CostRow& row) const {
    const Block& block = blocks_[id];
    if (block.kind != BlockKind::op) {
      for (const BlockId child : block.children) add_cost(child, row);
      return;
    }
    row.cost += costs_[block.lead].cost;
    row.output_bytes = wire::saturating_add(row.output_bytes, costs_[block.lead].output_bytes);
    row.time_ms += time_of(network_.graph()[block.lead].node);
    for (const Mark& mark : network_.graph().marks(block.lead)) row.time_ms += time_of(mark.node);
  }

  [[nodiscard]] double time_of(NodeId node) const { return timing_ == nullptr ? 0 : timing_->ms[node]; }

  void add_children(const Copies& parents, std::uint32_t depth) {
    const std::size_t count = blocks_[parents[0]].children.size();
    if (!std::ranges::all_of(parents, [&](BlockId id) { return blocks_[id].children.size() == count; })) return;
    for (std::size_t at = 0; at < count; ++at) {
      Copies children;
      for (const BlockId parent : parents) children.push_back(blocks_[parent].children[at]);
      add(children, depth);
    }
  }

  void add(const Copies& copies, std::uint32_t depth) {
    const Block& block = blocks_[copies[0]];
    if (block.kind == BlockKind::similar) return add_children(copies, depth);
    CostRow row{.name = block_label(blocks_, copies[0]),
                .depth = depth,
                .module = std::string{module_label(blocks_, copies[0])}};
    for (const BlockId id : copies) {
      add_cost(id, row);
      row.count += blocks_[id].operators;
    }
    if (row.cost.macs == 0 && row.cost.parameters == 0 && row.time_ms == 0) return;
    if (row.module == row.name) row.module.clear();
    Copies opened = copies;
    if (block.kind == BlockKind::repeat) {
      row.repeat = static_cast<std::uint32_t>(block.children.size());
      opened.clear();
      for (const BlockId id : copies)
        opened.insert(opened.end(), blocks_[id].children.begin(), blocks_[id].children.end());
    }
    rows_.push_back(std::move(row));
    if (depth + 1 < deepest_ && blocks_[opened[0]].kind != BlockKind::fused) add_children(opened, depth + 1);
  }

  Network network_;
  Blocks blocks_;
  IdVector<VertexId, VertexCost> costs_;
  const Timing* timing_;
  std::uint32_t deepest_;
  std::vector<CostRow> rows_;
};

}  // namespace

std::vector<CostRow> block_rows(const schema::Model& model, const Shapes& shapes, const Costs& costs,
                                std::uint32_t depth, const Timing* timing) {
  std::vector<CostRow> rows = BlockRows{model, shapes, costs, depth, timing}.take();
  Cost listed = costs.unused;
  listed += costs.returned;
  double unlisted_ms = timing == nullptr ? 0 : timing->matched_ms;
  for (const CostRow& row : rows) {
    if (row.depth == 0) listed += row.cost;
    if (row.depth == 0) unlisted_ms -= row.time_ms;
  }
  const auto rest = [&](std::uint64_t Cost::*member) {
    return costs.total.*member - std::min(costs.total.*member, listed.*member);
  };
  const Cost others{rest(&Cost::parameters), rest(&Cost::weight_bytes), rest(&Cost::macs)};
  if (timing != nullptr && unlisted_ms < 1e-12 * timing->matched_ms) unlisted_ms = 0;  // Only rounding.
  if (others != Cost{} || unlisted_ms > 0)
    rows.push_back({.name = "(other nodes)", .cost = others, .time_ms = unlisted_ms});
  return rows;
}

}  // namespace onnxlens::analysis::cost
