#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

// The layer types that OpenVINO has built in.
namespace onnxlens::schema::openvino {

/// A layer's `type` and `version`, as OpenVINO takes them.
struct LayerType {
  std::string_view name;     ///< A built-in one is spelled as OpenVINO writes it.
  std::string_view version;  ///< An opset, or the name of an extension.

  static LayerType of(std::string_view type, std::string_view version);

  /// The N of "opsetN".
  [[nodiscard]] std::optional<std::int64_t> opset() const;
  /// Empty for an opset.
  [[nodiscard]] std::string_view domain() const { return opset() ? std::string_view{} : version; }
  /// Whether its opset lacks it. False for an opset that may still grow.
  [[nodiscard]] bool is_missing() const;
};

}  // namespace onnxlens::schema::openvino
