#include "live_parts.hpp"

namespace onnxlens::analysis {

LiveParts::LiveParts(const schema::Model& model, std::span<const NodeId> sinks)
    : nodes(model.nodes().size()), values(model.wiring().values().size()), graphs(model.graphs().size()) {
  const schema::Wiring& wiring = model.wiring();
  std::vector<ValueId> waiting;
  const auto reach = [&](ValueId value) {
    if (!exists(value) || values[value]) return;
    values[value] = true;
    waiting.push_back(value);
  };
  const auto enter = [&](GraphId graph) {
    graphs[graph] = true;
    for (const ValueId output : wiring.outputs(graph)) reach(output);
  };
  const auto keep = [&](NodeId node) {
    if (!exists(node) || nodes[node]) return;
    nodes[node] = true;
    for (const ValueId input : wiring.inputs(node)) reach(input);
    for (const GraphId body : model.bodies(node)) enter(body);
    const FunctionId callee = model.op(node).function;
    if (!exists(callee) || graphs[model.function(callee).body]) return;
    calls.push_back(node);
    enter(model.function(callee).body);
  };
  for (const NodeId sink : sinks) keep(sink);
  for (enter(main_graph); !waiting.empty();) {
    const NodeId producer = wiring.value(waiting.back()).producer;
    waiting.pop_back();
    keep(producer);
  }
}

}  // namespace onnxlens::analysis
