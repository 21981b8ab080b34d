// What someone who takes in other people's files should know: foreign code, endless loops, hidden
// bytes and local paths. Dead nodes count here too, since a runtime may still load or run them.
#include <map>
#include <onnxlens/analysis/onnx/signatures.hpp>

#include "context.hpp"

namespace onnxlens::analysis::lints {
namespace {

/// PyTorch's autograd functions and fallback, ONNX Runtime's Python operators, and TensorFlow's.
bool calls_python(const schema::Operator& op) {
  for (const char* name : {"PythonOp", "PythonOpGrad", "ATen", "PyOp", "PyFunc", "PyFuncStateless", "EagerPyFunc"}) {
    if (op.name == name) return true;
  }
  return op.domain == "pyop";
}

void lint_foreign_operators(Context& context) {
  std::vector<NodeId> python;
  std::map<std::string_view, std::vector<NodeId>> domains;
  for (const NodeId node : context.model.nodes()) {
    const schema::Operator& op = context.model.op(node);
    // A runtime prefers its own operator to a function of the same name.
    if (calls_python(op)) {
      python.push_back(node);
    } else if (!op.domain.empty() && !exists(op.function) && !onnx::latest_opset(op.domain)) {
      domains[op.domain].push_back(node);
    }
  }
  const auto operators = [&](std::span<const NodeId> nodes) {
    return concat('(', operator_counts(context.model, nodes), ')');
  };
  context.report_nodes(kinds::python_operator, Group::of(python), "node",
                       "calling into Python or PyTorch " + operators(python));
  for (const auto& [domain, nodes] : domains) {
    const bool is_built_in = domain == "com.microsoft" || domain == "com.microsoft.nchwc";
    context.report_nodes(is_built_in ? kinds::contrib_operator : kinds::custom_domain, Group::of(nodes), "node",
                         concat("of the domain ", clipped(domain), ' ', operators(nodes)));
  }
}

/// Exporters write a while loop with the largest integer as its count.
void lint_loops(Context& context) {
  constexpr double endless = 2'147'483'647;
  Group uncounted;
  Group open;
  for (const NodeId node : context.model.nodes()) {
    if (!context.is(node, "Loop")) continue;
    const ValueId count = context.wiring.input(node, 0);
    const std::optional<double> known = context.fact(count).value.at(0).real();
    if (!exists(count) || (known ? known : scalar_constant(context.model, context.roles, count)) >= endless) {
      uncounted.add({node});
    } else if (context.fact(count).from_data && !known) {
      open.add({node});
    }
  }
  context.report_nodes(kinds::unbounded_loop, uncounted, "Loop node", "with no bound on the iterations");
  context.report_nodes(kinds::unbounded_loop, open, "Loop node", "whose count comes from the elements of an input");
}

}  // namespace

void lint_intake(Context& context) {
  lint_foreign_operators(context);
  lint_loops(context);
  if (context.wants(kinds::unused_bytes)) lint_unused_bytes(context);
  if (context.wants(kinds::local_path)) lint_local_paths(context);
}

}  // namespace onnxlens::analysis::lints
