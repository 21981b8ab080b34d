#pragma once

#include <cstdint>
#include <onnxlens/analysis/scan_options.hpp>
#include <onnxlens/schema/model.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What changed from one model to another. Nodes are matched by structure; names only help.
namespace onnxlens::analysis {

enum class ChangeKind : std::uint8_t { input, output, opset, metadata, node, attribute, weight, rename };

enum class ChangeAction : std::uint8_t {
  added,
  removed,
  changed,  ///< A type, a shape, a value, or the operator of a node.
  rewired,  ///< A node or output reads something else.
  renamed,
  reordered,  ///< An input or output, or the nodes of a graph.
  moved,      ///< A weight, between an initializer and a Constant node.
};

/// What a change is about.
enum class ChangeSubject : std::uint8_t {
  input,
  output,
  opset,
  property,
  function,
  graph,
  node,
  attribute,
  weight,
  tensor
};

std::string_view to_string(ChangeKind kind);
std::string_view to_string(ChangeAction action);
std::string_view to_string(ChangeSubject subject);

/// How far the second weight is from the first, after dequantization if only one of them has that.
struct WeightError {
  std::uint64_t elements = 0;
  std::uint64_t differing = 0;
  double largest = 0;   ///< Of the absolute differences; infinite if a NaN or infinity came or went.
  double relative = 0;  ///< ‖second − first‖₂ / ‖first‖₂, over the elements that are finite in both.
};

/// A change's place in one of the models. Each member is absent where it does not apply.
struct ChangeSide {
  std::string_view name{};
  NodeId node = no<NodeId>;     ///< For a weight its first reader, and for a body its owner.
  ValueId value = no<ValueId>;  ///< For `rewired`: the first input that differs.
  AttributeId attribute = no<AttributeId>;
  TensorId tensor = no<TensorId>;
  DeclarationId declaration = no<DeclarationId>;
  std::uint32_t position = 0;  ///< Of an input or output. For reordered nodes, how many moved.
  std::string text{};          ///< The value of an opset or property; why a weight cannot be read.
};

struct Change {
  ChangeAction action;
  ChangeSubject subject;
  ChangeSide before{};
  ChangeSide after{};
  NodeId near = no<NodeId>;  ///< For a removed node: the node of the second model that takes its place.
  std::optional<WeightError> error{};
  /// For an opset or property of parts of the model: which ones, as in "3 nodes, such as fc1". The sides are the
  /// first's.
  std::string holders{};

  [[nodiscard]] ChangeKind kind() const;
  /// In the first model, unless it was added.
  [[nodiscard]] std::string_view name() const { return action == ChangeAction::added ? after.name : before.name; }
};

struct OperatorChange {
  std::string name;
  std::uint64_t before = 0;
  std::uint64_t after = 0;
};

struct Diff {
  std::vector<Change> changes;            ///< The interface, opsets and metadata, nodes, weights, names.
  std::vector<OperatorChange> operators;  ///< The counts that differ. They follow from `changes`.
  std::uint64_t weights_compared = 0;
  std::uint64_t weights_unread = 0;      ///< Pairs whose external data is missing or may not be read.
  std::optional<Error> unread_reason{};  ///< Of the first of them.
  bool weights_wanted = true;            ///< `DiffOptions::weights`.

  /// No change was found. That proves the models equal unless `is_undecided`.
  [[nodiscard]] bool same() const { return changes.empty(); }
  /// No change was found, but one may lie in the weights that could not be read.
  [[nodiscard]] bool is_undecided() const { return same() && weights_wanted && weights_unread != 0; }
};

struct DiffOptions {
  /// False reads only the constants that are structure: integer shapes and axes, and scalars in nodes.
  bool weights = true;
  ScanOptions scan{};
};

/// The result holds views into both models.
Diff diff_models(const schema::Model& before, const schema::Model& after, const DiffOptions& options = {});
// The changes hold views into both models.
void diff_models(const schema::Model&&, const schema::Model&, const DiffOptions& = {}) = delete;
void diff_models(const schema::Model&, const schema::Model&&, const DiffOptions& = {}) = delete;

}  // namespace onnxlens::analysis
