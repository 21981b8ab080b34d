#include "context.hpp"

#include <algorithm>
#include <map>

namespace onnxlens::analysis::lints {
namespace {

/// State reaches the outputs of later runs.
std::vector<NodeId> state_nodes(const schema::Model& model, const Roles& roles) {
  std::vector<NodeId> nodes;
  for (const NodeId node : model.nodes()) {
    if (roles[node] == Role::state) nodes.push_back(node);
  }
  return nodes;
}

}  // namespace

Context::Context(const schema::Model& linted, const Shapes& inferred, const LintOptions& given,
                 std::vector<const FindingKind*> ignored)
    : model(linted),
      wiring(linted.wiring()),
      shapes(inferred),
      options(given),
      roles(linted),
      flow(linted, roles),
      ignored_(std::move(ignored)),
      found_(linted, given.max_per_code),
      scopes_(linted.functions().size()),
      live_(linted, state_nodes(linted, roles)) {
  for (const NodeId call : live_.calls) {
    const FunctionId caller = model.graph(model.graph_of(call)).function;
    scopes_[model.op(call).function] = exists(caller) ? scopes_[caller].call(call) : shapes.call(call);
  }
  for (const NodeId node : model.nodes()) {
    if (live_.nodes[node]) live_list_.push_back(node);
  }
}

const Fact& Context::fact(ValueId value) const {
  const FunctionId function = exists(value) ? model.graph(wiring.value(value).graph).function : no<FunctionId>;
  return exists(function) ? scopes_[function][value] : shapes[value];
}

bool Context::is(NodeId node, std::string_view op) const {
  return exists(node) && model.op(node).name == op && model.op(node).domain.empty();
}

NodeId Context::source(NodeId node, std::size_t input) const {
  const ValueId value = exists(node) ? wiring.input(node, input) : no<ValueId>;
  return exists(value) ? wiring.value(value).producer : no<NodeId>;
}

NodeId Context::private_source(NodeId node, std::size_t input) const {
  const NodeId producer = source(node, input);
  if (!exists(producer)) return producer;
  // A reader in a body counts twice, since the node that holds the body reads the value too.
  const ValueId value = wiring.input(node, input);
  return wiring.consumers(value).size() == 1 && !wiring.value(value).is_output ? producer : no<NodeId>;
}

bool Context::wants(const FindingKind& kind) const { return std::ranges::find(ignored_, &kind) == ignored_.end(); }

void Context::report(Finding finding) {
  const bool changes_weights = finding.kind == &kinds::unfused_batch_norm || finding.kind == &kinds::missed_fusion ||
                               finding.kind == &kinds::unused_weight || finding.kind == &kinds::duplicate_weights;
  // From IR version 4 on, a caller may feed such an input, so `simplify` leaves it alone unless told.
  const auto has_default = [&](ValueId input) { return exists(wiring.value(input).initializer); };
  if (changes_weights && !finding.fix.empty() && model.header().ir_version >= 4 &&
      std::ranges::any_of(wiring.inputs(main_graph), has_default))
    finding.fix.emplace_back("--freeze-weights");
  if (!offers_fixes) finding.fix.clear();
  if (wants(*finding.kind)) found_.add(std::move(finding));
}

void Context::report_nodes(const FindingKind& kind, const Group& group, std::string_view noun,
                           std::string_view predicate, Fix fix) {
  if (group.count == 0) return;
  report(group.finding(
      kind, concat(counted(group.count, noun), predicate.empty() ? "" : " ", predicate, ": ", group.node_names(model)),
      std::move(fix)));
}

void Context::report_unused_bytes(std::uint64_t bytes, std::string_view where) {
  if (bytes != 0) report({&kinds::unused_bytes, concat(counted(bytes, "byte"), ' ', where)});
}

void append_flag(Fix& fix, std::string_view flag, std::string_view value) {
  if (value.size() > 1000 || value.find('\0') != std::string_view::npos) return;
  // A value that starts with a dash would be read as another flag.
  if (value.starts_with('-')) return fix.push_back(concat(flag, '=', value));
  fix.emplace_back(flag);
  fix.emplace_back(value);
}

std::string operator_counts(const schema::Model& model, std::span<const NodeId> nodes) {
  std::map<OperatorId, std::uint64_t> counts;
  for (const NodeId node : nodes) ++counts[model.operator_id(node)];
  std::vector<std::pair<OperatorId, std::uint64_t>> sorted{counts.begin(), counts.end()};
  std::ranges::stable_sort(sorted, std::greater{}, [](const auto& entry) { return entry.second; });
  return first_few(sorted, sorted.size(), 5, [&](const auto& entry) {
    return concat(operator_label(model.op(entry.first)), entry.second == 1 ? "" : concat(" ×", entry.second));
  });
}

}  // namespace onnxlens::analysis::lints
