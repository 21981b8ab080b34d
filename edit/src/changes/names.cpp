// The steps that rename, sort and tidy.
#include <algorithm>
#include <onnxlens/wire/pattern.hpp>

#include "steps.hpp"

namespace onnxlens::edit {
namespace {

/// All are renamed at once, so two names can be swapped.
Status rename_tensors(Draft& draft, std::span<const Assignment> renames) {
  const schema::Model& model = draft.model();
  std::vector<ValueId> renamed;
  for (const auto& [old_name, new_name] : renames) {
    const Result<std::vector<ValueId>> found = find_anywhere(model, old_name);
    if (!found) return found.error();
    if (new_name.empty()) return wrong_usage("the new name of ", old_name, " is empty");
    if (draft.values[found->front()].is_renamed) return wrong_usage(old_name, " is renamed twice");
    for (const ValueId id : *found) draft.rename(id, new_name);
    renamed.insert(renamed.end(), found->begin(), found->end());
  }
  const auto encloses = [&](GraphId outer, GraphId inner) {
    while (exists(inner) && inner != outer) inner = model.graph(inner).parent;
    return exists(inner);
  };
  const auto name_of = [&](ValueId id) { return draft.values[id].name; };
  std::ranges::sort(renamed, {}, name_of);
  for (const ValueId other : draft.values.ids()) {
    for (const ValueId id : std::ranges::equal_range(renamed, name_of(other), {}, name_of)) {
      const GraphId first = draft.values[id].graph;
      const GraphId second = draft.values[other].graph;
      const bool were_namesakes = model.wiring().value(id).name == model.wiring().value(other).name;
      if (!were_namesakes && (encloses(first, second) || encloses(second, first)))
        return wrong_usage("refused, since there is another tensor named ", name_of(id));
    }
  }
  // A leftover declaration of the new name would now be taken for this tensor's.
  for (DraftGraph& graph : draft.graphs) {
    std::erase_if(graph.declared, [&](const Port& port) {
      return !exists(port.value) &&
             std::ranges::binary_search(renamed, text_field(port.encoded, proto::value_info::name), {}, name_of);
    });
  }
  return done;
}

Status rename_nodes(Draft& draft, std::span<const Assignment> renames) {
  std::vector<NodeId> renamed;
  for (const auto& [old_name, new_name] : renames) {
    const Result<NodeId> id = find_node(draft.model(), old_name);
    if (!id) return id.error();
    draft.nodes[*id].name = new_name;
    draft.nodes[*id].is_changed = true;
    if (!new_name.empty()) renamed.push_back(*id);
  }
  for (const NodeId id : renamed) {
    const DraftNode& node = draft.nodes[id];
    const auto name_of = [&](NodeId other) { return draft.nodes[other].name; };
    // ONNX Runtime does not load a graph in which two nodes share a name.
    if (std::ranges::count(draft.graphs[node.graph].nodes, node.name, name_of) > 1)
      return wrong_usage("refused, since there is another node named ", node.name);
  }
  return done;
}

/// The first holder of a name keeps it.
void make_node_names_unique(Draft& draft) {
  NameSet names;
  std::vector<NodeId> to_name;
  for (const NodeId id : draft.nodes.ids()) {
    if (draft.nodes[id].name.empty() || !names.add(draft.nodes[id].name)) to_name.push_back(id);
  }
  for (const NodeId id : to_name) {
    DraftNode& node = draft.nodes[id];
    node.name = draft.keep(
        std::string{names.fresh(node.name.empty() ? concat(node.op, '_', to_index(id)) : std::string{node.name})});
    node.is_changed = true;
  }
}

Status sort_nodes(Draft& draft) {
  const schema::Wiring& wiring = draft.model().wiring();
  for (const GraphId id : draft.graphs.ids()) {
    if (exists(wiring.node_on_cycle(id))) return wrong_usage("has a cycle, so its nodes cannot be sorted");
    draft.graphs[id].nodes.assign(wiring.order(id).begin(), wiring.order(id).end());
  }
  return done;
}

void strip_traces(Draft& draft) {
  const NamePattern stack_trace{"*stack*trace*"};
  const NamePattern traceback{"traceback"};
  const auto is_harmless = [&](std::string_view entry) {
    const std::string_view key = text_field(entry, proto::entry::key);
    return stack_trace.match(key) == Match::none && traceback.match(key) == Match::none;
  };
  for (DraftNode& node : draft.nodes) {
    std::string bare = patched(
        node.encoded, {{proto::node::doc_string}, only(node.encoded, proto::node::metadata_props, is_harmless)});
    if (bare.size() < node.encoded.size()) node.encoded = draft.keep(std::move(bare));
  }
}

}  // namespace

Status change_names(PlanState& plan, const Changes& changes) {
  if (changes.rename_tensors.empty() && changes.rename_nodes.empty()) return done;
  return redraft(plan, [&](Draft& draft) -> Status {
    if (Status renamed = rename_nodes(draft, changes.rename_nodes); !renamed || changes.rename_tensors.empty())
      return renamed;
    const Status allowed = require_no_training(draft.model());
    return allowed ? rename_tensors(draft, changes.rename_tensors) : allowed;
  });
}

Status tidy_nodes(PlanState& plan, const Changes& changes) {
  if (!changes.unique_node_names && !changes.sort_nodes && !changes.strip_traces) return done;
  return redraft(plan, [&](Draft& draft) -> Status {
    if (changes.unique_node_names) make_node_names_unique(draft);
    if (changes.strip_traces) strip_traces(draft);
    return changes.sort_nodes ? sort_nodes(draft) : done;
  });
}

}  // namespace onnxlens::edit
