// The step that adds, drops and retypes inputs and outputs.
#include <algorithm>
#include <onnxlens/schema/onnx_encoding.hpp>

#include "steps.hpp"

namespace onnxlens::edit {
namespace {

/// A valid model gives the rank of its inputs and outputs.
bool is_complete(const schema::Type& type) {
  return type.is_tensor() ? type.shape && schema::is_known(type.element) : type.kind != schema::TypeKind::unknown;
}

class PortChanger {
 public:
  PortChanger(Draft& draft, const PortTypes& types) : draft_(draft), graph_(draft.graphs[main_graph]), types_(types) {}

  Status add_input(ValueId id) {
    const DraftValue& value = draft_.values[id];
    if (value.is_input && !value.is_initializer) return wrong_usage(value.name, " is an input already");
    if (!value.is_input) {
      const Result<std::string> declaration = types_.declaration(id);
      if (!declaration) return declaration.error();
      draft_.add_input(id, draft_.keep(*declaration));
    }
    draft_.detach(id);
    return done;
  }

  Status add_output(ValueId id) {
    if (draft_.values[id].is_removed) return wrong_usage(draft_.values[id].name, " is cut off by a new input");
    if (draft_.values[id].is_output) return done;
    const Result<std::string> declaration = types_.declaration(id);
    if (declaration) draft_.add_output(id, draft_.keep(*declaration));
    return declaration ? Status{done} : declaration.error();
  }

  Status drop_output(ValueId id) {
    const std::size_t count = std::erase_if(graph_.outputs, [&](const Port& port) { return port.value == id; });
    if (count == 0) return wrong_usage(draft_.values[id].name, " is not an output");
    if (graph_.outputs.empty()) return wrong_usage("refused, since the model would have no output");
    draft_.values[id].is_output = false;
    for (std::size_t each = 0; each < count; ++each) draft_.release(id);
    return done;
  }

  Status drop_input(ValueId id) {
    DraftValue& value = draft_.values[id];
    if (!value.is_input) return wrong_usage(value.name, " is not an input");
    if (!value.is_initializer && value.uses > 0)
      return wrong_usage("refused, since the input ", value.name, " is still read");
    if (value.is_initializer && draft_.ir_version == 3) draft_.freeze_weights();
    std::erase_if(graph_.inputs, [&](const Port& port) { return port.value == id; });
    value.is_input = false;
    value.is_removed = !value.is_initializer;
    return done;
  }

  Status retype(std::string_view name) {
    bool found = false;
    for (std::vector<Port>* const ports : {&graph_.inputs, &graph_.outputs}) {
      for (Port& port : *ports) {
        if (draft_.values[port.value].name != name) continue;
        port.encoded = draft_.keep(with_type(port.encoded, *types_.given(name)));
        found = true;
      }
    }
    return found ? Status{done} : wrong_usage("has no input or output named ", name);
  }

  Status for_each(std::span<const std::string> names, Status (PortChanger::*change)(ValueId)) {
    const Result<std::vector<ValueId>> ids = find_tensors(draft_.model(), names);
    if (!ids) return ids.error();
    for (const ValueId id : *ids) {
      if (Status made = (this->*change)(id); !made) return made;
    }
    return done;
  }

  Status run(const Changes& changes) {
    std::vector<std::string> cuts;
    for (const std::string& name : changes.add_inputs) {
      const bool is_new = types_.given(name) != nullptr &&
                          std::ranges::find(draft_.values, name, &DraftValue::name) == draft_.values.end();
      is_new ? draft_.add_input(draft_.add_value(main_graph, name), {}) : cuts.push_back(name);
    }
    // Outputs come first, so that what they need is not removed.
    Status status = for_each(changes.add_outputs, &PortChanger::add_output);
    if (status) status = for_each(cuts, &PortChanger::add_input);
    if (status) status = for_each(changes.drop_outputs, &PortChanger::drop_output);
    if (status) status = for_each(changes.drop_inputs, &PortChanger::drop_input);
    for (const Assignment& type : changes.types) status = status ? retype(type.name) : status;
    if (changes.freeze_weights) draft_.freeze_weights();
    return status;
  }

 private:
  Draft& draft_;
  DraftGraph& graph_;
  const PortTypes& types_;
};

}  // namespace

Result<PortTypes> PortTypes::of(const schema::Model& model, std::span<const Assignment> given) {
  Result<analysis::Shapes> shapes = analysis::infer_shapes(model);
  if (!shapes) return shapes.error();
  PortTypes types{model, *std::move(shapes)};
  for (const auto& [name, text] : given) {
    Result<TypeSpec> type = parse_type(text);
    if (!type) return type.error();
    types.given_.emplace_back(name, *std::move(type));
  }
  return types;
}

const TypeSpec* PortTypes::given(std::string_view name) const {
  const auto found = std::ranges::find(given_, name, [](const auto& entry) { return entry.first; });
  return found == given_.end() ? nullptr : &found->second;
}

Result<std::string> PortTypes::declaration(ValueId id) const {
  const schema::Value& value = model_.wiring().value(id);
  const std::string stored{exists(value.declaration)
                               ? wire::as_text(schema::onnx::Encoding::of(model_)->declaration(value.declaration))
                               : ""};
  if (const TypeSpec* const type = given(value.name)) return with_type(stored, *type);
  if (value.is_input) return stored;
  const std::optional<TypeSpec> inferred = declared_type(shapes_[id]);
  for (const std::string& candidate : {inferred ? with_type(stored, *inferred) : std::string{}, stored}) {
    if (is_complete(type_in(candidate))) return candidate;
  }
  if (value.is_output) return stored;
  return wrong_usage("the ", inferred ? "rank" : "type", " of ", value.name,
                     " cannot be inferred; give it as in --type '", value.name, '=',
                     inferred ? traits(shapes_[id].type).dtype : "float32", "[batch,?]'");
}

Status change_ports(PlanState& plan, const Changes& changes) {
  const bool cuts = !changes.add_inputs.empty() || !changes.drop_inputs.empty() || !changes.drop_outputs.empty();
  if (!cuts && changes.add_outputs.empty() && changes.types.empty() && !changes.freeze_weights) return done;
  bool retypes_input = false;
  const Status changed = redraft(plan, [&](Draft& draft) -> Status {
    if (Status allowed = cuts ? require_no_training(draft.model()) : done; !allowed) return allowed;
    const Result<PortTypes> types = PortTypes::of(draft.model(), changes.types);
    if (!types) return types.error();
    for (const Port& port : draft.graphs[main_graph].inputs)
      retypes_input |= types->given(draft.values[port.value].name) != nullptr;
    return PortChanger{draft, *types}.run(changes);
  });
  return changed && retypes_input ? redeclare(plan, Redeclare::looser) : changed;
}

}  // namespace onnxlens::edit
