#include "selection.hpp"

#include <algorithm>
#include <onnxlens/analysis/block_names.hpp>
#include <onnxlens/export/describe.hpp>
#include <onnxlens/wire/pattern.hpp>

namespace onnxlens::exporter::drawing {
namespace {

using analysis::DataGraph;
using analysis::VertexKind;

Error nothing_named(std::string_view what, std::string_view pattern) {
  return {.kind = ErrorKind::usage,
          .cause = concat("no ", what, " in the picture is named ", pattern),
          .detail = "constants and shape arithmetic are drawn only with --detail raw"};
}

/// A holder that is taken comes with all that it holds.
void take_insides(const DataGraph& graph, Selection& selection) {
  for (const VertexId id : graph.vertices()) {
    const VertexId holder = graph.scope(graph[id].scope).holder;
    if (exists(holder)) selection[id] = selection[holder];
  }
}

Result<Selection> select_block(const analysis::Blocks& blocks, std::string_view pattern) {
  const Network& network = blocks.network();
  // One module may lie in several blocks, and a call goes by its node's name.
  std::vector<analysis::BlockId> found = find_blocks(blocks, pattern);
  const auto is_same_module = [&](analysis::BlockId id) {
    return !blocks.module(id).empty() && blocks.module(id) == blocks.module(found[0]);
  };
  for (const VertexId id : found.empty() ? find_vertices(network, pattern) : std::vector<VertexId>{}) {
    if (found.empty() && !network.graph().inside(id).empty()) found.push_back(blocks.block_of(id));
  }
  if (found.size() != 1 && (found.empty() || !std::ranges::all_of(found, is_same_module))) {
    const Result<analysis::BlockId> block = find_block(blocks, pattern);
    if (!block) return block.error();
    found = {*block};
  }
  Selection selection(network.graph().vertices().size());
  for (const analysis::BlockId block : found) blocks.for_each_vertex(block, [&](VertexId id) { selection[id] = true; });
  return selection;
}

Result<Selection> select_around(const Network& network, std::string_view pattern, std::uint32_t hops) {
  const DataGraph& graph = network.graph();
  std::vector<VertexId> reached = find_vertices(network, pattern);
  if (reached.empty()) return nothing_named("node", pattern);
  Selection selection(graph.vertices().size());
  for (const VertexId id : reached) selection[id] = true;
  for (std::size_t first = 0; hops > 0 && first < reached.size(); --hops) {
    for (const std::size_t end = reached.size(); first < end; ++first) {
      const auto reach = [&](VertexId id) {
        if (!selection[id]) reached.push_back(id);
        selection[id] = true;
      };
      const VertexId id = reached[first];
      for (const Use& use : graph.uses(id)) reach(use.source);
      for (const VertexId reader : graph.readers(id)) reach(reader);
    }
  }
  return selection;
}

/// Marks the tensors of the main graph that the patterns name.
Result<IdVector<ValueId, bool>> find_tensors(const Network& network, const std::vector<std::string>& patterns) {
  const DataGraph& graph = network.graph();
  const schema::Wiring& wiring = network.model().wiring();
  IdVector<ValueId, ValueId> drawn_as(wiring.values().size(), no<ValueId>);
  for (const VertexId id : graph.vertices()) {
    if (graph[id].scope != analysis::main_scope) continue;
    for (const Use& use : graph.uses(id)) drawn_as[use.value] = use.value;
    for (const analysis::Mark& mark : graph.marks(id)) {
      const ValueId wrapped = wiring.input(mark.node, 0);
      drawn_as[wiring.output(mark.node)] = exists(drawn_as[wrapped]) ? drawn_as[wrapped] : wrapped;
    }
  }
  std::vector<ValueId> drawn;
  std::ranges::copy_if(wiring.values(), std::back_inserter(drawn), [&](ValueId id) { return exists(drawn_as[id]); });
  IdVector<ValueId, bool> named(drawn_as.size());
  for (const std::string& pattern : patterns) {
    const std::vector<ValueId> found = NamePattern{pattern, NamePattern::Plain::whole}.select(
        drawn, [&](ValueId id) { return wiring.value(id).name; });
    if (found.empty()) return nothing_named("tensor", pattern);
    for (const ValueId id : found) named[drawn_as[id]] = true;
  }
  return named;
}

Result<Selection> select_between(const Network& network, const DiagramOptions& options) {
  const DataGraph& graph = network.graph();
  const Result<IdVector<ValueId, bool>> from = find_tensors(network, options.from);
  if (!from) return from.error();
  const Result<IdVector<ValueId, bool>> to = find_tensors(network, options.to);
  if (!to) return to.error();

  Selection follows(graph.vertices().size(), options.from.empty());
  Selection leads(graph.vertices().size(), options.to.empty());
  for (const VertexId id : graph.vertices()) {
    for (const Use& use : graph.uses(id)) {
      if ((*from)[use.value] || follows[use.source]) follows[id] = true;
      if ((*to)[use.value]) leads[use.source] = true;
    }
  }
  for (std::size_t count = leads.size(); count > 0; --count) {
    const auto id = to_id<VertexId>(count - 1);
    for (const Use& use : graph.uses(id)) {
      if (leads[id] && !(*from)[use.value]) leads[use.source] = true;
    }
    leads[id] = leads[id] && follows[id];
  }
  take_insides(graph, leads);
  return leads;
}

}  // namespace

Result<Selection> select_vertices(Subject& subject, const DiagramOptions& options) {
  const Network& network = subject.network();
  const DataGraph& graph = network.graph();
  std::vector<Result<Selection>> parts;
  if (!options.focus.empty()) parts.push_back(select_block(*subject.blocks(), options.focus));
  if (!options.around.empty()) parts.push_back(select_around(network, options.around, options.hops));
  if (!options.from.empty() || !options.to.empty()) parts.push_back(select_between(network, options));
  Selection selection(graph.vertices().size(), true);
  if (parts.empty()) return selection;
  for (const Result<Selection>& part : parts) {
    if (!part) return part.error();
    for (const VertexId id : graph.vertices()) selection[id] = selection[id] && (*part)[id];
  }
  if (std::ranges::none_of(graph.vertices(),
                           [&](VertexId id) { return selection[id] && graph[id].kind == VertexKind::node; })) {
    return Error{ErrorKind::usage, "no node lies in the part that the options select"};
  }
  // What lies in a body is drawn in its holder's frame.
  for (std::size_t count = selection.size(); count > 0; --count) {
    const auto id = to_id<VertexId>(count - 1);
    const VertexId holder = graph.scope(graph[id].scope).holder;
    if (selection[id] && exists(holder)) selection[holder] = true;
  }
  return selection;
}

std::vector<VertexId> find_vertices(const Network& network, std::string_view pattern) {
  const schema::Model& model = network.model();
  const DataGraph& graph = network.graph();
  const NamePattern part{pattern};
  const NamePattern whole{pattern, NamePattern::Plain::whole};
  const bool may_be_place = !pattern.empty() && '0' <= pattern.back() && pattern.back() <= '9';
  const std::string_view place = pattern.substr(pattern.starts_with('#') ? 1 : 0);  // As reports write it.
  const auto match_node = [&](NodeId id) {
    const schema::Node node = model.node(id);
    Match match = std::max(part.match(node.name), whole.match(model.op(id).name));
    for (const std::string_view output : node.outputs) match = std::max(match, whole.match(output));
    return may_be_place && match != Match::exact && node_place(model, id) == place ? Match::exact : match;
  };
  return best_matches(graph.vertices(), [&](VertexId id) {
    Match match =
        exists(graph[id].node) ? match_node(graph[id].node) : whole.match(model.wiring().value(graph[id].value).name);
    for (const analysis::Mark& mark : graph.marks(id)) match = std::max(match, match_node(mark.node));
    return match;
  });
}

}  // namespace onnxlens::exporter::drawing
