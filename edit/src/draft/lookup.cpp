#include "lookup.hpp"

#include <algorithm>
#include <onnxlens/wire/pattern.hpp>

namespace onnxlens::edit {
namespace {

Error no_such_tensor(const schema::Model& model, std::string_view name) {
  const schema::Wiring& wiring = model.wiring();
  const auto name_of = [&](ValueId id) { return wiring.value(id).name; };
  std::vector<ValueId> similar = NamePattern{name}.select(wiring.values(), name_of);
  if (similar.empty()) return wrong_usage("has no tensor named ", name);
  if (name_of(similar.front()) == name && wiring.value(similar.front()).graph != main_graph)
    return wrong_usage("tensor ", name, " lies inside a body or function, not in the main graph");
  similar.resize(std::min<std::size_t>(similar.size(), 3));
  return wrong_usage("has no tensor named ", name, "; similar: ", join(similar, ", ", name_of));
}

}  // namespace

Result<ValueId> find_tensor(const schema::Model& model, std::string_view name) {
  const ValueId id = model.wiring().find(name);
  if (!exists(id)) return no_such_tensor(model, name);
  return id;
}

Result<std::vector<ValueId>> find_tensors(const schema::Model& model, std::span<const std::string> names) {
  std::vector<ValueId> found;
  for (const std::string_view text : names) {
    const bool is_one = exists(model.wiring().find(text)) || text.find(',') == std::string_view::npos;
    for (const std::string_view name : is_one ? std::vector{text} : list_items(text)) {
      const Result<ValueId> id = find_tensor(model, name);
      if (!id) return id.error();
      if (std::ranges::find(found, *id) == found.end()) found.push_back(*id);
    }
  }
  return found;
}

Result<std::vector<ValueId>> find_anywhere(const schema::Model& model, std::string_view name) {
  const schema::Wiring& wiring = model.wiring();
  if (const ValueId id = wiring.find(name); exists(id)) return std::vector{id};
  std::vector<ValueId> found;
  for (const ValueId id : wiring.values()) {
    if (wiring.value(id).name == name) found.push_back(id);
  }
  if (found.empty()) return no_such_tensor(model, name);
  return found;
}

Result<NodeId> find_node(const schema::Model& model, std::string_view name) {
  std::vector<NodeId> found;
  for (const NodeId id : model.nodes()) {
    if (!name.empty() && model.node(id).name == name) found.push_back(id);
  }
  if (found.size() == 1) return found.front();
  if (!found.empty()) return wrong_usage(found.size(), " nodes are named ", name, "; give the index of one");
  const std::optional<std::uint32_t> index = number_in<std::uint32_t>(name.substr(name.starts_with('#') ? 1 : 0));
  if (index && *index < model.graph().nodes.size()) return NodeId{*index};
  return wrong_usage("has no node named ", name);
}

}  // namespace onnxlens::edit
