#pragma once

#include <onnxlens/analysis/cost.hpp>
#include <onnxlens/analysis/flow.hpp>

#include "rules.hpp"

namespace onnxlens::analysis::cost {

/// What the steps of `count_costs` share.
struct Context {
  const schema::Model& model;
  const Shapes& shapes;
  const CostOptions& options;
  const schema::Wiring& wiring = model.wiring();
  Roles roles{model};
  Flow flow{model, roles};
  Rules rules{model, shapes};
};

/// Gives each weight to a node, and to the nodes that hold or call the graph of that node.
void count_weights(const Context& context, Costs& costs);

/// Counts what running the model takes: multiply-accumulates and, if asked for, memory.
void count_work(const Context& context, Costs& costs);

}  // namespace onnxlens::analysis::cost
