#include "slowest.hpp"

#include <algorithm>
#include <onnxlens/analysis/roles.hpp>

namespace onnxlens::analysis {
namespace {

constexpr std::size_t most_slow_entries = 10;

}  // namespace

std::vector<SlowLayer> slowest_layers(const schema::Model& model, const Shapes& shapes, const Timing& timing) {
  std::vector<NodeId> nodes{model.nodes().begin(), model.nodes().end()};
  std::erase_if(nodes, [&](NodeId node) { return timing.own_ms[node] <= 0; });
  std::ranges::stable_sort(nodes, std::greater{}, [&](NodeId node) { return timing.own_ms[node]; });
  nodes.resize(std::min(nodes.size(), most_slow_entries));

  std::vector<SlowLayer> layers;
  for (const NodeId node : nodes) {
    const auto shape_of = [&](ValueId value) {
      return shapes[value].shape.is_known() ? to_string(shapes[value].shape) : "";
    };
    const Family family = family_of(role_of(model.op(node)));
    const bool has_weight = family == Family::convolution || family == Family::linear;
    layers.push_back({node, timing.own_ms[node], has_weight ? shape_of(model.wiring().input(node, 1)) : "",
                      shape_of(model.wiring().output(node))});
  }
  for (std::size_t row = 0; row < timing.profile.rows.size(); ++row) {
    for (const NodeId node : timing.nodes_of_rows[row]) {
      const auto layer = std::ranges::find(layers, node, &SlowLayer::node);
      if (layer != layers.end() && timing.profile.rows[row].ms > 0) layer->kernel = timing.profile.rows[row].kernel;
    }
  }
  return layers;
}

std::vector<CostRow> slowest_blocks(std::vector<CostRow> rows) {
  std::erase_if(rows, [](const CostRow& row) { return row.time_ms <= 0; });
  std::ranges::stable_sort(rows, std::greater{}, &CostRow::time_ms);
  rows.resize(std::min(rows.size(), most_slow_entries));
  return rows;
}

}  // namespace onnxlens::analysis
