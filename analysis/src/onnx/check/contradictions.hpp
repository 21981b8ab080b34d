#pragma once

#include <onnxlens/analysis/shapes.hpp>

#include "checks.hpp"

namespace onnxlens::analysis::checks {

/// Exporters keep branches for other shapes than the model's, and those never run. The body of a loop is
/// there to be run, unless it has no rounds.
bool may_not_run(const schema::Model& model, ShapeScope scope, GraphId graph);

/// What inference takes on trust in the main graph's inputs and outputs.
void check_declarations(Context& context, const Shapes& shapes);

/// Leaves out the nodes that have a fault already, from which theirs would follow.
void report_contradictions(Context& context, const Shapes& shapes, const IdVector<NodeId, bool>& faulty);

}  // namespace onnxlens::analysis::checks
