#pragma once

#include <cstdint>
#include <onnxlens/analysis/onnx/signatures.hpp>
#include <onnxlens/edit/builder.hpp>
#include <string>

#include "random.hpp"

namespace onnxlens::fuzz {

/// Writes random nodes, and the weights and inputs that they need, as a piece of a graph.
class NodeMaker {
 public:
  /// `names` are the values in scope, oldest first. Only the main graph gets new inputs.
  NodeMaker(Random& random, edit::Names names, std::int64_t opset, bool is_main, int depth = 0);

  void add_node();
  void add_call(const std::string& domain, const std::string& name, std::size_t inputs, std::size_t outputs);

  [[nodiscard]] const edit::GraphBuilder& graph() const { return graph_; }
  [[nodiscard]] const edit::Names& names() const { return names_; }

 private:
  using Signature = analysis::onnx::Signature;

  void add_standard_node(const Signature& signature);
  void add_runtime_node();
  void finish(edit::NodeSpec node, std::size_t outputs);

  std::string fresh_name();
  std::string known_name();
  std::string operand(const analysis::onnx::Parameter* parameter);
  std::string constant(const edit::TensorSpec& tensor);
  edit::Integers sizes();
  edit::Integers integers(std::size_t count, std::int64_t least);
  edit::TensorSpec small_integers();
  edit::TensorSpec weight(schema::ElementType type);
  edit::TypeSpec declared_type(schema::ElementType type);
  edit::AttributeSpec attribute(std::string_view name, schema::AttributeKind kind, const edit::NodeSpec& node);
  edit::GraphBuilder body(const edit::NodeSpec& node);

  Random& random_;
  edit::Names names_;
  std::int64_t opset_;
  bool is_main_;
  int depth_;
  // Most operands share a rank and a size, or hardly any node could run.
  std::size_t rank_;
  std::int64_t size_;
  std::size_t outputs_ = 1;  // Of the node that is being made.
  edit::GraphBuilder graph_;
};

}  // namespace onnxlens::fuzz
