#include "vertex_costs.hpp"

#include <algorithm>
#include <onnxlens/analysis/flow.hpp>
#include <onnxlens/schema/weights.hpp>
#include <unordered_map>

#include "amount.hpp"

namespace onnxlens::analysis::cost {
namespace {

class VertexCounter {
 public:
  VertexCounter(const Network& network, const Costs& costs)
      : network_(network),
        graph_(network.graph()),
        model_(network.model()),
        wiring_(model_.wiring()),
        costs_(costs),
        size_(network.shapes(), false) {
    for (const GraphId graph : model_.graphs()) {
      if (exists(model_.graph(graph).owner) || graph == main_graph) continue;
      const std::span<const ValueId> inputs = wiring_.inputs(graph);
      for (std::size_t at = 0; at < inputs.size(); ++at) arguments_[inputs[at]] = at;
    }
  }

  IdVector<VertexId, VertexCost> count() {
    IdVector<ScopeId, std::uint64_t> runs;
    for (const ScopeId id : graph_.scopes()) {
      const VertexId holder = graph_.scope(id).holder;
      runs.push_back(exists(holder) ? wire::saturating_mul(runs[graph_[holder].scope], iterations(holder)) : 1);
    }
    IdVector<VertexId, VertexCost> result(graph_.vertices().size());
    for (const VertexId id : graph_.vertices()) {
      if (!exists(graph_[id].node)) continue;
      const bool in_function = exists(model_.graph(graph_.scope(graph_[id].scope).graph).function);
      result[id] = in_function ? in_call(id) : outside_calls(id);
      result[id].cost.macs = wire::saturating_mul(result[id].cost.macs, runs[graph_[id].scope]);
    }
    return result;
  }

 private:
  /// A value, and the scope that it is seen from.
  using Seen = std::pair<ValueId, ScopeId>;

  static std::uint64_t whole(double number) {
    return number < 0x1p64 ? static_cast<std::uint64_t>(number) : UINT64_MAX;
  }

  std::uint64_t iterations(VertexId holder) {
    if (graph_[holder].role != Role::loop) return 1;
    const Amount times = size_(network_.shapes_around(holder).iterations(graph_[holder].node));
    return times.gap ? 1 : times.number;
  }

  [[nodiscard]] VertexCost outside_calls(VertexId id) const {
    VertexCost own{costs_.nodes[graph_[id].node], costs_.memory.output_bytes[graph_[id].node]};
    for (const Mark& mark : graph_.marks(id)) own.cost += {.weight_bytes = costs_.nodes[mark.node].weight_bytes};
    return own;
  }

  /// Only the network tells the calls of a function apart.
  VertexCost in_call(VertexId id) {
    const Work& work = network_.work(id);
    VertexCost own{{whole(work.parameters), stored_bytes_behind(id), whole(work.macs)}};
    for (const ValueId output : wiring_.outputs(graph_[id].node))
      own.output_bytes = wire::saturating_add(own.output_bytes, size_.bytes(network_.fact(id, output)).value_or(0));
    return own;
  }

  /// Of the weights that reach a vertex through hidden nodes and through the arguments of calls.
  [[nodiscard]] std::uint64_t stored_bytes_behind(VertexId id) const {
    constexpr std::size_t most_steps = 64;
    const NodeId node = graph_[id].node;
    std::vector<Seen> seen;
    const auto visit = [&](ValueId value, ScopeId scope) {
      if (exists(value) && seen.size() < most_steps && std::ranges::find(seen, Seen{value, scope}) == seen.end())
        seen.emplace_back(value, scope);
    };
    const std::span<const ValueId> inputs = wiring_.inputs(node);
    for (std::uint32_t port = 0; port < std::min(inputs.size(), most_steps); ++port) {
      if (graph_.use_at(id, port) == nullptr) visit(inputs[port], graph_[id].scope);
    }
    std::uint64_t bytes = 0;
    for (std::size_t at = 0; at < seen.size(); ++at) {
      const auto [value, scope] = seen[at];
      const NodeId producer = wiring_.value(value).producer;
      const bool is_leaf = !exists(producer) || network_.roles()[producer] == Role::constant;
      if (const TensorId weight = is_leaf ? stored_origin(model_, network_.roles(), value) : no<TensorId>;
          exists(weight)) {
        bytes = wire::saturating_add(bytes, schema::describe_weight(model_, weight).bytes);
      } else if (const auto argument = arguments_.find(value); argument != arguments_.end()) {
        const VertexId call = call_around(scope);
        if (exists(call)) visit(wiring_.input(graph_[call].node, argument->second), graph_[call].scope);
      } else if (exists(producer) && network_.roles()[producer] != Role::shape) {
        const std::span<const ValueId> sources = wiring_.inputs(producer);
        for (const ValueId source : sources.first(std::min(sources.size(), most_steps))) visit(source, scope);
      }
    }
    return bytes;
  }

  [[nodiscard]] VertexId call_around(ScopeId scope) const {
    while (exists(model_.graph(graph_.scope(scope).graph).owner)) scope = graph_[graph_.scope(scope).holder].scope;
    return graph_.scope(scope).holder;
  }

  const Network& network_;
  const DataGraph& graph_;
  const schema::Model& model_;
  const schema::Wiring& wiring_;
  const Costs& costs_;
  Sizer size_;
  std::unordered_map<ValueId, std::size_t> arguments_;  // The inputs of functions, with their positions.
};

}  // namespace

IdVector<VertexId, VertexCost> vertex_costs(const Network& network, const Costs& costs) {
  return VertexCounter{network, costs}.count();
}

}  // namespace onnxlens::analysis::cost
