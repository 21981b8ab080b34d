// An error is what OpenVINO refuses to read, as far as the structure shows it.
#include <array>
#include <onnxlens/wire/hash.hpp>
#include <unordered_set>

#include "../../collector.hpp"
#include "../../onnx/check/kinds.hpp"
#include "../parts.hpp"
#include "kinds.hpp"

namespace onnxlens::analysis::openvino {
namespace {

using reporting::Collector;
namespace common = checks::kinds;

void report_faults(const schema::Model& model, Collector& found) {
  // In the order of `FaultKind`.
  constexpr std::array by_fault{&kinds::layer_id,      &kinds::bad_edge,     &kinds::unconnected_port, &kinds::bad_port,
                                &kinds::port_mismatch, &kinds::bad_constant, &kinds::port_map};
  for (const schema::Fault& fault : model.source().faults())
    found.add(*by_fault[static_cast<std::size_t>(fault.kind)], {fault.node}, [&] { return fault.message; });
}

void check_flow(const schema::Model& model, Collector& found) {
  if (model.graph().outputs.empty()) found.add(kinds::no_result, {}, [] { return "the model has no Result layer"; });
  for (const GraphId graph : model.graphs()) {
    if (const NodeId node = model.wiring().node_on_cycle(graph); exists(node))
      found.at_node(common::cycle, {node}, [] { return "lies on a cycle: it depends on its own output"; });
  }
}

void check_state(const schema::Model& model, Collector& found) {
  const auto variable = [&](NodeId node) {
    return model.attribute(node, "variable_id").value_or(schema::Attribute{}).text;
  };
  std::unordered_set<std::string_view, wire::TextHash> read;
  for (const NodeId node : model.nodes()) {
    if (model.op(node).name == "ReadValue") read.insert(variable(node));
  }
  for (const NodeId node : model.nodes()) {
    if (model.op(node).name == "Assign" && !read.contains(variable(node)))
      found.at_node(kinds::unpaired_state, {node},
                    [&] { return "writes " + reporting::quote(variable(node)) + ", which nothing reads"; });
  }
}

void check_extensions(const schema::Model& model, Collector& found) {
  IdVector<OperatorId, bool> seen(model.operators().size());
  for (const NodeId node : model.nodes()) {
    if (model.op(node).domain.empty() || seen[model.operator_id(node)]) continue;
    seen[model.operator_id(node)] = true;
    found.at_node(kinds::extension_layer, {node}, [] { return "belongs to none of OpenVINO's opsets"; });
  }
}

/// All constants lie in one file.
void check_weights_file(const schema::Model& model, Collector& found) {
  for (const TensorId id : model.tensors()) {
    const schema::Tensor tensor = model.tensor(id);
    if (tensor.storage != schema::Storage::external) continue;
    const Result<std::uint64_t> length = model.external_files().length(tensor.external);
    if (length) continue;
    const Error& error = length.error();
    if (error.kind == ErrorKind::truncated) {
      found.add(common::external_range, {.tensor = tensor.name},
                [&] { return concat(reporting::quote(tensor.name), ": ", error.message()); });
      continue;
    }
    const FindingKind& kind = error.kind == ErrorKind::usage     ? common::unchecked_data
                              : error.kind == ErrorKind::refused ? common::external_refused
                                                                 : common::external_missing;
    return found.add(kind, {}, [&] { return error.cause; });
  }
}

/// OpenVINO works the shapes out anew, so a port that says otherwise does not stop it.
void report_contradiction(const schema::Model& model, const Contradiction& contradiction, Collector& found) {
  const FindingKind& kind =
      contradiction.kind == ContradictionKind::operands ? common::shape_contradiction : kinds::port_mismatch;
  const std::string_view name = exists(contradiction.value) ? model.wiring().value(contradiction.value).name : "";
  found.add(kind, {contradiction.node, name}, [&] {
    return concat(
        exists(contradiction.node) ? reporting::node_label(model, contradiction.node) : reporting::quote(name), ": ",
        contradiction.message);
  });
}

}  // namespace

Result<Findings> check_ir(const schema::Model& model, const CheckOptions& options) {
  Collector found{model, options.max_per_code};
  if (const std::int64_t version = model.header().ir_version.value_or(0); version > 11)
    found.add(common::ir_version, {}, [&] { return concat("IR version ", version, " is neither 10 nor 11"); });
  report_faults(model, found);
  check_flow(model, found);
  check_state(model, found);
  check_extensions(model, found);
  if (options.external_files) check_weights_file(model, found);
  if (options.full) {
    const Result<Shapes> shapes = infer_shapes(model, {.external_values = false});
    if (!shapes) return shapes.error();
    for (const Contradiction& contradiction : shapes->contradictions())
      report_contradiction(model, contradiction, found);
  }
  return std::move(found).finish();
}

}  // namespace onnxlens::analysis::openvino
