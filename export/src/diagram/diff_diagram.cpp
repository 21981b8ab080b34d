#include <algorithm>
#include <onnxlens/analysis/flow.hpp>
#include <onnxlens/export/diff_diagram.hpp>
#include <onnxlens/export/text.hpp>
#include <onnxlens/wire/hash.hpp>
#include <unordered_map>

namespace onnxlens::exporter {
namespace {

using analysis::Change;
using analysis::ChangeAction;
using analysis::ChangeKind;

struct ChangeNote {
  BoxChange change;
  std::string line;  ///< Short, and the same in each copy of a block.
};

/// For each node, the nearest one that a picture shows: itself, or the first that it feeds.
IdVector<NodeId, NodeId> shown_nodes(const schema::Model& model) {
  const schema::Wiring& wiring = model.wiring();
  const analysis::Roles roles{model};
  const analysis::Flow flow{model, roles};
  IdVector<NodeId, NodeId> shown(model.nodes().size(), no<NodeId>);
  for (const GraphId graph : model.graphs()) {
    const std::span<const NodeId> order = wiring.order(graph);
    for (std::size_t at = order.size(); at-- > 0;) {
      const NodeId node = order[at];
      if (flow.is_data(wiring.output(node))) shown[node] = node;
      for (const ValueId input : wiring.inputs(node)) {
        const NodeId producer = exists(input) ? wiring.value(input).producer : no<NodeId>;
        if (exists(producer) && exists(shown[node]) && !flow.is_data(input)) shown[producer] = shown[node];
      }
    }
  }
  return shown;
}

ChangeNote note_for(const DiffReport& report, const Change& change) {
  const auto op = [](const schema::Model& model, NodeId node) { return shortened(model.op(node).name, 24); };
  if (change.kind() == ChangeKind::weight) {
    const bool is_learnt = change.error && change.error->elements > 8;
    return {BoxChange::weights, is_learnt ? "weights differ" : shortened(report.describe(change), 48)};
  }
  if (change.kind() == ChangeKind::attribute) return {BoxChange::changed, shortened(report.describe(change), 48)};
  switch (change.action) {
    case ChangeAction::added: return {BoxChange::added, "added " + op(report.after, change.after.node)};
    case ChangeAction::removed: return {BoxChange::removed, "removed " + op(report.before, change.before.node)};
    case ChangeAction::rewired: return {BoxChange::changed, concat("input ", change.after.position, " rewired")};
    default: return {BoxChange::changed, "was " + op(report.before, change.before.node)};
  }
}

using NodeNotes = std::unordered_map<NodeId, std::vector<ChangeNote>>;

NodeNotes notes_by_node(const DiffReport& report) {
  const IdVector<NodeId, NodeId> shown = shown_nodes(report.after);
  NodeNotes notes;
  for (const Change& change : report.diff.changes) {
    const ChangeKind kind = change.kind();
    const NodeId node = exists(change.near) ? change.near : change.after.node;
    if ((kind != ChangeKind::node && kind != ChangeKind::attribute && kind != ChangeKind::weight) || !exists(node) ||
        !exists(shown[node]))
      continue;
    notes[shown[node]].push_back(note_for(report, change));
  }
  return notes;
}

/// When weights differ all over, as after training, opening each block would say nothing more.
std::vector<Reveal> reveals_for(const NodeNotes& notes) {
  constexpr std::size_t few = 12;
  const auto only_weights = [](const auto& entry) {
    return std::ranges::all_of(entry.second, [](const ChangeNote& note) { return note.change == BoxChange::weights; });
  };
  const bool skips_weights = static_cast<std::size_t>(std::ranges::count_if(notes, only_weights)) > few;
  std::vector<Reveal> reveals;
  for (const auto& entry : notes) {
    if (skips_weights && only_weights(entry)) continue;
    std::uint64_t reason = 0;
    for (const ChangeNote& note : entry.second) reason += wire::hash_text(0, note.line);
    reveals.push_back({entry.first, reason});
  }
  std::ranges::sort(reveals, {}, &Reveal::node);
  return reveals;
}

void mark_box(Box& box, const NodeNotes& notes) {
  constexpr std::size_t most_lines = 3;
  std::vector<std::string_view> lines;
  for (const NodeId node : box.nodes) {
    const auto found = notes.find(node);
    if (found == notes.end()) continue;
    for (const ChangeNote& note : found->second) {
      box.change = std::max(box.change, note.change);
      if (lines.size() <= most_lines && std::ranges::find(lines, note.line) == lines.end()) lines.push_back(note.line);
    }
  }
  if (lines.empty()) return;
  box.symbol.clear();
  box.highlighted = box.kind == BoxKind::frame;
  for (std::size_t at = 0; at < lines.size(); ++at) box.lines.emplace_back(at < most_lines ? lines[at] : "…");
}

void mark_port(Box& box, const DiffReport& report,
               const std::unordered_map<std::string_view, const Change*, wire::TextHash>& ports) {
  for (const std::string_view name : box.tensors) {
    const auto found = ports.find(name);
    if (found == ports.end()) continue;
    box.change = found->second->action == ChangeAction::added ? BoxChange::added : BoxChange::changed;
    const bool is_renamed = found->second->action == ChangeAction::renamed;
    box.lines.push_back(is_renamed ? "was " + shortened(found->second->name(), 40)
                                   : shortened(report.describe(*found->second), 72));
    return;
  }
}

}  // namespace

Result<Diagram> make_diff_diagram(const DiffReport& report, const analysis::Shapes& shapes, DiagramOptions options) {
  const NodeNotes notes = notes_by_node(report);
  options.reveal = reveals_for(notes);
  Result<Diagram> diagram = make_diagram(report.after, shapes, options);
  if (!diagram) return diagram;

  std::unordered_map<std::string_view, const Change*, wire::TextHash> inputs;
  std::unordered_map<std::string_view, const Change*, wire::TextHash> outputs;
  for (const Change& change : report.diff.changes) {
    if (change.subject == analysis::ChangeSubject::input) inputs[change.after.name] = &change;
    if (change.subject == analysis::ChangeSubject::output) outputs[change.after.name] = &change;
  }
  for (Box& box : diagram->boxes) {
    const bool is_port = box.kind == BoxKind::input || box.kind == BoxKind::output;
    is_port ? mark_port(box, report, box.kind == BoxKind::input ? inputs : outputs) : mark_box(box, notes);
  }
  const auto count = static_cast<std::uint64_t>(std::ranges::count_if(
      report.diff.changes, [](const Change& change) { return change.kind() != ChangeKind::rename; }));
  diagram->subtitle = report.diff.is_undecided() ? "no differences found, but some weights could not be read"
                      : report.diff.same()       ? "no differences"
                      : count == 0               ? "only names or order differ"
                                                 : counted(count, "change");
  diagram->hash = 0;
  return diagram;
}

}  // namespace onnxlens::exporter
