// The opsets, doc strings and metadata of two models and of their parts.
#include <algorithm>
#include <map>
#include <onnxlens/wire/words.hpp>
#include <tuple>

#include "side.hpp"

namespace onnxlens::analysis::diff {
namespace {

using Entries = std::map<std::string_view, std::string>;

/// Calls `use` with the change of each entry that differs.
template <class Use>
void for_each_change(ChangeSubject subject, const Entries& before, const Entries& after, Use use) {
  for (const auto& [key, text] : before) {
    const auto twin = after.find(key);
    if (twin == after.end()) {
      use(Change{ChangeAction::removed, subject, {.name = key, .text = text}});
    } else if (twin->second != text) {
      use(Change{ChangeAction::changed, subject, {.name = key, .text = text}, {.name = key, .text = twin->second}});
    }
  }
  for (const auto& [key, text] : after) {
    if (!before.contains(key)) use(Change{ChangeAction::added, subject, {}, {.name = key, .text = text}});
  }
}

Entries opset_entries(std::span<const schema::Opset> opsets, std::optional<std::int64_t> ir_version = {}) {
  Entries entries;
  for (const schema::Opset& opset : opsets) entries[schema::domain_name(opset.domain)] = concat(opset.version);
  if (ir_version) entries["ir_version"] = concat(*ir_version);
  return entries;
}

Entries header_entries(const Side& side) {
  const schema::Header& header = side.model.header();
  const auto defaults =
      std::ranges::count_if(side.wiring.inputs(main_graph), [&](ValueId input) { return side.is_leaf(input); });
  Entries entries{
      {"format", std::string{header.format}},
      {"producer", concat(header.producer_name, header.producer_version.empty() ? "" : " ", header.producer_version)},
      {"domain", std::string{header.domain}},
      {"model_version", header.model_version == 0 ? "" : concat(header.model_version)},
      {"doc_string", std::string{header.doc}},
      {"graph.doc_string", std::string{side.model.graph().doc}},
      {"initializers as inputs", defaults == 0 ? "" : "listed"},
  };
  std::erase_if(entries, [](const auto& entry) { return entry.second.empty(); });
  return entries;
}

Entries property_entries(std::span<const schema::Property> properties) {
  Entries entries;
  for (const schema::Property& property : properties) entries[property.key] = property.value;
  return entries;
}

Entries single_entry(std::string_view key, std::string_view text) {
  return text.empty() ? Entries{} : Entries{{key, std::string{text}}};
}

/// "IMAGE: DATA_BATCH, ?"; empty if nothing is denoted.
std::string denotations_of(const schema::Type& type) {
  const auto is_denoted = [](const schema::Dimension& each) { return !each.denotation.empty(); };
  if (!type.shape || std::ranges::none_of(*type.shape, is_denoted)) return std::string{type.denotation};
  return concat(type.denotation, type.denotation.empty() ? "" : ": ",
                join(*type.shape, ", ", [&](const auto& each) { return is_denoted(each) ? each.denotation : "?"; }));
}

void compare_headers(Comparison& comparison) {
  const schema::Model& a = comparison.before.model;
  const schema::Model& b = comparison.after.model;
  const auto add = [&](Change change) { comparison.result.changes.push_back(std::move(change)); };
  for_each_change(ChangeSubject::opset, opset_entries(a.header().opsets, a.header().ir_version),
                  opset_entries(b.header().opsets, b.header().ir_version), add);
  for_each_change(ChangeSubject::property, header_entries(comparison.before), header_entries(comparison.after), add);
  for_each_change(ChangeSubject::property, property_entries(a.header().metadata), property_entries(b.header().metadata),
                  add);
  for_each_change(ChangeSubject::property, property_entries(a.graph().metadata), property_entries(b.graph().metadata),
                  add);
  if (a.graph().name != b.graph().name)
    add({ChangeAction::renamed, ChangeSubject::graph, {.name = a.graph().name}, {.name = b.graph().name}});
}

/// An exporter leaves a stack trace on every node, so one key is one change however many parts have it.
class PartProperties {
 public:
  explicit PartProperties(Comparison& comparison)
      : comparison_(comparison), a_(comparison.before.model), b_(comparison.after.model) {}

  void run() {
    for (const GraphPair& pair : comparison_.graphs) compare_graphs(pair);
    comparison_.for_each_twin([&](NodeId a, NodeId b) {
      const schema::Node first = a_.node(a);
      const schema::Node second = b_.node(b);
      if (first.doc != second.doc || !std::ranges::equal(first.metadata, second.metadata))
        compare_notes({"node", comparison_.before.name_of(a)}, first, second);
      compare_layer_versions(a, b);
    });
    for (const ValueId value : comparison_.before.wiring.values()) compare_weight(value);
    for (Tally& tally : tallies_) {
      const std::string_view name = tally.first.name;
      tally.change.holders = tally.count == 1 ? concat(tally.first.kind, ' ', name)
                                              : concat(counted(tally.count, tally.first.kind), ", such as ", name);
      comparison_.result.changes.push_back(std::move(tally.change));
    }
  }

 private:
  struct Part {
    std::string_view kind;
    std::string_view name;
  };

  struct Tally {
    Change change;
    Part first;
    std::uint64_t count = 0;
  };

  struct WeightNotes {
    std::string_view doc;
    std::vector<schema::Property> metadata;
  };

  void compare(Part part, ChangeSubject subject, const Entries& before, const Entries& after) {
    for_each_change(subject, before, after, [&](Change change) {
      // Other versions are another change; other texts are not.
      const std::string versions =
          subject == ChangeSubject::opset ? concat(change.before.text, ' ', change.after.text) : "";
      const auto [place, is_new] =
          places_.try_emplace({part.kind, change.name(), change.action, versions}, tallies_.size());
      if (is_new) tallies_.push_back({std::move(change), part});
      ++tallies_[place->second].count;
    });
  }

  template <class Holder>
  void compare_notes(Part part, const Holder& a, const Holder& b) {
    if (a.doc != b.doc)
      compare(part, ChangeSubject::property, single_entry("doc_string", a.doc), single_entry("doc_string", b.doc));
    compare(part, ChangeSubject::property, property_entries(a.metadata), property_entries(b.metadata));
  }

  /// In an IR each layer names its own opset, and one type may compute differently in two of them.
  void compare_layer_versions(NodeId a, NodeId b) {
    const std::optional<schema::LayerNotes> first = a_.source().layer_notes(a);
    const std::optional<schema::LayerNotes> second = first ? b_.source().layer_notes(b) : std::nullopt;
    const std::string_view type = a_.op(a).name;
    if (!second || first->opset == second->opset || type != b_.op(b).name) return;
    compare({"node", comparison_.before.name_of(a)}, ChangeSubject::opset, single_entry(type, first->opset),
            single_entry(type, second->opset));
  }

  void compare_graphs(const GraphPair& pair) {
    const schema::Graph& a = a_.graph(pair.before);
    const schema::Graph& b = b_.graph(pair.after);
    for (const auto& [in_a, in_b] : pair.outputs) compare_ports("output", a.outputs[in_a], b.outputs[in_b]);
    for (const auto& [in_a, in_b] : pair.inputs) compare_ports("input", in_a, in_b);
    if (exists(a.owner)) return compare_notes({"subgraph", a.name}, a, b);
    if (!exists(a.function)) return;
    const schema::Function& first = a_.function(a.function);
    const schema::Function& second = b_.function(b.function);
    const Part part{"function", first.name};
    const auto attributes = [](const schema::Function& function) {
      std::vector<std::string_view> names = function.attribute_names;
      std::ranges::sort(names);
      return single_entry("attributes", join(names, ", "));
    };
    compare(part, ChangeSubject::opset, opset_entries(first.opsets), opset_entries(second.opsets));
    compare(part, ChangeSubject::property, attributes(first), attributes(second));
    compare_notes(part, a, b);
  }

  void compare_ports(std::string_view kind, DeclarationId a, DeclarationId b) {
    const Part part{kind, a_.declaration_name(a)};
    const schema::Declaration first = a_.declaration(a);
    const schema::Declaration second = b_.declaration(b);
    compare_notes(part, first, second);
    compare(part, ChangeSubject::property, single_entry("denotation", denotations_of(first.type)),
            single_entry("denotation", denotations_of(second.type)));
    compare(part, ChangeSubject::property, single_entry("layout", first.layout), single_entry("layout", second.layout));
    compare(part, ChangeSubject::property, single_entry("other_names", join(a_.source().other_names(a), ", ")),
            single_entry("other_names", join(b_.source().other_names(b), ", ")));
  }

  void compare_weight(ValueId a) {
    const Side& before = comparison_.before;
    const Side& after = comparison_.after;
    const ValueId b = before.twin_values[a];
    if (!before.is_leaf(a) || !after.is_leaf(b)) return;
    const auto notes = [](const schema::Model& model, TensorId id) {
      return WeightNotes{model.tensor(id).doc, model.tensor_metadata(id)};
    };
    compare_notes({"weight", before.wiring.value(a).name}, notes(a_, before.stored[a]), notes(b_, after.stored[b]));
  }

  Comparison& comparison_;
  const schema::Model& a_;
  const schema::Model& b_;
  std::vector<Tally> tallies_;
  std::map<std::tuple<std::string_view, std::string_view, ChangeAction, std::string>, std::size_t> places_;
};

}  // namespace

void compare_properties(Comparison& comparison) {
  compare_headers(comparison);
  PartProperties{comparison}.run();
}

}  // namespace onnxlens::analysis::diff
