#pragma once

#include <onnxlens/schema/model.hpp>
#include <string_view>

namespace onnxlens::analysis::onnx {

/// The module of the source framework that a node came from, as a dotted path in its metadata
/// (`['', 'layer1', 'layer1.0', 'conv2d']`, where the last entry is the operator); else empty.
inline std::string_view module_in_metadata(const schema::Node& node) {
  for (const schema::Property& entry : node.metadata) {
    if (entry.key != "pkg.torch.onnx.name_scopes") continue;
    const std::size_t end = entry.value.rfind("', '");
    const std::size_t start =
        end == 0 || end == std::string_view::npos ? std::string_view::npos : entry.value.rfind('\'', end - 1);
    if (start != std::string_view::npos) return entry.value.substr(start + 1, end - start - 1);
  }
  return {};
}

}  // namespace onnxlens::analysis::onnx
