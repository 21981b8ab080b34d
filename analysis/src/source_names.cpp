#include "source_names.hpp"

#include <onnxlens/wire/parse.hpp>

namespace onnxlens::analysis {

SourceNames::SourceNames(const schema::Model& model) {
  const schema::Wiring& wiring = model.wiring();
  names_.reserve(model.nodes().size() + wiring.values().size());
  // The first meaning of a name stays, so the surest come first.
  for (const NodeId id : model.nodes()) {
    if (const std::string_view name = model.node(id).name; !name.empty()) names_.try_emplace(name, Match{id});
  }
  for (const ValueId id : wiring.values())
    names_.try_emplace(wiring.value(id).name, Match{wiring.value(id).producer, id});
  for (const GraphId graph : model.graphs()) {
    // ONNX Runtime turns Constant nodes into weights before it numbers the others.
    std::uint32_t place = 0;
    for (const NodeId id : model.graph(graph).nodes) {
      if (model.op(id).name != "Constant") add_layer_names(model, id, place++);
    }
  }
}

void SourceNames::add(std::string name, NodeId node) {
  if (!names_.contains(name)) names_.emplace(made_names_.emplace_back(std::move(name)), Match{node});
}

void SourceNames::add_layer_names(const schema::Model& model, NodeId node, std::uint32_t place) {
  if (const std::optional<schema::LayerNotes> notes = model.source().layer_notes(node)) {
    for (const std::string_view source : notes->sources) names_.try_emplace(source, Match{node});
    for (const DeclarationId output : notes->outputs) {
      for (std::string& name : model.source().other_names(output)) add(std::move(name), node);
    }
  } else if (model.node(node).name.empty()) {
    // ONNX Runtime calls a nameless node by its operator and its place.
    add(concat(model.op(node).name.substr(0, 100), '_', place), node);
  }
}

SourceNames::Match SourceNames::find_exact(std::string_view name) const {
  const auto found = names_.find(name);
  return found == names_.end() ? Match{} : Match{found->second.node, found->second.value, true};
}

SourceNames::Match SourceNames::find(std::string_view name) const {
  if (const Match exact = find_exact(name)) return exact;
  for (int tails = 0; tails < 4;) {
    const std::size_t cut = name.find_last_of("/_");
    if (cut == std::string_view::npos) break;
    // "Conv_1" is another node than "Conv", but "Conv/Reshape_1" comes from that one.
    const bool is_number = wire::parse_number<std::uint64_t>(name.substr(cut + 1)).has_value();
    name = name.substr(0, cut);
    if (is_number) continue;
    if (const Match match = find_exact(name)) return {match.node, match.value};
    ++tails;
  }
  return {};
}

}  // namespace onnxlens::analysis
