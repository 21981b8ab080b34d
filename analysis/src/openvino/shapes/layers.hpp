#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "../../onnx/shapes/values.hpp"
#include "../parts.hpp"

// The shapes of OpenVINO's layers. Ports give every type and every fixed size, so these rules matter
// for dynamic sizes. Most layers are restated as the ONNX operator that does the same.
namespace onnxlens::analysis::shapes::layers {

using Infer = void (*)(Op&);

/// The rule of an operator of ai.onnx in its latest form.
Infer onnx_rule(std::string_view name);

/// A layer in the terms of an ONNX operator.
class Restated {
 public:
  explicit Restated(Op& op) : op_(op) {}

  Restated& number(std::string_view name, std::int64_t value);
  Restated& list(std::string_view name, std::span<const Dim> values);
  Restated& text(std::string_view name, std::string_view value);
  /// Null leaves an optional input out.
  Restated& inputs(std::initializer_list<const Fact*> facts);
  void apply(Infer rule);

 private:
  schema::Attribute& add(std::string_view name, schema::AttributeKind kind);

  Op& op_;
  std::vector<schema::Attribute> attributes_;
};

struct LayerRule {
  std::string_view types;  ///< Names with spaces between them.
  /// It gets the rule of `onnx_name`. If null, that rule applies as it is.
  void (*infer)(Op& op, Infer onnx) = nullptr;
  std::string_view onnx_name{};
};

std::span<const LayerRule> movement_layers();
std::span<const LayerRule> network_layers();
std::span<const LayerRule> body_layers();

inline bool is_set(const Op& op, std::string_view attribute) { return openvino::is_true(op.attribute(attribute)); }
/// An attribute that names one of several ways, which OpenVINO takes in any case. In lower case.
inline std::string choice(const Op& op, std::string_view attribute) { return lower_case(op.text(attribute)); }
/// A tensor that holds these integers.
inline const Fact* integer_list(const Op& op, std::span<const Dim> values) {
  return op.tensor(ElementType::int64, op.intern(Dims{std::ssize(values)}), op.intern(values));
}
/// What the file says of an output.
Fact port_of(const Op& op, std::size_t output);
std::int64_t opset_of(const Op& op);

}  // namespace onnxlens::analysis::shapes::layers
