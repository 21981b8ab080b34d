#pragma once

#include <onnxlens/edit/changes.hpp>
#include <span>

#include "../draft/declarations.hpp"
#include "../draft/draft.hpp"
#include "../draft/lookup.hpp"

// The steps of `apply`. Each does nothing, and needs no skeleton, if `Changes` asks nothing of it.
namespace onnxlens::edit {

Status change_attributes(PlanState& plan, const Changes& changes);
Status change_weights(PlanState& plan, const Changes& changes);
Status change_ports(PlanState& plan, const Changes& changes);
Status change_dims(PlanState& plan, const Changes& changes);
Status store_shapes(PlanState& plan, const Changes& changes);
Status change_names(PlanState& plan, const Changes& changes);
Status tidy_nodes(PlanState& plan, const Changes& changes);
Status change_header(PlanState& plan, const Changes& changes);

/// Calls `use` with each declaration outside functions.
template <class Use>
void for_each_port(Draft& draft, Use use) {
  for (const GraphId id : draft.graphs.ids()) {
    if (draft.in_function(id)) continue;
    DraftGraph& graph = draft.graphs[id];
    for (std::vector<Port>* const ports : {&graph.inputs, &graph.outputs, &graph.declared}) {
      for (Port& port : *ports) use(port);
    }
  }
}

/// How far declared shapes give way to inferred ones after a change.
enum class Redeclare : std::uint8_t {
  wrong_shape,  ///< Only where inference contradicts them.
  wrong,        ///< Also their element types.
  tighter,      ///< Also where inference knows a size that they lack.
  looser,       ///< Also where they give a size that inference cannot confirm.
};
Status redeclare(PlanState& plan, Redeclare how, analysis::ShapeOptions bindings = {});

/// Finds the declarations for new inputs and outputs of a draft's main graph.
class PortTypes {
 public:
  /// `given` must outlive it.
  static Result<PortTypes> of(const schema::Model& model, std::span<const Assignment> given);

  /// What the user has given for this name, if anything.
  [[nodiscard]] const TypeSpec* given(std::string_view name) const;
  /// A ValueInfoProto with the given type, else the inferred one, else the declared one.
  [[nodiscard]] Result<std::string> declaration(ValueId id) const;

 private:
  PortTypes(schema::Model model, analysis::Shapes shapes) : model_(std::move(model)), shapes_(std::move(shapes)) {}

  schema::Model model_;
  analysis::Shapes shapes_;
  std::vector<std::pair<std::string_view, TypeSpec>> given_;
};

/// Whether a check includes types and shapes.
enum class Scrutiny : std::uint8_t { plain, full };

/// Fails if the plan's model is invalid although all of `before`, which are skeletons, were valid.
Status require_valid(PlanState& plan, std::span<const schema::Model> before, Scrutiny most = Scrutiny::full);

/// Fails for a model with training information or gradients, which refer to tensors by name.
Status require_no_training(const schema::Model& model);

}  // namespace onnxlens::edit
