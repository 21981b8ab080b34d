#pragma once

#include <cstdint>
#include <onnxlens/schema/ids.hpp>
#include <onnxlens/wire/id_table.hpp>
#include <onnxlens/wire/lists.hpp>
#include <span>
#include <string_view>
#include <vector>

namespace onnxlens::schema {

class Model;

/// A named value in one graph. One that a node reads but nothing defines has an entry too.
struct Value {
  std::string_view name;
  GraphId graph = main_graph;
  NodeId producer = no<NodeId>;
  TensorId initializer = no<TensorId>;
  /// As an input if it is one, else as an output, else as an inner value.
  DeclarationId declaration = no<DeclarationId>;
  bool is_input = false;   ///< Of its graph, with or without an initializer.
  bool is_output = false;  ///< Of its own graph.
  bool redefines = false;  ///< An earlier value of this graph has the same name.

  [[nodiscard]] bool is_defined() const { return exists(producer) || exists(initializer) || is_input; }
};

/// The edges of all graphs: names resolved to ids, by scope. It holds for invalid models too. A
/// name that is written twice gives two values, and a reader gets the latest before it.
class Wiring {
 public:
  explicit Wiring(const Model& model);

  [[nodiscard]] IdRange<ValueId> values() const { return values_.ids(); }
  [[nodiscard]] const Value& value(ValueId id) const { return values_[id]; }
  /// The value that `name` means in `graph`, which may belong to a graph around it; or none.
  [[nodiscard]] ValueId find(std::string_view name, GraphId graph = main_graph) const;
  /// The value that an initializer defines; none for a tensor in an attribute.
  [[nodiscard]] ValueId initialized(TensorId tensor) const { return initialized_[tensor]; }

  /// By position; an optional one that is left out is `no<ValueId>`.
  [[nodiscard]] std::span<const ValueId> inputs(NodeId node) const { return ports_[2 * std::size_t{to_index(node)}]; }
  [[nodiscard]] std::span<const ValueId> outputs(NodeId node) const {
    return ports_[2 * std::size_t{to_index(node)} + 1];
  }
  /// The input at a position, or none.
  [[nodiscard]] ValueId input(NodeId node, std::size_t at) const {
    return at < inputs(node).size() ? inputs(node)[at] : no<ValueId>;
  }
  [[nodiscard]] ValueId output(NodeId node, std::size_t at = 0) const {
    return at < outputs(node).size() ? outputs(node)[at] : no<ValueId>;
  }
  /// The values from outside the node that its bodies read, at any depth, each once.
  [[nodiscard]] std::span<const ValueId> captures(NodeId node) const;
  /// Calls `use` with each input that is not left out, then with each capture.
  template <class Use>
  void for_each_read(NodeId node, Use use) const {
    for (const ValueId id : inputs(node)) {
      if (exists(id)) use(id);
    }
    if (captures_.empty()) return;
    for (const ValueId id : captures(node)) use(id);
  }

  /// The nodes that read or capture a value, in any graph, ascending and each once.
  [[nodiscard]] std::span<const NodeId> consumers(ValueId id) const { return consumers_[to_index(id)]; }

  /// In the order of `Graph::inputs` and `Graph::outputs`.
  [[nodiscard]] std::span<const ValueId> inputs(GraphId graph) const { return graphs_[graph].inputs; }
  [[nodiscard]] std::span<const ValueId> outputs(GraphId graph) const { return graphs_[graph].outputs; }

  /// All nodes of a graph, producers first: the file's order if that is sorted. A cycle is broken
  /// at an arbitrary edge.
  [[nodiscard]] std::span<const NodeId> order(GraphId graph) const {
    const IdRange<NodeId> nodes = graphs_[graph].nodes;
    return std::span{order_}.subspan(to_index(nodes[0]), nodes.size());
  }
  [[nodiscard]] bool is_sorted(GraphId graph) const { return graphs_[graph].sorted; }
  /// A node that lies on a cycle of the graph, or none.
  [[nodiscard]] NodeId node_on_cycle(GraphId graph) const { return graphs_[graph].on_cycle; }

 private:
  class Builder;

  struct GraphWiring {
    GraphId parent = no<GraphId>;
    IdRange<NodeId> nodes;
    std::vector<ValueId> inputs;
    std::vector<ValueId> outputs;
    bool sorted = true;
    NodeId on_cycle = no<NodeId>;
  };

  [[nodiscard]] std::uint64_t hash(std::string_view name, GraphId graph) const;
  [[nodiscard]] ValueId find_local(std::string_view name, GraphId graph) const;

  std::uint64_t seed_;
  wire::IdTable names_;
  IdVector<ValueId, Value> values_;
  IdVector<TensorId, ValueId> initialized_;
  IdVector<GraphId, GraphWiring> graphs_;
  wire::Lists<ValueId> ports_;     // Each node's inputs, then its outputs.
  std::vector<NodeId> capturers_;  // Ascending, in step with `captures_`.
  std::vector<ValueId> captures_;
  wire::Lists<NodeId> consumers_;
  std::vector<NodeId> order_;
};

}  // namespace onnxlens::schema
