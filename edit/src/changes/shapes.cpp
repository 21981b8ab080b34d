// The steps that fix dimensions, make them dynamic, and store inferred shapes.
#include <algorithm>
#include <map>

#include "other_sizes.hpp"
#include "steps.hpp"

namespace onnxlens::edit {
namespace {

/// What is known of the tensor that a value is or holds.
const analysis::Fact& innermost(const analysis::Fact& fact) {
  return fact.inner != nullptr && fact.kind != schema::TypeKind::map ? innermost(*fact.inner) : fact;
}

std::optional<Dim> redeclared_dim(const schema::Dimension& old, analysis::Dim inferred, Redeclare how) {
  if (inferred.is_constant()) {
    const bool changes = old.is_fixed() ? old.size != inferred.constant() : how == Redeclare::tighter;
    return changes ? std::optional{declared_dim(inferred)} : std::nullopt;
  }
  // A name stands for one size throughout a model, which a change of the inputs may end.
  const bool is_stale =
      old.is_fixed() || (inferred.symbol() != nullptr && !inferred.depends_on_data() && !old.name.empty());
  return how == Redeclare::looser && is_stale ? std::optional{declared_dim(inferred)} : std::nullopt;
}

std::string redeclared(std::string_view declaration, const analysis::Fact& fact, Redeclare how) {
  const schema::Type old = type_in(declaration);
  const bool is_other_type = schema::is_known(fact.type) && fact.type != old.element;
  if (is_other_type && how == Redeclare::wrong_shape) return std::string{declaration};
  const bool is_other_rank = old.shape ? fact.shape.is_known() && fact.shape.size() != old.shape->size()
                                       : fact.shape.is_constant() && how == Redeclare::tighter;
  if (old.kind == schema::TypeKind::tensor && fact.shape.is_known() && (is_other_type || is_other_rank)) {
    if (const std::optional<TypeSpec> type = declared_type(fact)) return with_type(declaration, *type);
  }
  return with_dims(declaration, [&](std::size_t axis, const schema::Dimension& dim) {
    return redeclared_dim(dim, innermost(fact).shape.at(static_cast<std::int64_t>(axis)), how);
  });
}

/// Gives the names that inference has bound their sizes, also where it cannot follow the graph.
void spread_bound_names(Draft& draft, const analysis::Shapes& shapes) {
  std::map<std::string_view, std::int64_t> sizes;
  for (const Port& port : draft.graphs[main_graph].inputs) {
    const std::vector<schema::Dimension> dims = type_in(port.encoded).shape.value_or(std::vector<schema::Dimension>{});
    for (std::int64_t axis = 0; axis < std::ssize(dims); ++axis) {
      const std::optional<std::int64_t> size = shapes[port.value].shape.at(axis).constant();
      if (size && is_named(dims[axis])) sizes.emplace(dims[axis].name, *size);
    }
  }
  if (sizes.empty()) return;
  for_each_port(draft, [&](Port& port) {
    port.encoded = draft.keep(with_dims(port.encoded, [&](std::size_t, const schema::Dimension& old) {
      return sizes.contains(old.name) ? std::optional<Dim>{sizes.at(old.name)} : std::nullopt;
    }));
  });
}

Status make_dynamic(Draft& draft, const DynamicAxis& dynamic, std::vector<FreedSize>& freed) {
  bool found = false;
  for (Port& port : draft.graphs[main_graph].inputs) {
    const DraftValue& value = draft.values[port.value];
    if (dynamic.input.empty() ? value.is_initializer : value.name != dynamic.input) continue;
    const std::int64_t rank = std::ssize(type_in(port.encoded).shape.value_or(std::vector<schema::Dimension>{}));
    const std::int64_t wanted = dynamic.axis < 0 ? dynamic.axis + rank : dynamic.axis;
    if (wanted < 0 || wanted >= rank) continue;
    port.encoded =
        draft.keep(with_dims(port.encoded, [&](std::size_t axis, const schema::Dimension& old) -> std::optional<Dim> {
          if (std::cmp_not_equal(axis, wanted)) return std::nullopt;
          if (old.is_fixed() && std::ranges::find(freed, dynamic.name, &FreedSize::name) == freed.end())
            freed.push_back({dynamic.name, *old.size, axis == 0});
          return Dim{dynamic.name};
        }));
    found = true;
  }
  if (found) return done;
  return wrong_usage("has no input ", dynamic.input, dynamic.input.empty() ? "" : " ", "with an axis ", dynamic.axis);
}

/// Puts a shape in the place of fixed sizes that differ from it. Returns whether there were any.
bool overrule_fixed_sizes(Draft& draft, const analysis::ShapeBinding& binding) {
  bool changed = false;
  for (Port& port : draft.graphs[main_graph].inputs) {
    if (draft.values[port.value].name != binding.input) continue;
    port.encoded =
        draft.keep(with_dims(port.encoded, [&](std::size_t axis, const schema::Dimension& old) -> std::optional<Dim> {
          if (axis >= binding.sizes.size() || !old.is_fixed() || old.size == binding.sizes[axis]) return std::nullopt;
          changed = true;
          return binding.sizes[axis];
        }));
  }
  return changed;
}

}  // namespace

Status redeclare(PlanState& plan, Redeclare how, analysis::ShapeOptions bindings) {
  bindings.fresh = true;
  return redraft(plan, [&](Draft& draft) -> Status {
    const Result<analysis::Shapes> shapes = analysis::infer_shapes(draft.model(), bindings);
    if (!shapes) return shapes.error();
    if (how == Redeclare::tighter) spread_bound_names(draft, *shapes);
    for_each_port(draft, [&](Port& port) {
      if (!exists(port.value)) return;
      const DraftValue& value = draft.values[port.value];
      const bool is_given =
          value.is_input && value.graph == main_graph && !value.is_output && how != Redeclare::tighter;
      if (!is_given) port.encoded = draft.keep(redeclared(port.encoded, (*shapes)[port.value], how));
    });
    return done;
  });
}

Status change_dims(PlanState& plan, const Changes& changes) {
  if (changes.dynamic_axes.empty() && changes.shapes.empty() && changes.dims.empty()) return done;
  bool loosened = !changes.dynamic_axes.empty();
  std::vector<FreedSize> freed;
  Status status = redraft(plan, [&](Draft& draft) -> Status {
    for (const DynamicAxis& axis : changes.dynamic_axes) {
      if (Status made = make_dynamic(draft, axis, freed); !made) return made;
    }
    for (const analysis::ShapeBinding& binding : changes.shapes) loosened |= overrule_fixed_sizes(draft, binding);
    return done;
  });
  if (status && loosened) status = redeclare(plan, Redeclare::looser);
  if (status && !freed.empty()) status = try_other_sizes(plan, freed);
  if (!status || (changes.shapes.empty() && changes.dims.empty())) return status;
  return redeclare(plan, Redeclare::tighter, {.dims = changes.dims, .shapes = changes.shapes});
}

Status store_shapes(PlanState& plan, const Changes& changes) {
  if (!changes.store_shapes) return done;
  const Status stored = redraft(plan, [&](Draft& draft) -> Status {
    const Result<analysis::Shapes> shapes = analysis::infer_shapes(draft.model());
    if (!shapes) return shapes.error();
    const auto declare = [&](Port& port) {
      const std::optional<TypeSpec> type = declared_type((*shapes)[port.value]);
      if (type) port.encoded = draft.keep(with_type(port.encoded, *type));
      return type.has_value();
    };
    for (const GraphId id : draft.graphs.ids()) {
      if (draft.in_function(id)) continue;
      DraftGraph& graph = draft.graphs[id];
      for (Port& port : graph.declared) {
        if (exists(port.value) && exists(draft.values[port.value].producer)) declare(port);
      }
      for (Port& port : graph.outputs) {
        const schema::Type old = type_in(port.encoded);
        if (old.kind == schema::TypeKind::unknown || (old.is_tensor() && !old.shape)) declare(port);
      }
      for (const NodeId node : graph.nodes) {
        for (const ValueId output : draft.nodes[node].outputs) {
          Port port{output, {}};
          if (exists(output) && !exists(draft.model().wiring().value(output).declaration) && declare(port))
            graph.declared.push_back(port);
        }
      }
    }
    return done;
  });
  return stored ? redeclare(plan, Redeclare::tighter) : stored;
}

}  // namespace onnxlens::edit
