// An error is what OpenVINO refuses to read, as far as the structure shows it.
#include <onnxlens/wire/hash.hpp>
#include <unordered_set>

#include "../../collector.hpp"
#include "../../live_parts.hpp"
#include "../../onnx/check/kinds.hpp"
#include "../parts.hpp"
#include "kinds.hpp"

namespace onnxlens::analysis::openvino {
namespace {

namespace common = checks::kinds;

std::vector<NodeId> layers_of_type(const schema::Model& model, std::string_view type) {
  std::vector<NodeId> layers;
  for (const NodeId node : model.nodes()) {
    if (model.op(node).name == type) layers.push_back(node);
  }
  return layers;
}

class IrChecker {
 public:
  IrChecker(const schema::Model& model, const CheckOptions& options)
      : model_(model),
        options_(options),
        found_(model, options.max_per_code),
        assigns_(layers_of_type(model, "Assign")),
        live_(model, assigns_) {}

  Result<Findings> run() && {
    if (const std::int64_t version = model_.header().ir_version.value_or(0); version > 11)
      found_.add(common::ir_version, {}, [&] { return concat("IR version ", version, " is neither 10 nor 11"); });
    for (const schema::Fault& fault : model_.source().faults())
      found_.add(kind_of(fault), {fault.node}, [&] { return fault.message; });
    check_flow();
    check_state();
    check_extensions();
    if (options_.external_files) check_weights_file();
    if (options_.full) {
      const Result<Shapes> shapes = infer_shapes(model_, {.external_values = false});
      if (!shapes) return shapes.error();
      for (const Contradiction& contradiction : shapes->contradictions()) report(contradiction);
    }
    return std::move(found_).finish();
  }

 private:
  /// OpenVINO builds only the layers that lead to a Result or an Assign.
  [[nodiscard]] const FindingKind& unless_dead(const FindingKind& kind, NodeId node,
                                               TensorId constant = no<TensorId>) const {
    const ValueId weight = exists(constant) ? model_.wiring().initialized(constant) : no<ValueId>;
    const bool is_dead = (exists(node) && !live_.nodes[node]) || (exists(weight) && !live_.values[weight]);
    return is_dead ? kinds::dead_part : kind;
  }

  /// OpenVINO reads the heading and the ports of every layer, dead or not.
  [[nodiscard]] const FindingKind& kind_of(const schema::Fault& fault) const {
    const auto if_built = [&](const FindingKind& kind) { return &unless_dead(kind, fault.node, fault.constant); };
    switch (fault.kind) {
      case schema::FaultKind::bad_id: return kinds::layer_id;
      case schema::FaultKind::bad_layer: return kinds::bad_layer;
      case schema::FaultKind::bad_port: return kinds::bad_port;
      case schema::FaultKind::port_mismatch: return kinds::port_mismatch;
      case schema::FaultKind::bad_edge: return *if_built(kinds::bad_edge);
      case schema::FaultKind::unconnected_port: return *if_built(kinds::unconnected_port);
      case schema::FaultKind::bad_constant: return *if_built(kinds::bad_constant);
      case schema::FaultKind::bad_port_map: return *if_built(kinds::port_map);
      case schema::FaultKind::unknown_layer: return *if_built(kinds::unknown_layer);
      case schema::FaultKind::stray_edge: break;
    }
    return kinds::dead_part;
  }

  void check_flow() {
    if (model_.graph().outputs.empty())
      found_.add(kinds::no_result, {}, [] { return "the model has no Result layer"; });
    for (const GraphId graph : model_.graphs()) {
      if (const NodeId node = model_.wiring().node_on_cycle(graph); exists(node))
        found_.at_node(common::cycle, {node}, [] { return "lies on a cycle: it depends on its own output"; });
    }
  }

  void check_state() {
    const auto variable = [&](NodeId node) {
      return model_.attribute(node, "variable_id").value_or(schema::Attribute{}).text;
    };
    std::unordered_set<std::string_view, wire::TextHash> read;
    for (const NodeId node : layers_of_type(model_, "ReadValue")) {
      if (live_.nodes[node]) read.insert(variable(node));
    }
    for (const NodeId node : assigns_) {
      if (!read.contains(variable(node)))
        found_.at_node(kinds::unpaired_state, {node},
                       [&] { return "writes " + reporting::quote(variable(node)) + ", which nothing uses"; });
    }
  }

  void check_extensions() {
    IdVector<OperatorId, bool> seen(model_.operators().size());
    for (const NodeId node : model_.nodes()) {
      if (model_.op(node).domain.empty() || seen[model_.operator_id(node)]) continue;
      seen[model_.operator_id(node)] = true;
      found_.at_node(kinds::extension_layer, {node}, [] { return "belongs to none of OpenVINO's opsets"; });
    }
  }

  /// All constants lie in one file.
  void check_weights_file() {
    for (const TensorId id : model_.tensors()) {
      const schema::Tensor tensor = model_.tensor(id);
      if (tensor.storage != schema::Storage::external) continue;
      const Result<std::uint64_t> length = model_.external_files().length(tensor.external);
      if (length) continue;
      const Error& error = length.error();
      if (error.kind == ErrorKind::truncated) {
        found_.add(unless_dead(common::external_range, no<NodeId>, id), {.tensor = tensor.name},
                   [&] { return concat(reporting::quote(tensor.name), ": ", error.message()); });
        continue;
      }
      const FindingKind& kind = error.kind == ErrorKind::usage     ? common::unchecked_data
                                : error.kind == ErrorKind::refused ? common::external_refused
                                                                   : common::external_missing;
      return found_.add(kind, {}, [&] { return error.cause; });
    }
  }

  /// OpenVINO works the shapes out anew, so a port that says otherwise does not stop it.
  void report(const Contradiction& contradiction) {
    const FindingKind& kind = contradiction.kind == ContradictionKind::operands
                                  ? unless_dead(common::shape_contradiction, contradiction.node)
                                  : kinds::port_mismatch;
    const std::string_view name = exists(contradiction.value) ? model_.wiring().value(contradiction.value).name : "";
    found_.add(kind, {contradiction.node, name}, [&] {
      return concat(
          exists(contradiction.node) ? reporting::node_label(model_, contradiction.node) : reporting::quote(name), ": ",
          contradiction.message);
    });
  }

  const schema::Model& model_;
  const CheckOptions& options_;
  reporting::Collector found_;
  std::vector<NodeId> assigns_;
  LiveParts live_;
};

}  // namespace

Result<Findings> check_ir(const schema::Model& model, const CheckOptions& options) {
  return IrChecker{model, options}.run();
}

}  // namespace onnxlens::analysis::openvino
