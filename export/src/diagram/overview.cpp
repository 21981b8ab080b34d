#include "overview.hpp"

#include <utility>

#include "block_captions.hpp"
#include "edges.hpp"

namespace onnxlens::exporter::drawing {
namespace {

using analysis::Block;
using analysis::BlockKind;

class BlockDrawer {
 public:
  BlockDrawer(const Blocks& blocks, const Selection& selection, const BlockSet& open)
      : blocks_(blocks), open_(open), sketch_(blocks.network(), selection) {}

  Diagram draw(Folding folding, Towers towers) {
    for (const BlockId id : blocks_[blocks_.root()].children) add(id, no<BoxId>, false);
    for (const BlockId id : norms_) mark_conditions(id);
    std::vector<Link> links = sketch_.links();
    add_ends(sketch_, links, folding);
    sketch_.list_nodes();
    connect_boxes(sketch_, links, auxiliary_, false, towers);
    return std::move(sketch_.diagram());
  }

 private:
  void add(BlockId id, BoxId parent, bool is_auxiliary) {
    const Block& block = blocks_[id];
    is_auxiliary |= block.is_auxiliary;
    if (!open_.contains(id) && !opens_with_parent(blocks_, id)) {
      Box box = closed_box(blocks_, id);
      box.parent = parent;
      const BoxId closed = sketch_.add(std::move(box));
      if (is_auxiliary) auxiliary_.insert(closed);
      if (block.kind == BlockKind::fused && block.role == analysis::Role::layer_norm) norms_.push_back(id);
      return place_closed(id, closed);
    }
    if (std::optional<Box> frame = open_frame(blocks_, id)) {
      frame->parent = parent;
      parent = sketch_.add(*std::move(frame));
    }
    if (block.kind == BlockKind::op) sketch_.place(block.lead, parent);
    for (const BlockId child : shown_inside(blocks_, id)) add(child, parent, is_auxiliary);
    if (block.kind != BlockKind::repeat) return;
    for (const auto& [vertex, twin] : blocks_.twins(id)) sketch_.place_copy(vertex, twin, parent, block.is_parallel);
  }

  /// The linear layer that gives an adaptive norm its scale and shift is a condition, and no part of the stream.
  void mark_conditions(BlockId norm) {
    const analysis::DataGraph& graph = blocks_.network().graph();
    blocks_.for_each_vertex(norm, [&](VertexId vertex) {
      if (blocks_[blocks_[blocks_.block_of(vertex)].parent].idiom != analysis::Idiom::adaptive_norm ||
          graph[vertex].role != analysis::Role::add) {
        return;
      }
      for (const Use& use : graph.uses(vertex)) {
        VertexId source = use.source;
        while (sketch_.box_of(source) == sketch_.box_of(vertex) && graph.uses(source).size() == 1)
          source = graph.uses(source)[0].source;
        const BoxId box = sketch_.box_of(source);
        if (exists(box) && sketch_[box].family == analysis::Family::linear) auxiliary_.insert(box);
      }
    });
  }

  /// A closed holder lists its own node, and not those of its bodies.
  void place_closed(BlockId id, BoxId box) {
    if (blocks_[id].kind == BlockKind::op) return sketch_.place(blocks_[id].lead, box);
    for (const BlockId child : blocks_[id].children) place_closed(child, box);
  }

  const Blocks& blocks_;
  const BlockSet& open_;
  Sketch sketch_;
  std::unordered_set<BoxId> auxiliary_;
  std::vector<BlockId> norms_;
};

}  // namespace

void connect_boxes(Sketch& sketch, std::span<const Link> links, const std::unordered_set<BoxId>& auxiliary,
                   bool with_shapes, Towers towers) {
  std::vector<std::size_t> shared = add_edges(sketch, links, with_shapes);
  if (towers == Towers::in_a_row) shared.clear();
  Diagram& diagram = sketch.diagram();
  const auto is_aside = [&](const Edge& edge) { return auxiliary.contains(edge.from) && !auxiliary.contains(edge.to); };
  for (Edge& edge : diagram.edges) {
    if (is_aside(edge)) edge.kind = EdgeKind::side;
  }
  // What every copy reads, such as an encoder's output, is drawn solid but is not the way into the frame.
  std::vector<EdgeKind> kinds;
  for (const std::size_t at : shared) kinds.push_back(std::exchange(diagram.edges[at].kind, EdgeKind::side));
  add_entry_dots(diagram);
  mark_main_paths(diagram);
  for (std::size_t at = 0; at < shared.size(); ++at) diagram.edges[shared[at]].kind = kinds[at];
}

std::span<const BlockId> shown_inside(const Blocks& blocks, BlockId id) {
  const std::span<const BlockId> children = blocks[id].children;
  if (blocks[id].kind != BlockKind::repeat) return children;
  const Block& copy = blocks[children[0]];
  return copy.kind == BlockKind::group || copy.kind == BlockKind::fused || copy.children.empty()
             ? std::span<const BlockId>{copy.children}
             : children.first(1);
}

Diagram draw_blocks(const Blocks& blocks, const Selection& selection, const BlockSet& open, Folding folding,
                    Towers towers) {
  return BlockDrawer{blocks, selection, open}.draw(folding, towers);
}

}  // namespace onnxlens::exporter::drawing
