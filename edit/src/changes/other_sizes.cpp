#include "other_sizes.hpp"

#include <algorithm>
#include <onnxlens/analysis/cost.hpp>
#include <onnxlens/wire/checked.hpp>
#include <set>

#include "steps.hpp"

namespace onnxlens::edit {
namespace {

using analysis::Contradiction;
using analysis::DimBinding;
using analysis::Shapes;

/// Doubling and halving keep a size a multiple of the strides, and halving keeps it within a table.
std::int64_t doubled(std::int64_t size) {
  return wire::checked_mul(std::max<std::int64_t>(size, 1), std::int64_t{2}).value_or(2);
}
std::int64_t halved(std::int64_t size) { return size > 1 ? size / 2 : 4; }
std::int64_t odd_size(std::int64_t size) { return doubled(size) + 1; }

/// What inference says of the model at other sizes.
struct Trial {
  std::string failure{};        ///< The sizes, the node and its fault; empty if none was found.
  bool is_certain = false;      ///< The node lies in no branch.
  NodeId lost_at = no<NodeId>;  ///< The first node whose result has no known shape.
};

class SizeTrials {
 public:
  SizeTrials(const schema::Model& model, std::span<const FreedSize> freed, std::vector<std::string>& notes)
      : model_(model), freed_(freed), notes_(notes) {}

  Status run() {
    const Result<Shapes> unbound = analysis::infer_shapes(model_, {.fresh = true});
    if (!unbound) return unbound.error();
    if (Status found = find_old_faults(*unbound); !found) return found;
    for (const FreedSize& each : freed_) {
      const std::size_t earlier_notes = notes_.size();
      if (Status tried = try_alone(each); !tried) return tried;
      if (notes_.size() == earlier_notes && each.is_first_axis && !reaches_an_output(*unbound, each.name))
        notes_.push_back(
            concat("no output has an axis of size ", each.name, ": the graph may have the old size built in"));
    }
    return done;
  }

 private:
  using Resize = std::int64_t (*)(std::int64_t);

  /// A dimension that might be 0 hides a wrong number of elements, so the others get sizes too, if those suit the
  /// model.
  Status find_old_faults(const Shapes& unbound) {
    for (const analysis::Symbol* const symbol : unbound.symbols()) {
      const bool is_freed = std::ranges::find(freed_, symbol->name, &FreedSize::name) != freed_.end();
      if (symbol->kind == analysis::SymbolKind::input && !is_freed)
        others_.push_back({symbol->name, std::max<std::int64_t>(assumed_size(unbound, *symbol), 1)});
    }
    Result<Shapes> old = shapes_with({}, nullptr);
    if (!others_.empty() && (!old || !old->contradictions().empty())) {
      others_.clear();
      old = shapes_with({}, nullptr);
    }
    if (!old) return old.error();
    for (const Contradiction& fault : old->contradictions()) old_faults_.insert(fault.node);
    return done;
  }

  /// `changed` is a part of `freed_`; the rest keep their old sizes.
  [[nodiscard]] Result<Shapes> shapes_with(std::span<const FreedSize> changed, Resize resize) const {
    std::vector<DimBinding> sizes = others_;
    for (const FreedSize& each : freed_) {
      const bool changes = std::ranges::find(changed, each.name, &FreedSize::name) != changed.end();
      sizes.push_back({each.name, changes ? resize(each.size) : each.size});
    }
    return analysis::infer_shapes(model_, {.dims = std::move(sizes), .fresh = true});
  }

  [[nodiscard]] Result<Trial> trial(std::span<const FreedSize> changed, Resize resize) const {
    const Result<Shapes> shapes = shapes_with(changed, resize);
    if (!shapes) return shapes.error();
    Trial result{.lost_at = first_unknown(*shapes)};
    for (const Contradiction& fault : shapes->contradictions()) {
      if (!exists(fault.node) || old_faults_.contains(fault.node) || (fault.conditional && !result.failure.empty()))
        continue;
      result.failure =
          concat("at ", changed[0].name, '=', resize(changed[0].size), ", ", label(fault.node), ": ", fault.message);
      result.is_certain = !fault.conditional;
      if (result.is_certain) break;
    }
    return result;
  }

  Status try_alone(const FreedSize& freed) {
    std::vector<Trial> trials;
    for (const Resize resize : {doubled, halved, odd_size}) {
      Result<Trial> tried = trial({&freed, 1}, resize);
      if (!tried) return tried.error();
      trials.push_back(*std::move(tried));
    }
    if (std::ranges::all_of(trials, &Trial::is_certain) && !runs_with_all_changed()) {
      return wrong_usage("refused, since the graph has the size ", freed.size, " built in: ", trials[0].failure);
    }
    const auto failed = std::ranges::find_if(trials, [](const Trial& each) { return !each.failure.empty(); });
    if (failed != trials.end()) {
      notes_.push_back(concat(failed->is_certain ? "not every size runs: " : "a branch may fail ", failed->failure));
    } else if (exists(trials[0].lost_at)) {
      notes_.push_back(concat("cannot tell whether it runs with another ", freed.name, ": shapes are unknown after ",
                              label(trials[0].lost_at)));
    }
    return done;
  }

  /// Dimensions may have to change together, as the sides of a square do.
  [[nodiscard]] bool runs_with_all_changed() const {
    return freed_.size() > 1 && std::ranges::any_of(std::initializer_list<Resize>{doubled, halved}, [&](Resize resize) {
             const Result<Trial> tried = trial(freed_, resize);
             return tried && !tried->is_certain;
           });
  }

  [[nodiscard]] NodeId first_unknown(const Shapes& shapes) const {
    const auto is_unknown = [&](ValueId value) {
      const analysis::Fact& fact = shapes[value];
      if (!exists(value) || (fact.kind != schema::TypeKind::unknown && !fact.is_tensor())) return false;
      return !fact.shape.is_known() || !std::ranges::all_of(fact.shape, &analysis::Dim::is_known);
    };
    for (const NodeId node : model_.wiring().order(main_graph)) {
      if (std::ranges::any_of(model_.wiring().outputs(node), is_unknown)) return node;
    }
    return no<NodeId>;
  }

  /// A Reshape to 1×-1 runs with any batch, but mixes its samples.
  [[nodiscard]] bool reaches_an_output(const Shapes& shapes, const std::string& name) const {
    return std::ranges::any_of(model_.wiring().outputs(main_graph), [&](ValueId output) {
      return std::ranges::any_of(shapes[output].shape, [&](analysis::Dim dim) {
        return dim.symbol() != nullptr && dim.symbol()->name == name;
      });
    });
  }

  [[nodiscard]] std::string label(NodeId node) const {
    const std::string_view name = model_.node(node).name;
    return concat(model_.op(node).name, ' ', name.empty() ? concat('#', to_index(node)) : std::string{name});
  }

  const schema::Model& model_;
  std::span<const FreedSize> freed_;
  std::vector<std::string>& notes_;
  std::vector<DimBinding> others_;
  std::set<NodeId> old_faults_;
};

}  // namespace

Status try_other_sizes(PlanState& plan, std::span<const FreedSize> freed) {
  const Result<schema::Model> model = plan.skeleton();
  if (!model) return model.error();
  return SizeTrials{*model, freed, plan.notes}.run();
}

}  // namespace onnxlens::edit
