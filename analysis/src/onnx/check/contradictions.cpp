// Reports what inference found to contradict itself or the file's declarations.
#include "contradictions.hpp"

#include <algorithm>
#include <onnxlens/analysis/roles.hpp>

namespace onnxlens::analysis::checks {
namespace {

/// Tells the contradictions that are faults from those that a working model may have.
class Verdicts {
 public:
  Verdicts(const schema::Model& model, const Shapes& shapes)
      : model_(model), wiring_(model.wiring()), shapes_(shapes), is_misdeclared_(model.graphs().size()) {
    for (const Contradiction& each : shapes.contradictions()) {
      if (!exists(each.value) || !wiring_.value(each.value).is_input) continue;
      const GraphId body = wiring_.value(each.value).graph;
      const NodeId holder = model.graph(body).owner;
      if (exists(holder) && model.op(holder).name == "Loop") is_misdeclared_[body] = true;
    }
  }

  [[nodiscard]] const FindingKind& kind_of(const Contradiction& contradiction) const {
    if (contradiction.kind == ContradictionKind::declared_type) return kinds::type_mismatch;
    if (contradiction.conditional && is_excused(contradiction)) return kinds::body_contradiction;
    return contradiction.kind == ContradictionKind::operands ? kinds::shape_contradiction : kinds::declared_shape;
  }

 private:
  [[nodiscard]] bool is_excused(const Contradiction& contradiction) const {
    const bool is_declared = exists(contradiction.value);
    if (is_declared && has_fixed_shape(contradiction.value)) return false;
    GraphId graph = is_declared ? wiring_.value(contradiction.value).graph : model_.graph_of(contradiction.node);
    if (exists(model_.graph(graph).function) || may_not_run(model_, shapes_, graph)) return true;
    while (is_declared && exists(graph) && !is_misdeclared_[graph]) graph = model_.graph(graph).parent;
    return is_declared && exists(graph);
  }

  [[nodiscard]] bool is_constant(ValueId id) const {
    const schema::Value& value = wiring_.value(id);
    return exists(value.producer) ? role_of(model_.op(value.producer)) == Role::constant : !value.is_input;
  }

  /// Whether it follows from constants alone, and so is the same on whatever shapes the model runs.
  [[nodiscard]] bool has_fixed_shape(ValueId id) const {
    const NodeId node = wiring_.value(id).producer;
    if (!exists(node)) return is_constant(id);
    constexpr std::size_t few = 8;  // Each of a node's outputs may ask.
    return model_.bodies(node).empty() && wiring_.inputs(node).size() <= few &&
           std::ranges::all_of(wiring_.inputs(node),
                               [&](ValueId input) { return !exists(input) || is_constant(input); });
  }

  const schema::Model& model_;
  const schema::Wiring& wiring_;
  const Shapes& shapes_;
  /// A Loop's body that declares other shapes than it is given. Runtimes and onnx let that pass, and its other
  /// declarations follow from those.
  IdVector<GraphId, bool> is_misdeclared_;
};

void report_contradiction(Context& context, const FindingKind& kind, const Contradiction& contradiction) {
  const schema::Model& model = context.model;
  const std::string_view name = exists(contradiction.value) ? model.wiring().value(contradiction.value).name : "";
  context.found.add(kind, {contradiction.node, name}, [&] {
    const std::string node = exists(contradiction.node) ? node_label(model, contradiction.node) : "";
    const std::string place = name.empty() ? node : concat(quote(name), node.empty() ? "" : " from ", node);
    return concat(place, ": ", contradiction.message);
  });
}

void check_input_types(Context& context) {
  for (const DeclarationId id : context.model.graph().inputs) {
    const schema::Declaration input = context.model.declaration(id);
    if (!input.type.states_undefined) continue;
    context.found.add(kinds::missing_type, {.tensor = input.name},
                      [&] { return concat("input ", quote(input.name), " has the element type UNDEFINED"); });
  }
}

/// Inference looks at a value's first declaration only, so not at an output that is an input or an earlier output.
void check_repeated_declarations(Context& context, const Shapes& shapes) {
  const schema::Model& model = context.model;
  const auto fits = [](const schema::Dimension& said, Dim size) {
    return !said.is_fixed() || said.size == size.constant_or(*said.size);
  };
  for (const DeclarationId id : model.graph().outputs) {
    const ValueId value = model.wiring().find(model.declaration_name(id));
    if (!exists(value) || model.wiring().value(value).declaration == id) continue;
    const schema::Declaration output = model.declaration(id);
    const auto report = [&](const FindingKind& kind, std::string_view what) {
      context.found.add(kind, {.tensor = output.name}, [&] {
        return concat("output ", quote(output.name), " is declared again, with another ", what);
      });
    };
    const Fact& first = shapes[value];
    if (output.type.kind != first.kind || (is_known(output.type.element) && output.type.element != first.type)) {
      report(kinds::type_mismatch, "type");
    } else if (output.type.shape && first.shape.is_known() &&
               !std::ranges::equal(*output.type.shape, first.shape, fits)) {
      report(kinds::declared_shape, "shape");
    }
  }
}

}  // namespace

bool may_not_run(const schema::Model& model, ShapeScope scope, GraphId graph) {
  for (NodeId holder = model.graph(graph).owner; exists(holder); holder = model.graph(model.graph_of(holder)).owner) {
    const Role role = role_of(model.op(holder));
    if ((role != Role::loop && role != Role::attention) || scope.iterations(holder) == 0) return true;
  }
  return false;
}

void check_declarations(Context& context, const Shapes& shapes) {
  check_input_types(context);
  check_repeated_declarations(context, shapes);
}

void report_contradictions(Context& context, const Shapes& shapes, const IdVector<NodeId, bool>& faulty) {
  const Verdicts verdicts{context.model, shapes};
  for (const Contradiction& each : shapes.contradictions()) {
    if (!exists(each.node) || !faulty[each.node]) report_contradiction(context, verdicts.kind_of(each), each);
  }
}

}  // namespace onnxlens::analysis::checks
