#include <algorithm>
#include <map>

#include "../distinct.hpp"
#include "activations.hpp"
#include "context.hpp"

namespace onnxlens::analysis::cost {
namespace {

/// One graph under one set of shapes. Calls with equal shapes share it.
struct Run {
  struct Inner {
    std::size_t run;
    std::uint64_t times;  ///< 0 for a branch that is not the dearest.
  };

  Amount macs{};
  std::uint64_t peak_bytes = 0;  ///< Beyond what it is given.
  std::map<OperatorId, OperatorCost> operators{};
  std::vector<Inner> inner{};
  std::vector<std::pair<NodeId, std::uint64_t>> own_macs{};  ///< For `CostOptions::all_runs`.
};

/// What a node adds to a run.
struct Step {
  Amount macs{};
  std::uint64_t peak_bytes = 0;
};

class WorkCounter {
 public:
  WorkCounter(const Context& context, Costs& costs)
      : context_(context),
        model_(context.model),
        wiring_(context.wiring),
        costs_(costs),
        size_(context.shapes, context.options.formula),
        seen_(model_.graphs().size()) {
    if (context.options.all_runs) costs.macs_in_all_runs.resize(model_.nodes().size());
    if (!context.options.memory) return;
    costs.memory.output_bytes.resize(model_.nodes().size());
    activations_.emplace(context, size_);
  }

  void count() {
    run_of(context_.shapes, main_graph);
    const Run& main = runs_.back();
    if (context_.options.formula) costs_.formula = main.macs.formula;
    costs_.memory.peak_bytes = main.peak_bytes;
    if (activations_) costs_.memory.unknown_values = activations_->unknown_values();
    costs_.assumed = size_.assumed();
    sum_operators();
    for (auto& [key, nodes] : gaps_) {
      make_distinct(nodes);
      costs_.gaps.push_back({key.first, key.second, std::move(nodes)});
    }
  }

 private:
  /// Runs are numbered as they finish, so each comes after those inside it.
  std::size_t run_of(ShapeScope scope, GraphId graph) {
    if (const auto known = run_ids_.find({scope.identity(), graph}); known != run_ids_.end()) return known->second;
    const bool is_first = !seen_[graph];
    seen_[graph] = true;
    Run run;
    std::uint64_t live_bytes =
        graph == main_graph && activations_ ? activations_->bytes(scope, wiring_.inputs(graph)) : 0;
    run.peak_bytes = live_bytes;
    for (const NodeId node : wiring_.order(graph)) {
      OperatorCost& sum = run.operators[model_.operator_id(node)];
      const bool has_graphs = family_of(context_.roles[node]) == Family::control || !model_.bodies(node).empty();
      const Amount own = own_macs(scope, node);
      const Step inner = has_graphs ? enter(scope, node, run) : Step{};
      const Amount macs = own + inner.macs;
      ++sum.nodes;
      sum.cost += {.macs = own.number};
      run.macs = run.macs + macs;
      if (context_.options.all_runs && own.number != 0) run.own_macs.emplace_back(node, own.number);
      if (is_first) costs_.nodes[node].macs = macs.number;
      if (macs.number != 0 && exists(model_.graph(graph).function))
        costs_.macs_by_call[{scope.identity(), node}] = macs.number;
      if (!activations_) continue;

      const std::uint64_t written = activations_->bytes(scope, wiring_.outputs(node));
      if (is_first) costs_.memory.output_bytes[node] = written;
      if (context_.roles[node] != Role::call) sum.output_bytes = wire::saturating_add(sum.output_bytes, written);
      if (const std::uint64_t now = wire::saturating_add(live_bytes, std::max(written, inner.peak_bytes));
          now > run.peak_bytes) {
        run.peak_bytes = now;
        if (graph == main_graph) costs_.memory.peak_node = node;
      }
      live_bytes = wire::saturating_add(live_bytes, written);
      live_bytes -= std::min(live_bytes, activations_->freed_bytes(scope, node));
    }
    runs_.push_back(std::move(run));
    return run_ids_[{scope.identity(), graph}] = runs_.size() - 1;
  }

  Amount or_gap(const Amount& amount, NodeId node, GapKind kind, std::int64_t otherwise) {
    if (!amount.gap) return amount;
    gaps_[{model_.operator_id(node), kind}].push_back(node);
    return Amount::of(otherwise);
  }

  Amount own_macs(ShapeScope scope, NodeId node) {
    const MacRule rule = context_.rules[node].macs;
    if (rule == nullptr) return {};
    const Amount macs = rule({model_, scope, node, size_});
    return or_gap(macs, node, macs.gap.value_or(GapKind::no_rule), 0);
  }

  /// The bodies of a node, or the function that it calls.
  Step enter(ShapeScope scope, NodeId node, Run& outer) {
    const Role role = context_.roles[node];
    const std::size_t first = outer.inner.size();
    if (role != Role::call) {
      for (const GraphId body : model_.bodies(node)) outer.inner.push_back({run_of(scope, body), 0});
    } else if (const ShapeScope inside = scope.call(node); !inside.empty()) {
      outer.inner.push_back({run_of(inside, model_.function(model_.op(node).function).body), 0});
    } else {
      return {or_gap(Amount::missing(GapKind::no_rule), node, GapKind::no_rule, 0)};
    }
    const std::span<Run::Inner> graphs = std::span{outer.inner}.subspan(first);
    if (graphs.empty()) return {};
    Run::Inner& dearest =
        *std::ranges::max_element(graphs, {}, [&](const Run::Inner& each) { return runs_[each.run].macs.number; });
    Step step{runs_[dearest.run].macs};
    for (const Run::Inner& each : graphs) step.peak_bytes = std::max(step.peak_bytes, runs_[each.run].peak_bytes);
    dearest.times = 1;
    if (role == Role::loop && step.macs.number != 0) {
      const Amount times = or_gap(size_(scope.iterations(node)), node, GapKind::unknown_iterations, 1);
      dearest.times = times.number;
      step.macs = step.macs * times;
    }
    return step;
  }

  void sum_operators() {
    struct Times {
      std::uint64_t written = 0;  ///< In the model with its functions expanded.
      std::uint64_t run = 0;
    };
    std::vector<Times> times(runs_.size());
    times.back() = {1, 1};
    const auto add = [](std::uint64_t& sum, std::uint64_t a, std::uint64_t b) {
      sum = wire::saturating_add(sum, wire::saturating_mul(a, b));
    };
    for (std::size_t at = runs_.size(); at-- > 0;) {
      for (const Run::Inner& inner : runs_[at].inner) {
        add(times[inner.run].written, times[at].written, 1);
        add(times[inner.run].run, times[at].run, inner.times);
      }
      for (const auto& [node, macs] : runs_[at].own_macs) add(costs_.macs_in_all_runs[node], times[at].run, macs);
      for (const auto& [op, part] : runs_[at].operators) {
        OperatorCost& sum = costs_.operators[op];
        add(sum.nodes, times[at].written, part.nodes);
        add(sum.cost.macs, times[at].run, part.cost.macs);
        add(sum.output_bytes, times[at].written, part.output_bytes);
      }
    }
  }

  const Context& context_;
  const schema::Model& model_;
  const schema::Wiring& wiring_;
  Costs& costs_;
  Sizer size_;
  IdVector<GraphId, bool> seen_;
  std::optional<Activations> activations_;  // Only if the memory is asked for.
  std::vector<Run> runs_;
  std::map<std::pair<const void*, GraphId>, std::size_t> run_ids_;
  std::map<std::pair<OperatorId, GapKind>, std::vector<NodeId>> gaps_;
};

}  // namespace

void count_work(const Context& context, Costs& costs) { WorkCounter{context, costs}.count(); }

}  // namespace onnxlens::analysis::cost
