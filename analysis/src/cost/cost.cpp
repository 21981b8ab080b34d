#include "../dialect.hpp"
#include "context.hpp"

namespace onnxlens::analysis {

cost::Rules::Rules(const schema::Model& model, const Shapes& shapes) : model_(model) {
  for (const OperatorId id : model.operators())
    rules_.push_back(dialect_of(model).cost_rules(model.op(id), role_of(model.op(id))));
  for (const OperatorId id : shapes.unknown_operators()) {
    if (role_of(model.op(id)) == Role::other) rules_[id].macs = no_rule;
  }
}

Cost& Cost::operator+=(const Cost& other) {
  parameters = wire::saturating_add(parameters, other.parameters);
  weight_bytes = wire::saturating_add(weight_bytes, other.weight_bytes);
  macs = wire::saturating_add(macs, other.macs);
  return *this;
}

std::uint64_t Costs::macs_in(ShapeScope scope, NodeId node) const {
  const auto found = macs_by_call.find({scope.identity(), node});
  return found == macs_by_call.end() ? 0 : found->second;
}

Costs count_costs(const schema::Model& model, const Shapes& shapes, const CostOptions& options) {
  const cost::Context context{model, shapes, options};
  Costs costs;
  costs.nodes.resize(model.nodes().size());
  costs.operators.resize(model.operators().size());
  cost::count_weights(context, costs);
  cost::count_work(context, costs);
  costs.total = costs.unused;
  costs.total += costs.returned;
  for (const NodeId node : model.graph().nodes) costs.total += costs.nodes[node];
  return costs;
}

}  // namespace onnxlens::analysis
