#pragma once

#include <onnxlens/edit/plan.hpp>
#include <onnxlens/schema/model.hpp>
#include <string>
#include <vector>

namespace onnxlens::edit {

struct Connection {
  std::string output;  ///< Of the first model. Any other tensor of it will do, such as an input to share.
  std::string input;   ///< Of the second.
};

struct MergeOptions {
  /// With none, the models stand side by side.
  std::vector<Connection> connections{};
  /// Also connects each input to the first model's output or input of the same name.
  bool by_name = false;
  /// Connected outputs stay outputs.
  bool keep_outputs = false;
  /// For the second model's tensors, nodes, dimensions and functions whose names the first has too.
  std::string prefix = "b_";
};

/// Adds a second model after the planned one. Fails with `usage` if opsets, types or shapes disagree.
Status merge(Plan& plan, const schema::Model& second, const MergeOptions& options = {});

}  // namespace onnxlens::edit
