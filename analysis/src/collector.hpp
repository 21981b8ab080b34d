#pragma once

#include <algorithm>
#include <cstdint>
#include <onnxlens/analysis/findings.hpp>
#include <onnxlens/schema/model.hpp>
#include <onnxlens/wire/concat.hpp>
#include <onnxlens/wire/first_few.hpp>
#include <onnxlens/wire/words.hpp>
#include <string>
#include <string_view>
#include <vector>

// Gathers findings and words them, in bounded space whatever the model holds.
namespace onnxlens::analysis::reporting {

/// A name from the model, cut short if it is long.
std::string clipped(std::string_view name);
/// The same in quotation marks.
std::string quote(std::string_view name);

/// "ai.onnx" for the empty domain.
std::string domain_label(std::string_view domain);
/// As `Operator::full_name`, cut short if it is long.
std::string operator_label(const schema::Operator& op);
std::string function_label(const schema::Function& function);
/// `Conv node 7 "conv1"`; in a body, `Add node 2/then_branch/7`.
std::string node_label(const schema::Model& model, NodeId node);
/// `the main graph`, `body of Loop node 3`, `function my.Block`.
std::string graph_label(const schema::Model& model, GraphId graph);

/// What a finding is about: a node, a tensor, both or neither.
struct Subject {
  NodeId node = no<NodeId>;
  std::string_view tensor{};
};

class Collector {
 public:
  Collector(const schema::Model& model, std::uint32_t max_per_code) : model_(model), max_per_code_(max_per_code) {}

  /// Counts a finding. Only if it is also listed does `word` run, to give its message.
  template <class Word>
  void add(const FindingKind& kind, Subject subject, Word word) {
    if (admit(kind)) list(kind, subject, word());
  }
  /// The same for a message that starts with the node's label.
  template <class Word>
  void at_node(const FindingKind& kind, Subject subject, Word word) {
    if (admit(kind)) list_at_node(kind, subject, word());
  }
  void add(Finding finding);

  Findings finish() &&;

 private:
  bool admit(const FindingKind& kind);
  void list(const FindingKind& kind, Subject subject, std::string message);
  void list_at_node(const FindingKind& kind, Subject subject, const std::string& predicate);

  const schema::Model& model_;
  std::uint32_t max_per_code_;
  Findings findings_;
};

/// Nodes or tensors that share one finding. It counts all and keeps the first.
struct Group {
  static constexpr std::size_t most_kept = 1000;

  std::uint64_t count = 0;
  std::vector<NodeId> nodes;
  std::vector<std::string> tensors;

  static Group of(std::span<const NodeId> nodes);
  void add(Subject subject);
  /// The first few nodes, by their places and names, and how many more there are.
  [[nodiscard]] std::string node_names(const schema::Model& model) const;
  /// The first few tensors in quotation marks, and how many more there are.
  [[nodiscard]] std::string tensor_names() const;
  [[nodiscard]] Finding finding(const FindingKind& kind, std::string message, std::vector<std::string> fix = {}) const;
};

/// The nodes whose name an earlier node of the same graph has.
std::vector<NodeId> nodes_with_taken_names(const schema::Model& model);

}  // namespace onnxlens::analysis::reporting
