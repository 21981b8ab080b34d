#include "steering.hpp"

#include <algorithm>
#include <onnxlens/analysis/block_names.hpp>
#include <onnxlens/wire/hash.hpp>

#include "block_captions.hpp"
#include "selection.hpp"

namespace onnxlens::exporter::drawing {
namespace {

using analysis::BlockKind;

Error names_nothing(std::string_view flag, std::string_view pattern) {
  return {.kind = ErrorKind::usage,
          .cause = concat(flag, ' ', pattern, " names nothing in the picture"),
          .detail = "`onnxlens cost --by block` lists the blocks"};
}

/// A block that is a copy opens and closes as its repeat does.
BlockId as_drawn(const Blocks& blocks, BlockId id) {
  const BlockId parent = blocks[id].parent;
  return exists(parent) && blocks[parent].kind == BlockKind::repeat && blocks[id].kind != BlockKind::op ? parent : id;
}

void open_around(const Blocks& blocks, BlockId id, BlockSet& open) {
  for (id = blocks[id].parent; exists(id) && open.insert(id).second;) id = blocks[id].parent;
}

void open_to_depth(const Blocks& blocks, BlockId id, std::uint32_t depth, BlockSet& open) {
  for (const BlockId child : shown_inside(blocks, id)) {
    const bool is_free = opens_with_parent(blocks, child);
    if ((depth == 0 && !is_free) || shown_inside(blocks, child).empty()) continue;
    open.insert(child);
    open_to_depth(blocks, child, is_free ? depth : depth - 1, open);
  }
}

}  // namespace

Result<Steering> Steering::resolve(const Blocks& blocks, const DiagramOptions& options) {
  const Network& network = blocks.network();
  const analysis::DataGraph& graph = network.graph();
  Steering steering{options};
  for (const std::string& pattern : options.collapse) {
    if (find_blocks(blocks, pattern).empty()) return names_nothing("--collapse", pattern);
  }
  if (options.expand.empty() && options.reveal.empty()) return steering;

  IdVector<NodeId, std::uint64_t>& distinctions = steering.distinctions_;
  distinctions.resize(network.model().nodes().size());
  for (const Reveal& reveal : options.reveal)
    distinctions[reveal.node] = wire::hash_mix(distinctions[reveal.node], reveal.reason) | 1;
  for (const VertexId id : graph.vertices()) {
    if (!exists(graph[id].node)) continue;
    for (const analysis::Mark& mark : graph.marks(id)) distinctions[graph[id].node] += distinctions[mark.node];
    if (distinctions[graph[id].node] != 0) steering.revealed_.push_back(id);
  }
  for (const std::string& pattern : options.expand) {
    const std::vector<BlockId> found = find_blocks(blocks, pattern);
    for (const BlockId id : found) {
      steering.expanded_.emplace_back(blocks[id].last, blocks[id].operators);
      blocks.for_each_vertex(id, [&](VertexId vertex) { distinctions[graph[vertex].node] |= 1; });
    }
    if (!found.empty()) continue;
    std::vector<VertexId> vertices = find_vertices(network, pattern);
    std::erase_if(vertices, [&](VertexId id) { return !exists(blocks.block_of(id)); });
    if (vertices.empty()) return names_nothing("--expand", pattern);
    for (const VertexId id : vertices) {
      distinctions[graph[id].node] |= 1;
      steering.expanded_.emplace_back(id, 1);
    }
  }
  return steering;
}

BlockSet Steering::forced_open(const Blocks& blocks) const {
  BlockSet open;
  for (const VertexId vertex : revealed_) {
    BlockId id = blocks.block_of(vertex);
    // An operator is shown well enough in the fused box that holds it.
    while (exists(id) && blocks[blocks[id].parent].kind == BlockKind::fused) id = blocks[id].parent;
    if (exists(id)) open_around(blocks, id, open);
  }
  for (const auto& [last, operators] : expanded_) {
    BlockId id = blocks.block_of(last);
    while (blocks[id].operators < operators && exists(blocks[id].parent)) id = blocks[id].parent;
    open_around(blocks, id, open);
    open.insert(id);
  }
  if (options_->depth) open_to_depth(blocks, blocks.root(), *options_->depth, open);
  const BlockSet shut = forced_shut(blocks);
  std::erase_if(open, [&](BlockId id) { return shown_inside(blocks, id).empty() || shut.contains(id); });
  return open;
}

BlockSet Steering::forced_shut(const Blocks& blocks) const {
  BlockSet shut;
  for (const std::string& pattern : options_->collapse) {
    for (const BlockId id : find_blocks(blocks, pattern)) shut.insert(as_drawn(blocks, id));
  }
  return shut;
}

Status highlight(Diagram& diagram, Subject& subject, const std::vector<std::string>& patterns) {
  if (patterns.empty()) return done;
  const Network& network = subject.network();
  const analysis::DataGraph& graph = network.graph();
  IdVector<NodeId, bool> nodes(network.model().nodes().size());
  std::unordered_set<std::string_view, wire::TextHash> tensors;
  const auto mark = [&](VertexId id) {
    if (!exists(graph[id].node)) tensors.insert(network.model().wiring().value(graph[id].value).name);
    if (exists(graph[id].node)) nodes[graph[id].node] = true;
  };
  for (const std::string& pattern : patterns) {
    const std::vector<VertexId> vertices = find_vertices(network, pattern);
    const std::vector<BlockId> found =
        vertices.empty() ? find_blocks(*subject.blocks(), pattern) : std::vector<BlockId>{};
    if (vertices.empty() && found.empty()) return names_nothing("--highlight", pattern);
    std::ranges::for_each(vertices, mark);
    for (const BlockId id : found) subject.blocks()->for_each_vertex(id, mark);
  }
  // A closed box lists a holder, but not what is inside it.
  IdVector<NodeId, bool> holders(nodes.size());
  for (std::size_t count = graph.vertices().size(); count > 0; --count) {
    const analysis::Vertex& vertex = graph[to_id<VertexId>(count - 1)];
    const VertexId holder = graph.scope(vertex.scope).holder;
    if (exists(holder) && (nodes[vertex.node] || holders[vertex.node])) holders[graph[holder].node] = true;
  }
  for (Box& box : diagram.boxes) {
    box.highlighted =
        std::ranges::any_of(box.nodes,
                            [&](NodeId id) { return nodes[id] || (holders[id] && box.kind != BoxKind::frame); }) ||
        std::ranges::any_of(box.tensors, [&](std::string_view name) { return tensors.contains(name); });
  }
  return done;
}

}  // namespace onnxlens::exporter::drawing
