#pragma once

#include <array>
#include <onnxlens/analysis/check.hpp>
#include <onnxlens/analysis/roles.hpp>
#include <onnxlens/schema/model.hpp>
#include <optional>
#include <string_view>

#include "cost/rules.hpp"

namespace onnxlens::analysis {

namespace lints {
class Context;
}
namespace shapes {
struct Semantics;
}

/// The attributes that describe a convolution or a pool.
struct WindowTerms {
  std::string_view kernel;
  std::string_view groups;  ///< Empty if the groups are an axis in front of the weight.
};

/// All that analysis knows of one file format. Each format's folder defines one.
struct Dialect {
  std::string_view format;  ///< As in `schema::Header`.
  Role (*role)(const schema::Operator& op);
  shapes::Semantics (*semantics)(const schema::Operator& op, std::int64_t opset);
  /// Whether a fixed size that a file declares is a fact, to be preferred to a formula.
  bool trusts_declarations;
  cost::OperatorRules (*cost_rules)(const schema::Operator& op, Role role);
  Result<Findings> (*check)(const schema::Model& model, const CheckOptions& options);
  std::span<const FindingKind* const> check_kinds;
  /// Its own advice. It runs before that which holds for every format.
  Status (*lint)(lints::Context& context);
  /// The opset that a node's operator is taken from.
  std::optional<std::int64_t> (*opset_of)(const schema::Model& model, NodeId node);

  /// For each axis of a transposition's output, the axis of its input; empty if that is not known.
  schema::Sizes (*permutation)(const schema::Model& model, NodeId node);
  WindowTerms (*window_terms)(const schema::Operator& op);
  schema::BodyLinks (*body_links)(const schema::Model& model, GraphId body);
  /// The module of the source framework that a node is said to come from; else empty.
  std::string_view (*stated_module)(const schema::Node& node);
  /// What converters add to the name of a node that they split; it is no level of a module's path.
  std::string_view split_tail;
};

namespace onnx {
extern const Dialect dialect;
}
namespace openvino {
extern const Dialect dialect;
}

inline constexpr std::array dialects{&onnx::dialect, &openvino::dialect};

inline const Dialect& dialect_of(std::string_view format) {
  for (const Dialect* const dialect : dialects) {
    if (dialect->format == format) return *dialect;
  }
  return onnx::dialect;
}
inline const Dialect& dialect_of(const schema::Model& model) { return dialect_of(model.header().format); }

}  // namespace onnxlens::analysis
