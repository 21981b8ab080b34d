#include "collector.hpp"

#include <algorithm>
#include <onnxlens/wire/hash.hpp>
#include <onnxlens/wire/id_table.hpp>
#include <utility>

namespace onnxlens::analysis::reporting {

std::string clipped(std::string_view name) {
  std::size_t most = 120;
  if (name.size() <= most) return std::string{name};
  while (most > 116 && (static_cast<unsigned char>(name[most]) & 0xc0U) == 0x80U) --most;  // Inside a character.
  return concat(name.substr(0, most), "…");
}

std::string quote(std::string_view name) { return concat('"', clipped(name), '"'); }

std::string domain_label(std::string_view domain) { return clipped(schema::domain_name(domain)); }

std::string operator_label(const schema::Operator& op) {
  const std::string domain = clipped(op.domain);
  const std::string name = clipped(op.name);
  const std::string overload = clipped(op.overload);
  return schema::Operator{domain, name, overload}.full_name();
}

std::string function_label(const schema::Function& function) {
  return "function " + operator_label({function.domain, function.name, function.overload});
}

namespace {

/// `node 7 "conv1"`
std::string place_label(const schema::Model& model, NodeId node) {
  std::string label = "node ";
  for (const schema::PathStep& step : model.path_to(node)) {
    append(label, step.index);
    if (!step.attribute.empty()) append(label, '/', clipped(step.attribute), '/');
  }
  if (const std::string_view name = model.node(node).name; !name.empty()) append(label, ' ', quote(name));
  const FunctionId function = model.graph(model.graph_of(node)).function;
  if (exists(function)) append(label, " in ", function_label(model.function(function)));
  return label;
}

}  // namespace

std::string node_label(const schema::Model& model, NodeId node) {
  const schema::Operator& op = model.op(node);
  return concat(operator_label(op), op.name.empty() ? "" : " ", place_label(model, node));
}

std::string graph_label(const schema::Model& model, GraphId graph) {
  const schema::Graph& described = model.graph(graph);
  if (exists(described.owner))
    return concat(clipped(described.attribute_name), " of ", node_label(model, described.owner));
  return exists(described.function) ? function_label(model.function(described.function)) : "the main graph";
}

bool Collector::admit(const FindingKind& kind) {
  auto tally = std::ranges::find(findings_.tallies, &kind, &FindingTally::kind);
  if (tally == findings_.tallies.end()) tally = findings_.tallies.insert(tally, {&kind});
  ++tally->found;
  if (tally->listed >= max_per_code_) return false;
  ++tally->listed;
  return true;
}

void Collector::list(const FindingKind& kind, Subject subject, std::string message) {
  Group group;
  group.add(subject);
  findings_.list.push_back(group.finding(kind, std::move(message)));
}

void Collector::list_at_node(const FindingKind& kind, Subject subject, const std::string& predicate) {
  list(kind, subject, concat(node_label(model_, subject.node), ' ', predicate));
}

void Collector::add(Finding finding) {
  if (admit(*finding.kind)) findings_.list.push_back(std::move(finding));
}

Findings Collector::finish() && {
  std::ranges::stable_sort(findings_.tallies, std::greater{}, [](const FindingTally& t) { return t.kind->severity; });
  std::vector<Finding> ordered;
  for (const FindingTally& tally : findings_.tallies) {
    for (Finding& finding : findings_.list) {
      if (finding.kind == tally.kind) ordered.push_back(std::move(finding));
    }
  }
  return {std::move(ordered), std::move(findings_.tallies)};
}

void Group::add(Subject subject) {
  if (++count > most_kept) return;
  if (exists(subject.node)) nodes.push_back(subject.node);
  if (!subject.tensor.empty()) tensors.emplace_back(subject.tensor);
}

Group Group::of(std::span<const NodeId> nodes) {
  Group group;
  for (const NodeId node : nodes) group.add({node});
  return group;
}

std::string Group::node_names(const schema::Model& model) const {
  return first_few(nodes, count, 2, [&](NodeId node) { return place_label(model, node); });
}

std::string Group::tensor_names() const { return first_few(tensors, count, 3, quote); }

Finding Group::finding(const FindingKind& kind, std::string message, std::vector<std::string> fix) const {
  return {&kind, std::move(message), nodes, tensors, count, std::move(fix)};
}

std::vector<NodeId> nodes_with_taken_names(const schema::Model& model) {
  const std::uint64_t seed = wire::table_seed();
  std::vector<NodeId> repeats;
  std::vector<std::string_view> names;
  for (const GraphId graph : model.graphs()) {
    const IdRange<NodeId> nodes = model.graph(graph).nodes;
    wire::IdTable seen{nodes.size()};
    names.clear();
    for (const NodeId node : nodes) {
      const std::string_view name = model.node(node).name;
      if (name.empty()) continue;
      std::uint32_t& first =
          seen.claim(wire::hash_text(seed, name), [&](std::uint32_t at) { return names[at] == name; });
      if (first == wire::IdTable::absent) {
        first = static_cast<std::uint32_t>(names.size());
        names.push_back(name);
      } else {
        repeats.push_back(node);
      }
    }
  }
  return repeats;
}

}  // namespace onnxlens::analysis::reporting
