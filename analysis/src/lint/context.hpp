#pragma once

#include <onnxlens/analysis/flow.hpp>
#include <onnxlens/analysis/lint.hpp>
#include <onnxlens/analysis/roles.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "../collector.hpp"
#include "../live_parts.hpp"
#include "kinds.hpp"

namespace onnxlens::analysis::lints {

using namespace reporting;
using Fix = std::vector<std::string>;

/// What the rules of `lint` share.
class Context {
 public:
  Context(const schema::Model& linted, const Shapes& inferred, const LintOptions& given,
          std::vector<const FindingKind*> ignored);

  const schema::Model& model;
  const schema::Wiring& wiring;
  const Shapes& shapes;
  const LintOptions& options;
  const Roles roles;
  const Flow flow;
  bool offers_fixes = true;

  /// Whether the main graph's outputs depend on it, through any bodies and calls.
  [[nodiscard]] bool is_live(NodeId node) const { return live_.nodes[node]; }
  [[nodiscard]] bool is_live(ValueId value) const { return live_.values[value]; }
  [[nodiscard]] bool is_live(GraphId graph) const { return live_.graphs[graph]; }
  /// Ascending.
  [[nodiscard]] const std::vector<NodeId>& live_nodes() const { return live_list_; }

  /// Inside a function, what holds in one of its calls.
  [[nodiscard]] const Fact& fact(ValueId value) const;
  /// Whether the node exists and is this operator of ai.onnx.
  [[nodiscard]] bool is(NodeId node, std::string_view op) const;
  /// The node that writes an input; none if there is no such node or input.
  [[nodiscard]] NodeId source(NodeId node, std::size_t input = 0) const;
  /// The same if that node is of the same graph, and nothing else sees the value.
  [[nodiscard]] NodeId private_source(NodeId node, std::size_t input = 0) const;
  /// Whether the value exists and depends on weights alone.
  [[nodiscard]] bool is_constant(ValueId value) const { return exists(value) && flow[value] == Carries::constant; }

  [[nodiscard]] bool wants(const FindingKind& kind) const;
  void ignore(const FindingKind& kind) { ignored_.push_back(&kind); }
  void report(Finding finding);
  /// "3 Cast nodes <predicate>: 7, 9 and 12", unless the group is empty. `noun` is "Cast node".
  void report_nodes(const FindingKind& kind, const Group& group, std::string_view noun, std::string_view predicate,
                    Fix fix = {});
  void report_unused_bytes(std::uint64_t bytes, std::string_view where);
  Findings finish() && { return std::move(found_).finish(); }

 private:
  std::vector<const FindingKind*> ignored_;
  Collector found_;
  IdVector<FunctionId, ShapeScope> scopes_;
  LiveParts live_;
  std::vector<NodeId> live_list_;
};

/// "Conv ×3, Relu", the most frequent first.
std::string operator_counts(const schema::Model& model, std::span<const NodeId> nodes);

inline Fix simplify_with(const char* passes) { return {"simplify", "--passes", passes}; }

/// Adds a flag with its value, unless no command line could hold that value.
void append_flag(Fix& fix, std::string_view flag, std::string_view value);

// The advice that holds for every format.
void lint_target(Context& context, const Target& target);
void lint_intake(Context& context);
void lint_unused_bytes(Context& context);
void lint_local_paths(Context& context);
void lint_unused(Context& context);
void lint_precision(Context& context);
void lint_shapes(Context& context);

}  // namespace onnxlens::analysis::lints
