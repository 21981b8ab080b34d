// What someone who takes in other people's files should know: foreign code, endless loops, hidden
// bytes and local paths. Dead nodes count here too, since a runtime may still load or run them.
#include <algorithm>
#include <map>
#include <onnxlens/analysis/check.hpp>
#include <onnxlens/analysis/onnx/signatures.hpp>

#include "context.hpp"
#include "leftovers.hpp"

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

void lint_unused_bytes(Context& context) {
  const schema::Model& model = context.model;
  for (const auto& [location, bytes] : find_unclaimed_bytes(model))
    context.report_unused_bytes(bytes, concat("of ", clipped(location), " outside this model's tensors"));

  std::vector<FunctionId> uncalled;
  for (const FunctionId id : model.functions()) {
    if (!context.is_live(model.function(id).body)) uncalled.push_back(id);
  }
  if (uncalled.empty()) return;
  const std::string names =
      first_few(uncalled, uncalled.size(), 3, [&](FunctionId id) { return function_label(model.function(id)); });
  context.report({.kind = &kinds::unused_bytes,
                  .message = concat(counted(uncalled.size(), "function"), " that no output depends on: ", names),
                  .count = uncalled.size(),
                  .fix = simplify_with("eliminate_dead_nodes")});
}

/// The places of one sort that hold a local path, and the first such path.
struct PathFinder {
  Group places;
  std::string_view example;

  bool look(std::string_view doc, std::span<const schema::Property> metadata, Subject subject = {}) {
    std::string_view path = first_local_path(doc);
    for (const schema::Property& entry : metadata) path = path.empty() ? first_local_path(entry.value) : path;
    if (path.empty()) return false;
    if (places.count == 0) example = path;
    places.add(subject);
    return true;
  }

  void report(Context& context, std::string_view noun, std::string_view where, Fix fix) const {
    if (places.count == 0) return;
    context.report(places.finding(kinds::local_path,
                                  concat(counted(places.count, noun), where, " with a path such as ", quote(example)),
                                  std::move(fix)));
  }
};

void lint_model_paths(Context& context) {
  const schema::Header& header = context.model.header();
  PathFinder fields;
  Fix fix{"edit"};
  if (fields.look(header.doc, {})) append_flag(fix, "--doc", "");
  for (const schema::Property& entry : header.metadata) {
    if (fields.look(entry.value, {}) && fields.places.count <= 16) append_flag(fix, "--remove-meta", entry.key);
  }
  fields.report(context, "field", " of the model's metadata", fix.size() > 1 ? fix : Fix{});
}

void lint_paths(Context& context) {
  const schema::Model& model = context.model;
  lint_model_paths(context);
  PathFinder nodes;
  for (const NodeId id : model.nodes()) {
    const schema::Node node = model.node(id);
    nodes.look(node.doc, node.metadata, {id});
  }
  nodes.report(context, "node", "", {"edit", "--strip-traces"});

  PathFinder graphs;
  PathFinder tensors;
  for (const GraphId id : model.graphs()) {
    const schema::Graph& graph = model.graph(id);
    if (!graphs.look(graph.doc, graph.metadata)) graphs.look(graph.name, {});
    for (const auto* declarations : {&graph.inputs, &graph.outputs, &graph.inner_values}) {
      for (const DeclarationId each : *declarations) {
        const schema::Declaration declared = model.declaration(each);
        tensors.look(declared.doc, declared.metadata, {.tensor = declared.name});
      }
    }
  }
  for (const TensorId id : model.tensors()) {
    const schema::Tensor tensor = model.tensor(id);
    tensors.look(tensor.doc, model.tensor_metadata(id), {.tensor = tensor.name});
  }
  graphs.report(context, "graph", "", {});
  tensors.report(context, "tensor", "", {});
}

}  // namespace

void lint_intake(Context& context) {
  lint_foreign_operators(context);
  lint_loops(context);
  if (context.wants(kinds::unused_bytes)) lint_unused_bytes(context);
  if (context.wants(kinds::local_path)) lint_paths(context);
}

/// Missing external files are left out: a model without its weights can be linted.
void lint_validity(Context& context) {
  const Result<Findings> findings = check(context.model, {.external_files = false, .max_per_code = 1});
  if (!findings || findings->ok()) return;
  Finding first = findings->list.front();
  const std::uint64_t errors = findings->count(Severity::error);
  first.kind = &kinds::invalid_model;
  first.count = errors;
  if (errors > 1) append(first.message, ", and ", counted(errors - 1, "more error"));
  context.report(std::move(first));
}

}  // namespace onnxlens::analysis::lints
