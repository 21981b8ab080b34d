// Holds the operators of a model to the list of a target.
#include <algorithm>
#include <map>

#include "../dialect.hpp"
#include "context.hpp"

namespace onnxlens::analysis::lints {
namespace {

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

void lint_target(Context& context, const Target& target) {
  const schema::Model& model = context.model;
  std::map<std::pair<OperatorId, std::optional<std::int64_t>>, OperatorUse> uses;
  for (const NodeId node : context.live_nodes()) {
    const schema::Operator& op = model.op(node);
    if (exists(op.function)) continue;  // Its nodes are judged in its place.
    OperatorUse& use = uses[{model.operator_id(node), dialect_of(model).opset_of(model, node)}];
    use.nodes.add({node});
    use.sees_data |=
        std::ranges::any_of(context.wiring.outputs(node), [&](ValueId value) { return context.flow.is_data(value); });
  }
  for (const auto& [key, use] : uses) judge(context, target, model.op(key.first), key.second, use);
  context.report({&kinds::target_list, concat(target.name, ": checked against ", target.source)});
}

}  // namespace onnxlens::analysis::lints
