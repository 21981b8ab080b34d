// The step that replaces, adds and scales weights.
#include <algorithm>
#include <cmath>

#include "../fold/arrays.hpp"
#include "steps.hpp"

namespace onnxlens::edit {
namespace {

Result<ValueId> find_one(const schema::Model& model, std::string_view name) {
  const Result<std::vector<ValueId>> found = find_anywhere(model, name);
  if (!found) return found.error();
  if (found->size() > 1) return wrong_usage(found->size(), " bodies or functions have a tensor named ", name);
  return found->front();
}

Status set_elements(Draft& draft, ValueId id, const PayloadPtr& payload) {
  const DraftValue& value = draft.values[id];
  if (exists(value.producer) && draft.elements(id)) {
    draft.make_constant(value.producer, payload);
    return done;
  }
  if (!value.is_initializer && value.graph != main_graph)
    return wrong_usage(value.name, " lies inside a body or function, and is not a weight");
  draft.make_initializer(id, payload);
  // Before IR 4, every initializer is an input too.
  if (draft.ir_version < 4 && !draft.values[id].is_input && draft.values[id].graph == main_graph) {
    const TypeSpec type = tensor_type(payload->type, Dims(payload->dims.begin(), payload->dims.end()));
    draft.add_input(id, draft.keep(with_type({}, type)));
  }
  return done;
}

/// numpy has no bfloat16, so such a weight is given as float32.
Result<PayloadPtr> in_type_of(const PayloadPtr& old, const WeightChange& change) {
  const Array& given = change.elements;
  if (!old || old->type == given.type) return held_payload(given);
  std::optional<Array> narrowed;
  if (schema::npy::storable_type(old->type) == given.type) narrowed = converted(given, old->type);
  if (narrowed) return held_payload(*narrowed);
  return wrong_usage("refused, since ", change.name, " is ", traits(old->type).dtype, " and the array is ",
                     traits(given.type).dtype);
}

/// Returns whether the shapes that follow from it may change.
Result<bool> replace_weight(Draft& draft, const WeightChange& change) {
  if (change.name.empty()) return wrong_usage("a weight needs a name");
  const bool is_new = std::ranges::find(draft.values, change.name, &DraftValue::name) == draft.values.end();
  const Result<ValueId> id = is_new ? draft.add_value(main_graph, change.name) : find_one(draft.model(), change.name);
  if (!id) return id.error();
  if (is_new) draft.plan().notes.push_back(concat(change.name, " is a new weight, which no node reads"));
  const PayloadPtr old = draft.elements(*id);
  const Result<PayloadPtr> payload = in_type_of(old, change);
  if (!payload) return payload.error();
  if (const Status set = set_elements(draft, *id, *payload); !set) return set.error();
  if (!old || old->dims == (*payload)->dims) return !is_new && (!old || old->is_light());
  for (Port& port : draft.graphs[draft.values[*id].graph].inputs) {
    const TypeSpec type = tensor_type(old->type, Dims((*payload)->dims.begin(), (*payload)->dims.end()));
    if (port.value == *id) port.encoded = draft.keep(with_type(port.encoded, type));
  }
  return true;
}

Status scale_weight(Draft& draft, const WeightScale& scale) {
  const Result<ValueId> id = find_one(draft.model(), scale.name);
  if (!id) return id.error();
  const PayloadPtr old = draft.elements(*id);
  if (!old) return wrong_usage(scale.name, " is not a dense weight");
  if (!is_computable_float(old->type))
    return wrong_usage(scale.name, " is ", traits(old->type).dtype, ", which cannot be scaled");
  if (!std::isfinite(scale.factor)) return wrong_usage("the factor for ", scale.name, " is not finite");
  if (old->depth >= max_payload_depth) return wrong_usage(scale.name, " is scaled too many times");
  if (Status readable = old->check(); !readable) return readable;
  return set_elements(draft, *id, scaled(old, {scale.factor}, 1));
}

}  // namespace

Status change_weights(PlanState& plan, const Changes& changes) {
  if (changes.weights.empty() && changes.scales.empty()) return done;
  bool shapes_may_change = false;
  const Status changed = redraft(plan, [&](Draft& draft) -> Status {
    for (const WeightChange& change : changes.weights) {
      const Result<bool> reshaped = replace_weight(draft, change);
      if (!reshaped) return reshaped.error();
      shapes_may_change |= *reshaped;
    }
    for (const WeightScale& scale : changes.scales) {
      if (Status made = scale_weight(draft, scale); !made) return made;
    }
    return done;
  });
  return changed && shapes_may_change ? redeclare(plan, Redeclare::wrong) : changed;
}

}  // namespace onnxlens::edit
