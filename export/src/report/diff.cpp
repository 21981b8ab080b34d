#include <algorithm>
#include <array>
#include <onnxlens/export/describe.hpp>
#include <onnxlens/export/diff_report.hpp>
#include <onnxlens/export/json.hpp>
#include <onnxlens/export/names.hpp>
#include <onnxlens/export/table.hpp>
#include <onnxlens/export/text.hpp>
#include <onnxlens/wire/hash.hpp>
#include <unordered_map>

#include "section.hpp"

namespace onnxlens::exporter {
namespace {

using analysis::Change;
using analysis::ChangeAction;
using analysis::ChangeKind;
using analysis::ChangeSubject;

enum class DiffSection : std::uint8_t { interface, header, nodes, weights, names };

DiffSection section_for(const Change& change) {
  if (change.subject == ChangeSubject::input || change.subject == ChangeSubject::output) return DiffSection::interface;
  switch (change.kind()) {
    case ChangeKind::opset:
    case ChangeKind::metadata: return DiffSection::header;
    case ChangeKind::weight: return DiffSection::weights;
    case ChangeKind::rename: return DiffSection::names;
    default: return DiffSection::nodes;
  }
}

std::string sign_of(const Change& change) {
  if (change.subject == ChangeSubject::attribute) return "~";
  return change.action == ChangeAction::added ? "+" : change.action == ChangeAction::removed ? "-" : "~";
}

Style style_of(const Change& change) {
  const std::string sign = sign_of(change);
  return sign == "+" ? Style::good : sign == "-" ? Style::bad : Style::warning;
}

/// Changes that read the same.
struct ChangeGroup {
  const Change* first;
  std::string words;
  std::vector<std::string_view> names{};

  [[nodiscard]] std::string times() const { return names.size() > 1 ? "×" + with_commas(names.size()) : ""; }

  [[nodiscard]] std::string folded_names() const {
    constexpr std::size_t most_folded = 1000;
    const std::vector<NameGroup> folds = fold_names(std::span{names}.first(std::min(names.size(), most_folded)));
    return concat(shortened(folds[0].pattern, 72), folds[0].members.size() < names.size() ? ", …" : "");
  }
};

class DiffText {
 public:
  DiffText(const DiffReport& report, Output& output, bool all)
      : report_(report), diff_(report.diff), output_(output), all_(all) {}

  void write() {
    write_entries("Interface", DiffSection::interface);
    write_entries("Opsets and metadata", DiffSection::header);
    write_operators();
    write_nodes();
    write_weights();
    write_names();
    write_verdict();
  }

 private:
  /// A rewiring is the same as another if the operators at its ends are.
  [[nodiscard]] std::string group_key(const Change& change, const std::string& words) const {
    if (change.error) return concat(words, ' ', change.error->largest, ' ', change.error->relative);
    if (change.action != ChangeAction::rewired) return concat(to_string(change.subject), words);
    const auto source = [](const schema::Model& model, ValueId value) {
      const NodeId producer = exists(value) ? model.wiring().value(value).producer : no<NodeId>;
      return exists(producer) ? model.op(producer).name : "";
    };
    return concat(words.substr(0, words.find(':')), ' ', source(report_.before, change.before.value), ' ',
                  source(report_.after, change.after.value));
  }

  [[nodiscard]] std::vector<ChangeGroup> groups_in(DiffSection section) const {
    std::vector<ChangeGroup> groups;
    std::unordered_map<std::string, std::size_t, wire::TextHash> places;
    for (const Change& change : diff_.changes) {
      if (section_for(change) != section) continue;
      std::string words = report_.describe(change);
      const bool stands_alone = all_ || section == DiffSection::header;
      const std::size_t place =
          stands_alone ? groups.size() : places.try_emplace(group_key(change, words), groups.size()).first->second;
      if (place == groups.size()) groups.push_back({&change, std::move(words)});
      groups[place].names.push_back(change.name());
    }
    return groups;
  }

  void write_entries(std::string_view title, DiffSection section) {
    Table table{{{""}, {""}, {""}, {""}, {""}}};
    for (const ChangeGroup& group : groups_in(section)) {
      const bool is_plain = group.first->subject == ChangeSubject::property || group.first->name() == "ir_version";
      table.add({sign_of(*group.first), std::string{is_plain ? "" : to_string(group.first->subject)},
                 group.folded_names(), group.words, group.times()},
                style_of(*group.first));
    }
    write_section(output_, title, table);
  }

  void write_operators() {
    Table table{{{""}, {"", Align::right}, {""}, {"", Align::right}, {"", Align::right}}};
    for (const auto& [name, before, after] : diff_.operators) {
      table.add({shortened(name, 64), with_commas(before), "→", with_commas(after),
                 after > before ? "+" + with_commas(after - before) : "-" + with_commas(before - after)});
    }
    write_section(output_, "Operators", table);
  }

  void write_nodes() {
    constexpr std::size_t most_groups = 50;
    const std::vector<ChangeGroup> groups = groups_in(DiffSection::nodes);
    if (groups.empty()) return;
    output_.write(output_.styled(Style::strong, "Nodes"), '\n');
    const std::size_t shown = all_ ? groups.size() : std::min(groups.size(), most_groups);
    for (const ChangeGroup& group : std::span{groups}.first(shown)) {
      output_.write("  ", output_.styled(style_of(*group.first), concat(sign_of(*group.first), ' ', group.words)),
                    group.names.size() > 1 ? "  " : "", group.times(), "\n      ", group.folded_names());
      const bool is_new = group.first->action == ChangeAction::added;
      if (const NodeId node = is_new ? group.first->after.node : group.first->before.node;
          exists(node) && group.names.size() == 1) {
        output_.write("  #", node_place(is_new ? report_.after : report_.before, node));
      }
      output_.write('\n');
    }
    if (shown < groups.size())
      output_.write("  … and ", with_commas(groups.size() - shown), " more; --all lists every change\n");
    output_.write('\n');
  }

  void write_weights() {
    Table table{{{""}, {"Name"}, {"Change"}, {""}, {"Largest error", Align::right}, {"Relative error", Align::right}}};
    for (const ChangeGroup& group : groups_in(DiffSection::weights)) {
      const std::optional<analysis::WeightError>& error = group.first->error;
      table.add({sign_of(*group.first), group.folded_names(), group.words, group.times(),
                 error ? short_number(error->largest) : "", error ? short_number(error->relative) : ""},
                style_of(*group.first));
    }
    write_section(output_, "Weights", table);
  }

  void write_names() {
    constexpr std::size_t examples = 3;
    Table table{{{""}, {""}, {""}}};
    for (const ChangeSubject subject :
         {ChangeSubject::graph, ChangeSubject::node, ChangeSubject::tensor, ChangeSubject::weight}) {
      std::uint64_t count = 0;
      for (const Change& change : diff_.changes) {
        if (change.subject != subject || section_for(change) != DiffSection::names || (++count > examples && !all_))
          continue;
        table.add({std::string{to_string(subject)}, change.name().empty() ? "(no name)" : shortened(change.name(), 72),
                   report_.describe(change)});
      }
      if (count > examples && !all_) table.add({"", concat("… and ", with_commas(count - examples), " more")});
    }
    write_section(output_, "Names and order", table);
  }

  void write_verdict() {
    std::array<std::uint64_t, 5> counts{};
    for (const Change& change : diff_.changes) {
      ++counts[static_cast<std::size_t>(change.kind() == ChangeKind::rename ? DiffSection::names
                                                                            : section_for(change))];
    }
    constexpr std::array<std::string_view, 5> places{"the interface", "opsets and metadata", "nodes", "weights",
                                                     "names or order"};
    std::vector<std::string> parts;
    for (std::size_t at = 0; at < counts.size(); ++at) {
      if (counts[at] != 0)
        parts.push_back(
            concat(parts.empty() ? counted(counts[at], "change") : with_commas(counts[at]), " in ", places[at]));
    }
    if (diff_.is_undecided()) {
      output_.write("Unknown whether the models are the same: no change was found, but ",
                    counted(diff_.weights_unread, "weight"),
                    " could not be read. --no-weights compares the structure alone");
    } else if (diff_.same()) {
      output_.write(diff_.weights_unread == 0 ? "No differences" : "No differences in what could be read");
    } else {
      output_.write(join(parts, ", "), counts[0] + counts[2] == 0 ? "; the structure is the same" : "");
    }
    output_.write(".\n");
  }

  const DiffReport& report_;
  const analysis::Diff& diff_;
  Output& output_;
  bool all_;
};

void write_change_members(JsonWriter& json, const DiffReport& report, const Change& change) {
  json.field("kind", to_string(change.kind()));
  json.field("name", change.name());
  std::string message = report.describe(change);
  if (change.error)
    append(message, "; largest error ", short_number(change.error->largest), ", relative ",
           short_number(change.error->relative));
  json.field("message", message);
  json.field("action", to_string(change.action));
  json.field("subject", to_string(change.subject));
  if (!change.after.name.empty() && change.after.name != change.name()) json.field("new_name", change.after.name);
  if (exists(change.before.node)) json.key("node_a").node(report.before, change.before.node);
  if (exists(change.after.node)) json.key("node_b").node(report.after, change.after.node);
  if (exists(change.before.attribute)) {
    json.field("attribute", report.before.attribute_name(change.before.attribute));
  } else if (exists(change.after.attribute)) {
    json.field("attribute", report.after.attribute_name(change.after.attribute));
  }
  if (!change.error) return;
  json.field("elements", change.error->elements);
  json.field("differing", change.error->differing);
  json.field("max_error", change.error->largest);
  json.field("relative_error", change.error->relative);
}

}  // namespace

void DiffReport::write_text(Output& output, bool all) const { DiffText{*this, output, all}.write(); }

void DiffReport::write_json(Output& output) const {
  JsonWriter json{output};
  json.object([&] {
    json.field("same", diff.is_undecided() ? std::nullopt : std::optional{diff.same()});
    json.key("changes").array([&] {
      for (const Change& change : diff.changes) json.object([&] { write_change_members(json, *this, change); });
    });
    json.key("operators").object([&] {
      for (const analysis::OperatorChange& op : diff.operators)
        json.key(op.name).values(std::array{op.before, op.after});
    });
    json.field("weights_compared", diff.weights_compared);
    json.field("weights_unread", diff.weights_unread);
  });
}

}  // namespace onnxlens::exporter
