#include <algorithm>
#include <onnxlens/analysis/check.hpp>

#include "steps.hpp"

namespace onnxlens::edit {
namespace {

/// The message of the first error, or nothing if there is none.
Result<std::optional<std::string>> first_fault(const schema::Model& skeleton, bool full) {
  const Result<analysis::Findings> findings =
      analysis::check(skeleton, {.full = full, .external_files = false, .max_per_code = 1});
  if (!findings) return findings.error();
  return findings->ok() ? std::nullopt : std::optional{findings->list.front().message};
}

}  // namespace

Status require_valid(PlanState& plan, std::span<const schema::Model> before, Scrutiny most) {
  const Result<schema::Model> after = plan.skeleton();
  if (!after) return after.error();
  // A model that fails only the full check must still pass the plain one.
  for (const bool full : {true, false}) {
    if (full && most == Scrutiny::plain) continue;
    const Result<std::optional<std::string>> fault = first_fault(*after, full);
    if (!fault) return fault.error();
    if (!*fault) return done;
    const bool was_valid = std::ranges::all_of(before, [&](const schema::Model& model) {
      const Result<std::optional<std::string>> earlier = first_fault(model, full);
      return earlier && !*earlier;
    });
    if (was_valid) return wrong_usage("refused, since the result would be invalid: ", **fault);
  }
  return done;
}

Status require_no_training(const schema::Model& model) {
  const auto is_gradient = [&](OperatorId id) {
    return model.op(id).full_name() == "ai.onnx.preview.training.Gradient";
  };
  if (model.header().training_steps == 0 && std::ranges::none_of(model.operators(), is_gradient)) return done;
  return wrong_usage("has training information, which this change would break");
}

Status apply(Plan& plan, const Changes& changes) {
  PlanState& state = plan.state();
  const schema::Model before = state.current();
  const bool was_skeleton = state.is_changed();
  for (const auto step : {change_attributes, change_weights, change_ports, change_dims, store_shapes, change_names,
                          tidy_nodes, change_header}) {
    if (Status made = step(state, changes); !made) return made;
  }
  if (&state.current().source() == &before.source()) return done;
  const Result<schema::Model> earlier = was_skeleton ? before : state.first_skeleton();
  if (!earlier) return earlier.error();
  return require_valid(state, {&*earlier, 1});
}

}  // namespace onnxlens::edit
