#include "ends.hpp"

#include <algorithm>
#include <onnxlens/analysis/block_names.hpp>
#include <onnxlens/analysis/flow.hpp>
#include <onnxlens/wire/pattern.hpp>

#include "../draft/lookup.hpp"

namespace onnxlens::edit {
namespace {

using ValueMarks = IdVector<ValueId, bool>;
using NodeMarks = IdVector<NodeId, bool>;

/// Those outputs of the model that depend on `inputs`.
std::vector<ValueId> outputs_after(const schema::Wiring& wiring, std::span<const ValueId> inputs) {
  ValueMarks reached(wiring.values().size(), false);
  for (const ValueId id : inputs) reached[id] = true;
  for (const NodeId node : wiring.order(main_graph)) {
    bool follows = false;
    wiring.for_each_read(node, [&](ValueId id) { follows |= reached[id]; });
    for (const ValueId id : wiring.outputs(node)) {
      if (follows && exists(id)) reached[id] = true;
    }
  }
  std::vector<ValueId> outputs;
  for (const ValueId id : wiring.outputs(main_graph)) {
    if (reached[id]) outputs.push_back(id);
    reached[id] = false;
  }
  return outputs;
}

Result<Ends> ends_by_tensors(const schema::Model& model, const Part& part) {
  const Result<std::vector<ValueId>> from = find_tensors(model, part.from);
  if (!from) return from.error();
  const Result<std::vector<ValueId>> to = find_tensors(model, part.to);
  if (!to) return to.error();
  return Ends{*from, to->empty() ? outputs_after(model.wiring(), *from) : *to};
}

/// A body or a function comes whole with the node that holds or calls it.
Result<std::vector<NodeId>> nodes_of_blocks(const schema::Model& model, std::span<const std::string> names) {
  std::vector<NodeId> nodes;
  if (names.empty()) return nodes;
  const Result<analysis::Shapes> shapes = analysis::infer_shapes(model);
  if (!shapes) return shapes.error();
  const analysis::Network network{model, *shapes};
  const analysis::Blocks blocks{network};
  for (const std::string& name : names) {
    const Result<analysis::BlockId> block = find_block(blocks, name);
    if (!block) return block.error();
    const std::size_t before = nodes.size();
    std::ranges::copy_if(blocks.nodes(*block), std::back_inserter(nodes),
                         [&](NodeId id) { return model.graph().nodes.contains(id); });
    if (nodes.size() == before)
      return wrong_usage("block ", name, " lies inside a body or function; name the block around it");
  }
  return nodes;
}

Result<NodeMarks> chosen_nodes(const schema::Model& model, const Part& part) {
  const IdRange<NodeId> nodes = model.graph().nodes;
  NodeMarks chosen(nodes.size(), false);
  Result<std::vector<NodeId>> in_blocks = nodes_of_blocks(model, part.blocks);
  if (!in_blocks) return in_blocks.error();
  std::vector<NodeId> ids = *std::move(in_blocks);
  for (const std::string& name : part.nodes) {
    std::vector<NodeId> found =
        NamePattern{name, NamePattern::Plain::whole}.select(nodes, [&](NodeId id) { return model.node(id).name; });
    if (found.empty()) {
      const Result<NodeId> id = find_node(model, name);
      if (!id) return id.error();
      found = {*id};
    }
    ids.insert(ids.end(), found.begin(), found.end());
  }
  for (const NodeId id : ids) {
    if (!nodes.contains(id))
      return wrong_usage("only nodes of the main graph can be extracted, not those of a body or function");
    chosen[id] = true;
  }
  return chosen;
}

/// Finds the ends of a set of nodes. The set grows by the constants and the shape arithmetic that it reads,
/// as far as they need nothing else from outside.
class NodePart {
 public:
  NodePart(const schema::Model& model, NodeMarks chosen)
      : wiring_(model.wiring()),
        roles_(model),
        flow_(model, roles_),
        chosen_(std::move(chosen)),
        at_hand_(wiring_.values().size(), false),
        can_join_(chosen_.size(), false) {}

  Ends ends() {
    mark_what_is_at_hand();
    NodeMarks kept = chosen_;
    const std::span<const NodeId> order = wiring_.order(main_graph);
    for (auto node = order.rbegin(); node != order.rend(); ++node) {
      if (!kept[*node]) continue;
      wiring_.for_each_read(*node, [&](ValueId id) {
        if (const NodeId producer = wiring_.value(id).producer; exists(producer) && can_join_[producer])
          kept[producer] = true;
      });
    }
    Ends ends;
    ValueMarks listed(wiring_.values().size(), false);
    for (const NodeId node : order) {
      if (!kept[node]) continue;
      wiring_.for_each_read(node, [&](ValueId id) {
        const schema::Value& value = wiring_.value(id);
        const bool is_inside = exists(value.producer) ? bool{kept[value.producer]} : exists(value.initializer);
        if (!is_inside && !listed[id]) ends.inputs.push_back(id);
        listed[id] = true;
      });
    }
    // Constants and shapes that leave the part are its results only if no data does.
    ends.outputs = leaving(true);
    if (ends.outputs.empty()) ends.outputs = leaving(false);
    return ends;
  }

 private:
  void mark_what_is_at_hand() {
    for (const ValueId id : wiring_.values()) at_hand_[id] = exists(wiring_.value(id).initializer);
    for (const NodeId node : chosen_.ids()) {
      if (chosen_[node])
        wiring_.for_each_read(node, [&](ValueId id) { at_hand_[id] = at_hand_[id] || flow_.is_data(id); });
    }
    for (const NodeId node : wiring_.order(main_graph)) {
      bool joins = std::ranges::none_of(wiring_.outputs(node), [&](ValueId id) { return flow_.is_data(id); });
      wiring_.for_each_read(node, [&](ValueId id) { joins &= at_hand_[id]; });
      can_join_[node] = joins;
      for (const ValueId id : wiring_.outputs(node)) {
        if (exists(id) && (joins || chosen_[node])) at_hand_[id] = true;
      }
    }
  }

  [[nodiscard]] std::vector<ValueId> leaving(bool data_only) const {
    const auto is_outside = [&](NodeId reader) {
      return chosen_.ids().contains(reader) && !chosen_[reader] && !can_join_[reader];
    };
    const auto is_inside = [&](NodeId reader) { return chosen_.ids().contains(reader) && chosen_[reader]; };
    std::vector<ValueId> outputs;
    for (const NodeId node : wiring_.order(main_graph)) {
      for (const ValueId id : wiring_.outputs(node)) {
        if (!chosen_[node] || !exists(id) || (data_only && !flow_.is_data(id))) continue;
        const std::span<const NodeId> readers = wiring_.consumers(id);
        const bool is_last = id == wiring_.output(node) && std::ranges::none_of(readers, is_inside);
        if (wiring_.value(id).is_output || is_last || std::ranges::any_of(readers, is_outside)) outputs.push_back(id);
      }
    }
    return outputs;
  }

  const schema::Wiring& wiring_;
  analysis::Roles roles_;
  analysis::Flow flow_;
  NodeMarks chosen_;
  ValueMarks at_hand_;
  NodeMarks can_join_;
};

}  // namespace

Result<Ends> ends_of(const schema::Model& model, const Part& part) {
  const bool by_tensors = !part.from.empty() || !part.to.empty();
  if (by_tensors == (!part.nodes.empty() || !part.blocks.empty()))
    return wrong_usage("name the part either by tensors (--from, --to) or by nodes (--node, --block)");
  if (by_tensors) return ends_by_tensors(model, part);
  Result<NodeMarks> chosen = chosen_nodes(model, part);
  if (!chosen) return chosen.error();
  return NodePart{model, *std::move(chosen)}.ends();
}

}  // namespace onnxlens::edit
