#pragma once

#include <onnxlens/edit/changes.hpp>
#include <onnxlens/edit/plan.hpp>
#include <string>
#include <vector>

namespace onnxlens::edit {

/// A part of the main graph: either by tensors, or by nodes.
struct Part {
  /// The new inputs. Those of the model's own inputs that are still needed stay.
  std::vector<std::string> from{};
  /// The new outputs; by default those of the model's outputs that `from` leads to.
  std::vector<std::string> to{};

  /// By name, by a pattern with `*` and `?`, or by index. They come with the constants and the shape
  /// arithmetic that need nothing but what the part has.
  std::vector<std::string> nodes{};
  /// The nodes of these blocks of the diagram.
  std::vector<std::string> blocks{};

  /// Types such as "float32[batch,3]", for ends whose type cannot be inferred.
  std::vector<Assignment> types{};
};

/// Cuts the model down to a part, with the weights and functions that it needs.
Status extract(Plan& plan, const Part& part);

}  // namespace onnxlens::edit
