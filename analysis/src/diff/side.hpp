#pragma once

#include <cstdint>
#include <onnxlens/analysis/diff.hpp>
#include <onnxlens/analysis/roles.hpp>
#include <vector>

#include "../weights/payload.hpp"

namespace onnxlens::analysis::diff {

/// One of the two models, and what is known to correspond to its parts in the other.
///
/// A weight is a leaf, whether an initializer or a Constant node holds it. Hashes are seeded, so that
/// equal ones can stand for equal things, and no result may depend on their order.
class Side {
 public:
  Side(const schema::Model& source, bool reads);

  [[nodiscard]] bool is_leaf(ValueId value) const { return exists(value) && exists(stored[value]); }
  [[nodiscard]] bool is_leaf(NodeId node) const {
    return roles[node] == Role::constant && is_leaf(wiring.output(node));
  }
  [[nodiscard]] NodeId producer(ValueId value) const {
    return exists(value) ? wiring.value(value).producer : no<NodeId>;
  }
  /// Whether a node that has no twin computes the value.
  [[nodiscard]] bool is_from_lone_node(ValueId value) const {
    return exists(producer(value)) && !is_leaf(value) && !exists(twin_nodes[producer(value)]);
  }
  /// Whether a leaf says what the graph does, as a shape or an epsilon does, rather than what it has learnt.
  [[nodiscard]] bool is_structure(ValueId leaf) const;
  /// The node's name, or else that of its first output.
  [[nodiscard]] std::string_view name_of(NodeId node) const;

  [[nodiscard]] std::uint64_t operator_hash(NodeId node) const { return operator_hashes_[model.operator_id(node)]; }
  /// Of the name and the value. Of a body only the port map counts, since its nodes are compared on their own.
  [[nodiscard]] std::uint64_t attribute_hash(AttributeId id) const;
  /// Of the type, the shape and all elements.
  [[nodiscard]] std::uint64_t tensor_hash(TensorId id) const;
  /// Of a leaf's shape, and of its elements if they are few and structure.
  std::uint64_t outline(ValueId leaf);
  /// Of a leaf's shape and of some of its elements, as far as they may be read.
  std::uint64_t content(ValueId leaf);

  const schema::Model& model;
  const schema::Wiring& wiring;
  const Roles roles;
  const bool reads_weights;
  IdVector<ValueId, TensorId> stored;
  IdVector<NodeId, NodeId> twin_nodes;
  IdVector<ValueId, ValueId> twin_values;
  IdVector<GraphId, GraphId> twin_graphs;

 private:
  IdVector<OperatorId, std::uint64_t> operator_hashes_;
  IdVector<TensorId, std::uint64_t> contents_;  // 0 until asked for.
  weights::Payloads payloads_;
  weights::PageWindow window_;
};

/// Two graphs that stand for each other.
struct GraphPair {
  GraphId before;
  GraphId after;
  /// Positions among their outputs.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> outputs{};
  std::vector<std::pair<DeclarationId, DeclarationId>> inputs{};
};

/// What the steps of `diff_models` share.
struct Comparison {
  Side before;
  Side after;
  std::vector<GraphPair> graphs{};
  Diff result{};

  void link(ValueId a, ValueId b) {
    before.twin_values[a] = b;
    after.twin_values[b] = a;
  }
  void link(NodeId a, NodeId b) {
    before.twin_nodes[a] = b;
    after.twin_nodes[b] = a;
  }
  /// Calls `use` with each pair of nodes.
  template <class Use>
  void for_each_twin(Use use) const {
    for (const NodeId node : before.model.nodes()) {
      if (exists(before.twin_nodes[node])) use(node, before.twin_nodes[node]);
    }
  }
};

/// Pairs and compares the inputs and outputs of two graphs.
void compare_interface(Comparison& comparison, GraphPair& pair);
/// Pairs the nodes of two graphs, apart from leaves, and their outputs.
void match_nodes(Comparison& comparison, const GraphPair& pair);

/// Two leaves that stand for each other, each with the node that dequantizes it if that has no twin.
struct WeightPair {
  ValueId before;
  ValueId after;
  NodeId before_dequantizer = no<NodeId>;
  NodeId after_dequantizer = no<NodeId>;
};
std::vector<WeightPair> match_weights(Comparison& comparison);

/// The opsets, doc strings and metadata of the models, and of the parts that have twins.
void compare_properties(Comparison& comparison);
void compare_nodes(Comparison& comparison);
void compare_weights(Comparison& comparison, std::span<const WeightPair> pairs, const ScanOptions& options);
void compare_names(Comparison& comparison);

}  // namespace onnxlens::analysis::diff
