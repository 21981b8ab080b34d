#include <onnxlens/edit/extract.hpp>
#include <utility>

#include "ends.hpp"
#include "steps.hpp"

namespace onnxlens::edit {
namespace {

/// No node need read the scale and zero point that an annotation gives a tensor, yet they stay as long as it does.
void remove_all_but_part(Draft& draft, const Ends& ends, std::span<const Port> old_outputs) {
  const schema::Model& model = draft.model();
  std::vector<std::pair<ValueId, ValueId>> held;
  for (const GraphId graph : model.graphs()) {
    for (const schema::QuantizationNote& note : model.graph(graph).quantization) {
      const ValueId tensor = model.wiring().find(note.tensor, graph);
      for (const schema::Property& parameter : note.parameters) {
        const ValueId id = model.wiring().find(parameter.value, graph);
        if (!exists(tensor) || !exists(id) || !draft.values[id].is_initializer) continue;
        ++draft.values[id].uses;
        held.emplace_back(tensor, id);
      }
    }
  }
  for (const ValueId id : ends.inputs) draft.detach(id);
  for (const Port& port : old_outputs) draft.release(port.value);
  draft.remove_unused();
  for (const auto& [tensor, parameter] : held) {
    if (!draft.is_used(tensor)) draft.release(parameter);
  }
}

Status cut(Draft& draft, const Ends& ends, const PortTypes& types) {
  DraftGraph& graph = draft.graphs[main_graph];
  const std::vector<Port> old_inputs = std::exchange(graph.inputs, {});
  const std::vector<Port> old_outputs = std::exchange(graph.outputs, {});
  for (const Port& port : old_inputs) draft.values[port.value].is_input = false;
  for (const Port& port : old_outputs) draft.values[port.value].is_output = false;
  for (const bool is_input : {false, true}) {
    for (const ValueId id : is_input ? ends.inputs : ends.outputs) {
      const Result<std::string> declaration = types.declaration(id);
      if (!declaration) return declaration.error();
      is_input ? draft.add_input(id, draft.keep(*declaration)) : draft.add_output(id, draft.keep(*declaration));
    }
  }
  remove_all_but_part(draft, ends, old_outputs);

  for (const ValueId id : ends.inputs) {
    draft.values[id].is_removed = false;
    if (!draft.is_used(id)) draft.plan().notes.push_back(concat("no output depends on ", draft.values[id].name));
  }
  for (const Port& port : old_inputs) {
    DraftValue& value = draft.values[port.value];
    if (value.is_input) continue;
    value.is_removed = value.uses == 0;
    if (value.is_removed) continue;
    draft.add_input(port.value, port.encoded);
    if (!ends.inputs.empty() && !value.is_initializer)
      draft.plan().notes.push_back(concat("the part needs ", value.name, " too, which stays an input"));
  }
  draft.remove_stray_declarations();
  return done;
}

/// From opset 18 on, a Split must say how it divides. onnx overlooks one that does not if an operator outside the
/// standard comes first, and the part may lack that operator.
void complete_splits(Draft& draft) {
  for (const NodeId id : draft.model().nodes()) {
    const DraftNode& node = draft.nodes[id];
    if (node.op != "Split" || !draft.model().op(id).domain.empty() || draft.model().opset_version("", node.graph) < 18)
      continue;
    if (!exists(draft.input(id, 1)) && node.attributes.find("num_outputs") == nullptr)
      draft.set_attribute(id, {"num_outputs", node.outputs.size()});
  }
}

}  // namespace

Status extract(Plan& plan, const Part& part) {
  PlanState& state = plan.state();
  const Result<schema::Model> before = state.skeleton();
  if (!before) return before.error();
  const Result<Ends> ends = ends_of(*before, part);
  if (!ends) return ends.error();
  if (ends->outputs.empty()) return wrong_usage("the part leads to no output; name one with --to");
  const Result<PortTypes> types = PortTypes::of(*before, part.types);
  if (!types) return types.error();
  Draft draft{state, *before};
  if (Status made = cut(draft, *ends, *types); !made) return made;
  complete_splits(draft);
  if (before->header().training_steps > 0) state.notes.emplace_back("the training information is left out");
  state.own_data = true;
  const Status updated = state.update(patched(draft.encode(), {{proto::model::training_info}}));
  return updated ? require_valid(state, {&*before, 1}) : updated;
}

}  // namespace onnxlens::edit
