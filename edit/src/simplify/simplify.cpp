#include <algorithm>
#include <map>
#include <onnxlens/analysis/check.hpp>
#include <onnxlens/edit/simplify.hpp>
#include <onnxlens/wire/checked.hpp>

#include "../changes/steps.hpp"
#include "../write/layout.hpp"
#include "passes.hpp"

namespace onnxlens::edit {
namespace {

// Both have an entry for each pass.
using Choice = std::vector<bool>;
using Counts = std::vector<std::uint64_t>;

bool any_rewrite(const Counts& counts) {
  return std::ranges::any_of(counts, [](std::uint64_t count) { return count > 0; });
}

Result<Choice> chosen_passes(const SimplifyOptions& options) {
  const std::span<const Pass> table = pass_table();
  Choice chosen(table.size(), options.passes.empty());
  for (const bool wanted : {true, false}) {
    for (const std::string& name : wanted ? options.passes : options.skip) {
      const auto found = std::ranges::find(table, trimmed(name), [](const Pass& pass) { return pass.info.name; });
      if (found == table.end()) return wrong_usage("there is no pass named ", name, "; see `onnxlens simplify --help`");
      chosen[static_cast<std::size_t>(found - table.begin())] = wanted;
    }
  }
  return chosen;
}

/// Without these, no rewrite can be shown to keep the meaning.
Status require_sound_wiring(const schema::Model& model) {
  const schema::Wiring& wiring = model.wiring();
  const auto invalid = [](const auto&... parts) {
    return Error{ErrorKind::failed, concat("cannot be simplified, since ", parts...)};
  };
  for (const GraphId id : model.graphs()) {
    if (exists(wiring.node_on_cycle(id))) return invalid("it has a cycle");
  }
  for (const ValueId id : wiring.values()) {
    const schema::Value& value = wiring.value(id);
    if (value.redefines) return invalid(value.name, " is written twice");
    if (!value.is_defined()) return invalid("nothing defines ", value.name);
  }
  return done;
}

/// Puts a draft in the state that the passes assume.
void prepare(Draft& draft) {
  const schema::Model& model = draft.model();
  const schema::Wiring& wiring = model.wiring();
  if (draft.ir_version < 4) draft.freeze_weights();
  draft.remove_stray_declarations();
  for (const GraphId id : model.graphs()) {
    DraftGraph& graph = draft.graphs[id];
    if (!wiring.is_sorted(id)) graph.nodes.assign(wiring.order(id).begin(), wiring.order(id).end());
    const auto pin = [&](std::string_view name) {
      const ValueId value = wiring.find(name, id);
      if (exists(value) && !std::exchange(draft.values[value].is_pinned, true)) ++draft.values[value].uses;
    };
    for (const schema::QuantizationNote& note : model.graph(id).quantization) {
      pin(note.tensor);
      for (const schema::Property& parameter : note.parameters) pin(parameter.value);
    }
  }
  // A name that hides one of an outer graph would capture what a rewrite moves there.
  for (const ValueId id : wiring.values()) {
    const schema::Value& value = wiring.value(id);
    if (value.graph != main_graph && exists(wiring.find(value.name, model.graph(value.graph).parent)))
      draft.rename(id, draft.fresh_name(value.name));
  }
}

/// Rounds of inference and rewriting. Each starts from the last one's skeleton, and learns more from it.
class Simplifier {
 public:
  Simplifier(PlanState& plan, std::uint64_t max_bytes) : plan_(plan), max_bytes_(max_bytes) {}

  /// Leaves the plan at the last round that was no larger than the source. Returns the counts of that round.
  Result<Counts> run(const Choice& chosen) {
    constexpr int max_rounds = 24;
    schema::Model best = plan_.current();
    Counts counts(chosen.size(), 0);
    Counts best_counts = counts;
    std::uint64_t bytes = max_bytes_;
    FoldBudget budget{.work =
                          wire::saturating_add(std::uint64_t{1} << 30,
                                               wire::saturating_mul(8, std::min(max_bytes_, std::uint64_t{1} << 31)))};
    for (int round = 0; round < max_rounds; ++round) {
      const Counts before = counts;
      if (Status made = run_round(chosen, budget, max_bytes_ - std::min(bytes, max_bytes_), counts); !made)
        return made.error();
      if (counts == before) break;
      bytes = planned_bytes(plan_);
      if (bytes > max_bytes_) continue;
      best = plan_.current();
      best_counts = counts;
    }
    grew = counts != best_counts;
    plan_.restore(best);
    return best_counts;
  }

  bool grew = false;

 private:
  Result<std::vector<NodeId>> faulty_nodes(const schema::Model& model) {
    std::vector<NodeId> nodes;
    if (is_valid_) return nodes;
    const Result<analysis::Findings> findings =
        analysis::check(model, {.external_files = false, .max_per_code = UINT32_MAX});
    if (!findings) return findings.error();
    is_valid_ = findings->ok();
    for (const analysis::Finding& finding : findings->list) {
      if (finding.kind->severity == analysis::Severity::error)
        nodes.insert(nodes.end(), finding.nodes.begin(), finding.nodes.end());
    }
    return nodes;
  }

  /// The `room` that earlier rounds have made is spent only once nothing else is left to do.
  Status run_round(const Choice& chosen, FoldBudget& budget, std::uint64_t room, Counts& counts) {
    const Result<schema::Model> model = plan_.skeleton();
    if (!model) return model.error();
    const Result<std::vector<NodeId>> faulty = faulty_nodes(*model);
    if (!faulty) return faulty.error();
    Result<analysis::Shapes> shapes = analysis::infer_shapes(*model, {.fresh = true, .trust_defaults = false});
    if (!shapes) return shapes.error();
    Draft draft{plan_, *model};
    prepare(draft);
    Rewriter rewriter{draft, *std::move(shapes), *faulty, budget};
    budget.growth = 0;
    bool changed = sweep_to_rest(rewriter, chosen, counts);
    if (!changed && budget.wants_growth) {
      budget.growth = room;
      changed = sweep_to_rest(rewriter, chosen, counts);
    }
    return changed ? draft.commit() : done;
  }

  static bool sweep_to_rest(Rewriter& rewriter, const Choice& chosen, Counts& counts) {
    constexpr std::size_t max_sweeps = 6;
    const Counts before = counts;
    // It ends once every pass in turn has found nothing.
    for (std::size_t turn = 0, idle = 0; idle < chosen.size() && turn < max_sweeps * chosen.size(); ++turn) {
      const std::size_t at = turn % chosen.size();
      const std::size_t count = chosen[at] ? pass_table()[at].run(rewriter) : 0;
      counts[at] += count;
      idle = count > 0 ? 0 : idle + 1;
    }
    return counts != before;
  }

  PlanState& plan_;
  std::uint64_t max_bytes_;
  bool is_valid_ = false;
};

void tally(const schema::Model& model, std::uint64_t Tally::*side, std::map<std::string, Tally>& operators,
           Simplified& result) {
  IdVector<OperatorId, std::uint64_t> counts(model.operators().size(), 0);
  for (const NodeId node : model.nodes()) ++counts[model.operator_id(node)];
  for (const OperatorId id : model.operators()) operators[model.op(id).full_name()].*side += counts[id];
  result.nodes.*side = model.nodes().size();
  for (const GraphId id : model.graphs()) result.initializers.*side += model.graph(id).initializers.size();
}

Simplified summary(const schema::Model& before, const schema::Model& after, const Counts& counts) {
  Simplified result;
  for (std::size_t at = 0; at < counts.size(); ++at) {
    if (counts[at] > 0) result.passes.push_back({pass_table()[at].info.name, counts[at]});
  }
  std::map<std::string, Tally> operators;
  tally(before, &Tally::before, operators, result);
  tally(after, &Tally::after, operators, result);
  for (const auto& [name, count] : operators) {
    if (count.before != count.after) result.operators.push_back({name, count.before, count.after});
  }
  std::ranges::stable_sort(result.operators, {},
                           [](const Tally& count) { return static_cast<std::int64_t>(count.after - count.before); });
  return result;
}

/// A wrong declared shape can hide behind shape arithmetic, and would make the result invalid once that is gone.
Status settle_declarations(PlanState& plan, const schema::Model& before, std::uint64_t max_bytes) {
  const Result<analysis::Findings> findings =
      analysis::check(plan.current(), {.full = true, .external_files = false, .max_per_code = 1});
  if (findings && findings->ok()) return done;
  const schema::Model simplified = plan.current();
  if (Status corrected = redeclare(plan, Redeclare::wrong_shape); !corrected) return corrected;
  if (planned_bytes(plan) > max_bytes) plan.restore(simplified);
  if (plan.current().file().text() != simplified.file().text())
    plan.notes.emplace_back("declared shapes that the graph contradicts were corrected");
  return require_valid(plan, {&before, 1});
}

void note_what_holds_back(PlanState& plan, const schema::Model& model) {
  const std::int64_t ir_version = model.header().ir_version.value_or(0);
  const std::size_t defaults = model.graph().inputs.size() - model.required_inputs().size();
  if (ir_version >= 4 && defaults > 0)
    plan.notes.push_back(concat("weights that are also inputs (", defaults,
                                ") can be fed by a caller, so they were not folded; --freeze-weights allows it"));
  if (ir_version < 4 && plan.current().header().ir_version == 4)
    plan.notes.emplace_back("is now IR version 4, in which weights need not be inputs");
}

}  // namespace

Result<Simplified> simplify(Plan& plan, const SimplifyOptions& options) {
  PlanState& state = plan.state();
  Result<Choice> chosen = chosen_passes(options);
  if (!chosen) return chosen.error();
  const Result<schema::Model> before = state.skeleton();
  if (!before) return before.error();
  if (const Status allowed = require_no_training(*before); !allowed) return allowed.error();
  if (const Status sound = require_sound_wiring(*before); !sound) return sound.error();
  if (const bool is_old = before->header().ir_version.value_or(0) < 3; is_old || before->graph().outputs.empty()) {
    state.notes.push_back(
        concat("has no ", is_old ? "IR version of 3 or later" : "outputs", ", so it is left as it is"));
    chosen->assign(chosen->size(), false);
  }

  const std::uint64_t bytes = planned_bytes(state);
  Simplifier simplifier{state, bytes};
  Result<Counts> counts = simplifier.run(*chosen);
  if (counts && simplifier.grew && !any_rewrite(*counts)) {
    for (std::size_t at = 0; at < chosen->size(); ++at)
      (*chosen)[at] = (*chosen)[at] && !pass_table()[at].adds_constants;
    counts = simplifier.run(*chosen);
  }
  if (!counts) return counts.error();
  if (const Status valid = any_rewrite(*counts) ? settle_declarations(state, *before, bytes) : done; !valid)
    return valid.error();
  note_what_holds_back(state, *before);
  Simplified result = summary(*before, state.current(), *counts);
  result.bytes = {"bytes", bytes, planned_bytes(state)};
  return result;
}

}  // namespace onnxlens::edit
