// Says which runtimes take the model: ONNX Runtime by its versions, and a target by its list.
#include <algorithm>
#include <array>
#include <map>
#include <onnxlens/analysis/check.hpp>

#include "context.hpp"

namespace onnxlens::analysis::lints {
namespace {

/// The newest versions that a release of ONNX Runtime loads.
struct RuntimeRelease {
  std::string_view name;
  std::int64_t ir_version;
  std::int64_t opset;
  std::int64_t ml_opset;
};

// The releases that raised a version. docs/lint.md gives the sources.
constexpr std::array<RuntimeRelease, 16> runtime_releases{{
    {"1.0", 6, 11, 2},
    {"1.3", 7, 12, 2},
    {"1.6", 7, 13, 2},
    {"1.8", 7, 14, 2},
    {"1.9", 8, 15, 2},
    {"1.11", 8, 16, 2},
    {"1.12", 8, 17, 3},
    {"1.14", 8, 18, 3},
    {"1.15", 8, 19, 3},
    {"1.16", 9, 19, 3},
    {"1.17", 9, 20, 4},
    {"1.18", 10, 21, 4},
    {"1.21", 10, 22, 5},
    {"1.23", 11, 23, 5},
    {"1.24", 13, 25, 5},
    {"1.26", 13, 26, 5},
}};

void lint_versions(Context& context) {
  const std::int64_t ir_version = context.model.header().ir_version.value_or(0);
  const std::optional<std::int64_t> opset = context.model.opset_version("");
  const std::optional<std::int64_t> ml_opset = context.model.opset_version("ai.onnx.ml");
  if (opset && *opset < 7) {
    const bool is_used =
        std::ranges::any_of(context.live_nodes(), [&](NodeId node) { return context.model.op(node).domain.empty(); });
    if (is_used) context.report({&kinds::old_opset, concat("the model is at opset ", *opset)});
  }
  const auto* const oldest = std::ranges::find_if(runtime_releases, [&](const RuntimeRelease& release) {
    return ir_version <= release.ir_version && opset.value_or(0) <= release.opset &&
           ml_opset.value_or(0) <= release.ml_opset;
  });
  const std::string versions = concat("IR version ", ir_version, opset ? concat(", opset ", *opset) : "",
                                      ml_opset ? concat(", ai.onnx.ml ", *ml_opset) : "");
  context.report({&kinds::runtime_version,
                  oldest == runtime_releases.end()
                      ? concat("no ONNX Runtime up to ", runtime_releases.back().name, " takes ", versions)
                      : concat("ONNX Runtime ", oldest->name, " or later takes ", versions)});
}

/// Missing external files are left out: a model without its weights can be linted.
void lint_validity(Context& context) {
  const Result<Findings> findings = check(context.model, {.external_files = false, .max_per_code = 1});
  if (!findings || findings->ok()) return;
  Finding first = findings->list.front();
  const std::uint64_t errors = findings->count(Severity::error);
  first.kind = &kinds::invalid_model;
  first.count = errors;
  if (errors > 1) append(first.message, ", and ", counted(errors - 1, "more error"));
  context.report(std::move(first));
}

/// The live nodes of one operator at one opset.
struct OperatorUse {
  Group nodes;
  bool sees_data = false;
};

void judge(Context& context, const Target& target, const schema::Operator& op, std::optional<std::int64_t> opset,
           const OperatorUse& use) {
  const std::vector<TargetEntry>& entries = target.find(op);
  const auto entry =
      std::ranges::find_if(entries, [&](const TargetEntry& each) { return !opset || each.covers(*opset); });
  const auto usable =
      std::ranges::find_if(entries, [](const TargetEntry& each) { return each.support != Support::no; });
  const auto report = [&](const FindingKind& kind, std::string_view verdict) {
    // Fixing the dimensions and simplifying may then remove them.
    const std::string_view remark = use.sees_data ? "" : ", on constants and shapes alone";
    context.report(use.nodes.finding(kind, concat(operator_label(op), verdict, " (", counted(use.nodes.count, "node"),
                                                  remark, "): ", use.nodes.node_names(context.model))));
  };
  if (entries.empty()) {
    report(kinds::unsupported_operator, concat(" is not in the list of ", target.name));
  } else if (entry != entries.end() ? entry->support == Support::no : usable == entries.end()) {
    report(kinds::unsupported_operator, concat(" is not supported by ", target.name));
  } else if (entry == entries.end()) {
    report(kinds::unsupported_opset,
           concat(" is at opset ", opset.value_or(0), ", but ", target.name, " lists ", usable->opset_text()));
  } else if (entry->support == Support::partial) {
    report(kinds::partial_operator, concat(" is partly supported by ", target.name));
  }
}

}  // namespace

void lint_runtime(Context& context) {
  if (context.wants(kinds::invalid_model)) lint_validity(context);
  lint_versions(context);
}

void lint_target(Context& context, const Target& target) {
  const schema::Model& model = context.model;
  std::map<std::pair<OperatorId, std::optional<std::int64_t>>, OperatorUse> uses;
  for (const NodeId node : context.live_nodes()) {
    const schema::Operator& op = model.op(node);
    if (exists(op.function)) continue;  // Its nodes are judged in its place.
    OperatorUse& use = uses[{model.operator_id(node), model.opset_version(op.domain, model.graph_of(node))}];
    use.nodes.add({node});
    use.sees_data |=
        std::ranges::any_of(context.wiring.outputs(node), [&](ValueId value) { return context.flow.is_data(value); });
  }
  for (const auto& [key, use] : uses) judge(context, target, model.op(key.first), key.second, use);
  context.report({&kinds::target_list, concat(target.name, ": checked against ", target.source)});
}

}  // namespace onnxlens::analysis::lints
