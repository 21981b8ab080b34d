#pragma once

#include <cstdint>
#include <initializer_list>
#include <onnxlens/analysis/shapes.hpp>
#include <onnxlens/wire/page_window.hpp>
#include <optional>
#include <string_view>
#include <vector>

#include "../draft/draft.hpp"
#include "../fold/arrays.hpp"

namespace onnxlens::edit {

using Operators = std::initializer_list<std::string_view>;

/// What the rounds of one simplification may spend on constants.
struct FoldBudget {
  std::uint64_t work = 0;     ///< Bytes that may still be read and computed.
  std::uint64_t growth = 0;   ///< Bytes by which the file may still grow.
  bool wants_growth = false;  ///< A fold was left out for its size.
};

/// What a pass works with: a draft and the facts of its values. A rewrite keeps the meaning of every value
/// that it leaves, so the facts stay true.
class Rewriter {
 public:
  /// `faulty` are nodes that break the standard. No pass looks into them.
  Rewriter(Draft& subject, analysis::Shapes shapes, std::span<const NodeId> faulty, FoldBudget& folding);

  Draft& draft;
  FoldBudget& budget;

  /// Whether a node is a valid use of an operator of the standard, with all its attributes at hand.
  [[nodiscard]] bool is_understood(NodeId node) const { return node >= understood_.next_id() || understood_[node]; }
  /// Whether it is also live, and of ai.onnx.
  [[nodiscard]] bool is_plain(NodeId node) const;
  [[nodiscard]] bool is(NodeId node, Operators ops) const;
  [[nodiscard]] std::int64_t opset(NodeId node) const { return opsets_[draft.nodes[node].graph]; }
  [[nodiscard]] const Attributes& attributes(NodeId node) const { return draft.nodes[node].attributes; }

  /// The node of the same graph, and one of `ops`, whose first output is this input; or none.
  [[nodiscard]] NodeId producer(NodeId node, std::size_t input, Operators ops) const;
  /// The same, if nothing else reads it.
  [[nodiscard]] NodeId sole_producer(NodeId node, std::size_t input, Operators ops) const;

  [[nodiscard]] const analysis::Fact& fact(ValueId id) const;
  /// The number of axes, if it is known.
  [[nodiscard]] std::optional<std::size_t> rank(ValueId id) const;
  /// Whether two values have one shape on every run.
  [[nodiscard]] bool same_shape(ValueId a, ValueId b) const;

  /// Null unless the value is a dense numeric constant that no caller can override and that can be read.
  [[nodiscard]] PayloadPtr constant(ValueId id) const;
  /// The elements of a constant that costs little to read.
  [[nodiscard]] std::optional<Array> small_constant(ValueId id) const;
  [[nodiscard]] std::optional<Sizes> integers(ValueId id) const;
  /// A list that is an input in later opsets, and an attribute in earlier ones.
  [[nodiscard]] std::optional<Sizes> list(NodeId node, std::size_t input, std::string_view attribute) const;
  /// Whether a value is a constant with this number in every element.
  [[nodiscard]] bool is_filled_with(ValueId id, double number) const;

  /// A function has no initializers.
  [[nodiscard]] bool takes_constants(NodeId node) const { return !draft.in_function(draft.nodes[node].graph); }
  /// An initializer for an input of `node`.
  ValueId add_constant(NodeId node, std::string_view name, PayloadPtr payload);
  ValueId add_integers(NodeId node, std::string_view name, const Sizes& numbers);
  /// Whether `materialize` can take the place of this node.
  [[nodiscard]] bool can_materialize(NodeId node) const;
  /// Makes a node's output a constant.
  void materialize(ValueId id, const PayloadPtr& payload);

  /// Replaces a node by a value that equals its first output. Returns whether that was possible.
  bool bypass(NodeId node, ValueId equal);
  void set_input(NodeId node, std::size_t at, ValueId id);
  /// Gives `node` the operator, name and attributes of `model`, and these inputs.
  void become(NodeId node, NodeId model, const ValueList& inputs);

 private:
  analysis::Shapes shapes_;
  IdVector<NodeId, bool> understood_;
  IdVector<GraphId, std::int64_t> opsets_;
  mutable IdVector<ValueId, PayloadPtr> constants_;
  mutable wire::PageWindow window_;
};

/// Whether both are known and equal on every run.
inline bool same_dim(analysis::Dim a, analysis::Dim b) { return a.is_known() && a == b; }

/// The sizes of a shape that holds only constants.
std::optional<Sizes> constant_sizes(analysis::DimList dims);

}  // namespace onnxlens::edit
