#include <algorithm>
#include <onnxlens/analysis/flow.hpp>

#include "../path_back.hpp"
#include "../source_names.hpp"
#include "parts.hpp"

namespace onnxlens::analysis::conversion {
namespace {

struct TracedModel {
  explicit TracedModel(const schema::Model& opened)
      : model(opened), wiring(opened.wiring()), roles(opened), flow(opened, roles) {}

  [[nodiscard]] bool carries_data(NodeId node) const {
    return std::ranges::any_of(wiring.outputs(node), [&](ValueId value) { return flow.is_data(value); });
  }
  [[nodiscard]] std::uint64_t quantizers() const {
    return std::ranges::count_if(model.nodes(), [&](NodeId node) {
      return (roles[node] == Role::quantize || roles[node] == Role::fake_quantize) && carries_data(node);
    });
  }

  const schema::Model& model;
  const schema::Wiring& wiring;
  Roles roles;
  Flow flow;
};

class NodeTracer {
 public:
  NodeTracer(const schema::Model& source, const schema::Model& converted, Conversion& result)
      : source_(source),
        converted_(converted),
        result_(result),
        names_(source),
        layers_(source.nodes().size()),
        has_source_(converted.nodes().size()) {}

  void run() {
    for (const NodeId layer : converted_.model.nodes()) has_source_[layer] = trace(layer);
    for (const NodeId node : source_.model.nodes()) add_unnamed_layers(node);
    for (const NodeId layer : converted_.model.nodes()) {
      if (!has_source_[layer] && converted_.carries_data(layer)) result_.unsourced.push_back(layer);
    }
    result_.fates.assign(source_.model.nodes().size(), Fate::folded);
    for (const GraphId graph : source_.model.graphs()) {
      if (exists(source_.model.graph(graph).function)) continue;
      const std::span<const NodeId> order = source_.wiring.order(graph);
      for (std::size_t at = order.size(); at-- > 0;) result_.fates[order[at]] = fate_of(order[at]);
    }
    for (const std::vector<NodeId>& layers : layers_) {
      for (const NodeId layer : layers) result_.layers.push_back(layer);
      result_.layers.close();
    }
    result_.source.quantizers = source_.quantizers();
    result_.converted.quantizers = converted_.quantizers();
  }

 private:
  /// Returns whether the layer names any node of the source.
  bool trace(NodeId layer) {
    bool found = false;
    const auto link = [&](NodeId node) {
      // Converters number their own layers as exporters do, so a name may be the same by chance.
      if (!exists(node) || source_.carries_data(node) != converted_.carries_data(layer)) return;
      if (layers_[node].empty() || layers_[node].back() != layer) layers_[node].push_back(layer);
      found = true;
    };
    link(names_.find(converted_.model.node(layer).name).node);
    const schema::LayerNotes notes = converted_.model.source().layer_notes(layer).value_or(schema::LayerNotes{});
    for (const std::string_view name : notes.sources) link(names_.find(name).node);
    for (const DeclarationId output : notes.outputs) {
      link(producer_of(converted_.model.declaration_name(output)));
      for (const std::string& name : converted_.model.source().other_names(output)) link(producer_of(name));
    }
    return found;
  }

  /// A node of the source may have the name of another's output.
  [[nodiscard]] NodeId producer_of(std::string_view tensor) const {
    const ValueId value = source_.wiring.find(tensor);
    return exists(value) ? source_.wiring.value(value).producer : names_.find_exact(tensor).node;
  }

  /// Of the layers that a node becomes, such as MVN, Multiply and Add for a norm, only the last may bear its name.
  void add_unnamed_layers(NodeId node) {
    const Family family = family_of(source_.roles[node]);
    const auto is_alike = [&](NodeId layer) { return family_of(converted_.roles[layer]) == family; };
    std::vector<NodeId>& layers = layers_[node];
    if (layers.empty() || std::ranges::any_of(layers, is_alike)) return;
    const auto is_free = [&](NodeId layer) { return !has_source_[layer]; };
    const std::vector<NodeId> path = path_back(converted_.wiring, converted_.flow, layers.front(), is_free, is_alike);
    for (const NodeId layer : path) has_source_[layer] = true;
    layers.insert(layers.begin(), path.begin(), path.end());
  }

  /// Those that read it have their fates already.
  Fate fate_of(NodeId node) {
    if (!layers_[node].empty()) return Fate::traced;
    if (!source_.carries_data(node) || source_.roles[node] == Role::identity || !is_needed(node)) return Fate::folded;
    const NodeId layer = fusing_layer(node);
    if (!exists(layer)) return Fate::missing;
    layers_[node].push_back(layer);
    return Fate::fused;
  }

  /// Whether its elements, and not just its shape, lead to an output.
  [[nodiscard]] bool is_needed(NodeId node) const {
    const auto needs = [&](NodeId reader) {
      return result_.fates[reader] != Fate::folded || source_.roles[reader] == Role::identity;
    };
    return std::ranges::any_of(source_.wiring.outputs(node), [&](ValueId value) {
      return exists(value) &&
             (source_.wiring.value(value).is_output ||
              std::ranges::any_of(source_.wiring.consumers(value), [&](NodeId reader) {
                return source_.carries_data(reader) &&
                       (needs(reader) || source_.model.graph_of(reader) != source_.model.graph_of(node));
              }));
    });
  }

  /// A pattern such as x * sigmoid(x) becomes one layer with the name of its last node.
  [[nodiscard]] NodeId fusing_layer(NodeId node) const {
    NodeId common = no<NodeId>;
    const ValueId output = source_.wiring.output(node);
    if (!exists(output) || source_.wiring.value(output).is_output) return common;
    for (const NodeId reader : source_.wiring.consumers(output)) {
      if (!source_.carries_data(reader)) continue;
      if (layers_[reader].empty()) return no<NodeId>;
      const NodeId layer = layers_[reader].front();
      const bool does_more = result_.fates[reader] == Fate::fused || converted_.roles[layer] != source_.roles[reader];
      if (!does_more || (exists(common) && common != layer)) return no<NodeId>;
      common = layer;
    }
    // A convolution or product cannot hide in a layer of another kind.
    const Family family = family_of(source_.roles[node]);
    const bool is_heavy = family == Family::convolution || family == Family::linear;
    const bool can_hold = exists(common) && (family_of(converted_.roles[common]) == family ||
                                             converted_.roles[common] == Role::attention);
    return is_heavy && !can_hold ? no<NodeId> : common;
  }

  TracedModel source_;
  TracedModel converted_;
  Conversion& result_;
  SourceNames names_;
  IdVector<NodeId, std::vector<NodeId>> layers_;
  IdVector<NodeId, bool> has_source_;  // Of each layer.
};

}  // namespace

void trace_nodes(const schema::Model& source, const schema::Model& converted, Conversion& result) {
  NodeTracer{source, converted, result}.run();
}

}  // namespace onnxlens::analysis::conversion
