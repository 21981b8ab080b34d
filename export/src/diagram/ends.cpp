#include "ends.hpp"

#include <algorithm>
#include <map>
#include <onnxlens/export/names.hpp>
#include <onnxlens/export/text.hpp>
#include <unordered_map>

#include "captions.hpp"

namespace onnxlens::exporter::drawing {
namespace {

using analysis::VertexKind;

/// A value that enters or leaves the picture.
struct End {
  VertexId source;
  ValueId value;
  std::vector<BoxId> neighbours{};
  BoxId box = no<BoxId>;
};

/// "h, c" or "past.0.{key,value}". Empty if that would be long.
std::string pair_label(std::string_view a, std::string_view b) {
  if (a.size() + b.size() <= 24) return concat(a, ", ", b);
  const auto same = static_cast<std::size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
  const std::size_t stem = a.substr(0, same).find_last_of("._/") + 1;
  if (stem == 0 || a.size() + b.size() - stem > 36) return {};
  return concat(a.substr(0, stem), '{', a.substr(stem), ',', b.substr(stem), '}');
}

class Ends {
 public:
  Ends(Sketch& sketch, BoxKind kind) : sketch_(sketch), network_(sketch.network()), kind_(kind) {}

  End& operator()(VertexId source, ValueId value) {
    const auto [place, is_new] = places_.try_emplace(value, ends_.size());
    if (is_new) ends_.push_back({source, value});
    return ends_[place->second];
  }

  void add_boxes(Folding folding) {
    std::map<std::vector<BoxId>, std::size_t> places;
    std::vector<std::vector<End*>> groups;
    for (End& end : ends_) {
      std::ranges::sort(end.neighbours);
      end.neighbours.erase(std::ranges::unique(end.neighbours).begin(), end.neighbours.end());
      const std::size_t place = folding == Folding::none ? groups.size()
                                : folding == Folding::all
                                    ? 0
                                    : places.try_emplace(end.neighbours, groups.size()).first->second;
      if (place == groups.size()) groups.emplace_back();
      groups[place].push_back(&end);
    }
    for (const std::vector<End*>& group : groups) add_group(group, folding);
  }

 private:
  [[nodiscard]] std::string_view name_of(const End& end) const {
    return network_.model().wiring().value(end.value).name;
  }

  void add_group(const std::vector<End*>& group, Folding folding) {
    if (group.size() == 1) return add_box(group, name_of(*group[0]));
    std::vector<std::string_view> names;
    names.reserve(group.size());
    for (const End* end : group) names.push_back(name_of(*end));
    const std::vector<NameGroup> folds = fold_names(names);
    const bool is_pair =
        group.size() == 2 && folds.size() == 2 &&
        &network_.fact(group[0]->source, group[0]->value) == &network_.fact(group[1]->source, group[1]->value);
    if (const std::string both = is_pair ? pair_label(names[0], names[1]) : ""; both.ends_with('}'))
      return add_box(group, both);
    if (folds.size() > 1 && (folding != Folding::by_name || folds.size() > 4)) {
      if (const std::string both = folds.size() == 2 ? pair_label(folds[0].pattern, folds[1].pattern) : "";
          !both.empty())
        return add_box(group, both);
      return add_box(group,
                     concat(folds[0].pattern, " and ", with_commas(group.size() - folds[0].members.size()), " more"));
    }
    for (const NameGroup& fold : folds) {
      std::vector<End*> members;
      members.reserve(fold.members.size());
      for (const std::uint32_t member : fold.members) members.push_back(group[member]);
      add_box(members, fold.pattern);
    }
  }

  void add_box(const std::vector<End*>& members, std::string_view label) {
    Box box{.kind = kind_, .label = shortened(label, 44), .parent = frame_for(members)};
    const analysis::Fact& first = network_.fact(members[0]->source, members[0]->value);
    bool same_fact = true;
    bool same_type = true;
    for (const End* end : members) {
      box.tensors.push_back(name_of(*end));
      same_fact &= &network_.fact(end->source, end->value) == &first;
      same_type &= network_.fact(end->source, end->value).type == first.type;
    }
    const std::string type = same_fact                        ? type_caption(first)
                             : same_type && first.is_tensor() ? std::string{schema::traits(first.type).dtype}
                                                              : "";
    if (!type.empty()) box.lines.push_back(type);
    box.tooltip = concat(kind_ == BoxKind::input ? "input " : "output ", shortened(label, 200),
                         same_fact ? concat('\n', shortened(to_string(first), 200)) : "");
    const BoxId id = sketch_.add(std::move(box));
    for (End* end : members) {
      end->box = id;
      const bool is_model_input = kind_ == BoxKind::input && network_.graph()[end->source].kind == VertexKind::input;
      if (is_model_input) sketch_.place(end->source, id);
    }
  }

  /// Inputs and outputs that each copy has of its own stand inside the ×N frame.
  BoxId frame_for(const std::vector<End*>& members) {
    if (members.size() == 1 || members[0]->neighbours.empty()) return no<BoxId>;
    const BoxId frame = sketch_[members[0]->neighbours[0]].parent;
    const auto is_in_frame = [&](const End* end) {
      return std::ranges::all_of(end->neighbours, [&](BoxId box) { return sketch_[box].parent == frame; });
    };
    std::uint64_t copies = 1;
    for (BoxId around = frame; exists(around); around = sketch_[around].parent) copies *= sketch_[around].repeat;
    return copies > 1 && members.size() % copies == 0 && std::ranges::all_of(members, is_in_frame) ? frame : no<BoxId>;
  }

  Sketch& sketch_;
  const Network& network_;
  BoxKind kind_;
  std::vector<End> ends_;
  std::unordered_map<ValueId, std::size_t> places_;
};

}  // namespace

void add_ends(Sketch& sketch, std::vector<Link>& links, Folding folding) {
  const analysis::DataGraph& graph = sketch.network().graph();
  Ends inputs{sketch, BoxKind::input};
  Ends outputs{sketch, BoxKind::output};
  for (const VertexId id : graph.vertices()) {
    if (graph[id].kind != VertexKind::node && sketch.is_selected(id))
      (graph[id].kind == VertexKind::input ? inputs : outputs)(id, graph[id].value);
  }
  for (const Link& link : links) {
    if (!exists(link.from)) inputs(link.source, link.value);
    if (!exists(link.to)) outputs(link.source, link.leaves_as);
    if (!exists(link.from) && exists(link.to)) inputs(link.source, link.value).neighbours.push_back(link.to);
    if (!exists(link.to) && exists(link.from)) outputs(link.source, link.leaves_as).neighbours.push_back(link.from);
  }
  inputs.add_boxes(folding);
  outputs.add_boxes(folding);
  for (Link& link : links) {
    if (!exists(link.from)) link.from = inputs(link.source, link.value).box;
    if (!exists(link.to)) link.to = outputs(link.source, link.leaves_as).box;
  }
}

}  // namespace onnxlens::exporter::drawing
