#pragma once

#include <onnxlens/analysis/shapes.hpp>
#include <onnxlens/schema/model.hpp>
#include <string>
#include <vector>

namespace onnxlens::analysis {

/// Lists of `NamePattern`s. A node must fit one pattern of each list that is not empty.
struct NodeFilter {
  std::vector<std::string> operators{};  ///< With or without the domain. A plain pattern is the whole name.
  std::vector<std::string> names{};
  std::vector<std::string> tensors{};  ///< That the node reads or writes. A plain pattern is the whole name.

  [[nodiscard]] bool empty() const { return operators.empty() && names.empty() && tensors.empty(); }
};

/// The nodes that pass, in reading order: the main graph, then each function, with the nodes of a body
/// right after the node that holds it.
std::vector<NodeId> find_nodes(const schema::Model& model, const NodeFilter& filter = {});

/// For each graph, the scope that holds its values' facts. A function has one only if all its calls share it.
IdVector<GraphId, ShapeScope> scopes_of_graphs(const schema::Model& model, ShapeScope main);

}  // namespace onnxlens::analysis
